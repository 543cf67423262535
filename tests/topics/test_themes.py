from dataclasses import replace

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from published import topic_of, week

from undersong import TopicModel
from undersong.cli import display
from undersong.core.topics import Topics
from undersong.models.base import BaseModel
from undersong.store.result import Result, write_typed
from undersong.topics.labeller import Labeller
from undersong.topics.ledger import Ledger, Record
from undersong.topics.theme_ledger import MAX_LIVE_THEMES
from undersong.topics.theme_names import theme_name, wording
from undersong.topics.themes import MAX_THEMES, theme_table, with_themes


class Nights:
    """A model is written as its groups of topics, and a topic as one letter: its subject."""

    def __init__(self):
        self.ledger, self.ids, self.sizes = Ledger(), {}, {}

    def run(self, *groups):
        """Returns each subject's theme."""
        subjects = "".join(groups)
        rows = [self.ids.setdefault(subject, len(self.ids)) for subject in subjects]
        keywords = [[f"{subject}{n}" for n in range(4)] for subject in subjects]
        sizes = [self.sizes.get(subject, 10) for subject in subjects]
        proposed = np.repeat(range(len(groups)), list(map(len, groups)))
        self.model = with_themes(Topics.numbered(np.eye(len(rows)), keywords, sizes), proposed)
        records = {id: Record(its, {}, [], "new") for id, its in zip(rows, keywords, strict=True)}
        self.ledger = replace(self.ledger, records=self.ledger.records | records, rows=rows)
        return dict(zip(subjects, self.published().themes, strict=True))

    def published(self):
        self.ledger = self.ledger.with_themes(self.model)
        return self.ledger.naming(self.model)

    def names(self):
        return self.published().name_by_theme()


def test_a_topic_keeps_its_theme_and_a_new_one_joins_its_company():
    nights = Nights()
    assert nights.run("de", "abc") == {"a": 0, "b": 0, "c": 0, "d": 1, "e": 1}
    assert nights.run("ab", "cdef") == {"a": 0, "b": 0, "c": 0, "d": 1, "e": 1, "f": 1}
    nights.run("ab")
    assert nights.run("abd") == {"a": 0, "b": 0, "d": 1}


def test_a_group_of_mostly_new_posts_is_a_new_theme_while_there_is_room():
    nights = Nights()
    nights.run("ab", "c")
    assert nights.run("a", "bxyz") == {"a": 0, "b": 0, "x": 2, "y": 2, "z": 2}
    others = [chr(0x4E00 + n) for n in range(40)]
    themes = nights.run("a", "x", *others)
    assert len(set(themes.values())) == MAX_LIVE_THEMES
    assert nights.run("a", "xpqr", *others)["p"] == 2


def test_new_topics_with_a_known_themes_words_carry_it_on():
    nights = Nights()
    nights.run("ab", "c")
    del nights.ids["c"]
    nights.ids["retired"] = 2
    assert nights.run("ab", "c")["c"] == 1
    assert nights.ledger.rows[-1] == 3


def test_a_name_lasts_until_the_theme_holds_something_else_and_rollback_restores_it(tmp_path):
    nights = Nights()
    nights.run("ab", "z")
    first, model, names = nights.ledger, nights.model, nights.names()
    assert names[0] == "a0, b0, a1"
    nights.run("bac", "z")
    assert nights.names() == names
    nights.run("cd", "z", "y")
    assert nights.names() == names | {0: "c0, d0, c1", 2: "y0, y1, y2"}
    nights.ledger, nights.model = nights.ledger.restore(first, "day"), model
    assert nights.names() == names
    assert nights.run("ab", "x")["x"] == 3
    write_typed(tmp_path / "ledger.json", nights.ledger)
    assert Result(tmp_path).ledger == nights.ledger


def test_a_merged_topic_has_the_theme_of_the_one_that_it_is_shown_as():
    nights = Nights()
    nights.run("ab", "cd")
    nights.ledger = nights.ledger.merge(2, [0])
    assert nights.published().themes == [1, 0, 1, 1]
    assert nights.run("ax", "b") == {"a": 1, "x": 1, "b": 0}


@given(st.lists(st.tuples(st.permutations("abcdefghij"), st.randoms()), max_size=8))
def test_theme_ids_last_are_never_reused_and_add_up(models):
    nights, ever, seen = Nights(), {}, set()
    for subjects, chance in models:
        nights.sizes = {subject: chance.randint(0, 50) for subject in subjects}
        cuts = sorted(chance.sample(range(11), chance.randint(2, 6)))
        themes = nights.run(*("".join(part) for part in np.split(subjects, cuts)[1:-1]))
        assert all(ever.setdefault(subject, theme) == theme for subject, theme in themes.items())
        seen |= set(themes.values())
        assert seen == set(nights.ledger.themes.records) == set(range(len(seen)))
        assert nights.ledger.with_themes(nights.model) == nights.ledger
        topics = nights.published()
        table = Labeller(None, None, None, None, topics).topic_table().assign(posts=topics.sizes)
        summed = theme_table(table, topics.name_by_theme())
        assert summed.name.is_unique
        assert (summed.posts.sum(), summed.topics.sum()) == (sum(topics.sizes), len(topics))


def test_a_name_says_what_is_shared_and_differs_from_the_others():
    keywords = [["lost", "bag", "flight"], ["fee", "bag", "flight"], ["bags", "claim", "flight"]]
    own, other = wording(keywords, [100, 80, 5]), wording([["flight", "late"]], [400])
    assert theme_name(own, [other], []) == "bag, lost, fee"
    assert theme_name(own, [other], ["fee, lost, bag"]) == "bag, lost, flight"
    assert theme_name({"bag": 1}, [], ["bag"]) == "bag, 2"


def test_without_a_models_own_groups_topics_are_grouped_by_their_words():
    topics, buses = week()[0].topics, topic_of("buses")
    twin = topics.word_weights[buses] * np.random.default_rng(0).random(
        topics.word_weights.shape[1]
    )
    weights, keywords = np.vstack([topics.word_weights, twin]), [*topics.keywords, ["bus"]]
    themes = with_themes(Topics.numbered(weights, keywords)).themes
    assert themes[15] == themes[buses] != themes[topic_of("rent")]
    many = np.random.default_rng(0).random((500, 3000))
    grouped = with_themes(Topics.numbered(many, [[str(row)] for row in range(500)]))
    assert 1 < len(set(grouped.themes)) <= MAX_THEMES
    assert with_themes(Topics.numbered(many[:1], [["one"]])).themes == [0]


def test_an_estimator_has_its_models_themes_and_saves_them(feed, monkeypatch, tmp_path):
    monkeypatch.setattr(BaseModel, "themes", lambda _: np.array([7, 3, 7, 3, 7]))
    model = TopicModel("kmeans-tfidf", 5).fit(feed.text)
    assert list(model.topics_) == ["topic", "name", "keywords", "posts", "theme"]
    assert pd.factorize(model.topics_.theme)[0].tolist() == [0, 1, 0, 1, 0]
    labels = model.assign(feed.text)
    assert ((labels.theme == -1) == (labels.topic == -1)).all()
    posts = labels.query("theme >= 0").groupby("theme").size()
    assert model.themes_.set_index("theme").posts.to_dict() == posts.to_dict()
    model.save(tmp_path)
    pd.testing.assert_frame_equal(TopicModel.load(tmp_path).themes_, model.themes_)


def test_a_terminal_lists_each_theme_with_its_largest_topics():
    topics = [
        {"topic": n, "posts": n, "theme": n % 2, "state": "new", "name": "w", "keywords": ["w"]}
        for n in range(7)
    ]
    themes = [
        {"theme": 1, "name": "odd\x1b", "posts": 9},
        {"theme": 0, "name": "even", "posts": 12},
    ]
    lines = list(filter(None, display.topics({"topics": topics, "themes": themes}, per_theme=3)))
    assert " ".join(line.split()[0] for line in lines) == "topic Theme 6 4 2 and Theme 5 3 1"
    assert lines[6] == "Theme 1: odd  (9 posts)"
