import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from undersong import InputError
from undersong.core.topics import Topics
from undersong.core.vocabulary import Vocabulary
from undersong.store.result import Result, write_typed
from undersong.topics.ledger import Ledger
from undersong.topics.matching import advance

SUBJECTS = "abcdef"
WORDS = [f"{subject}{n}" for subject in SUBJECTS for n in range(4)]
SIZES = dict(zip(SUBJECTS, (60, 50, 40, 30, 20, 10), strict=True))


class Nights:
    """A model is written as its topics, each a string of the subjects that it holds."""

    def __init__(self):
        self.ledger, self.model, self.nights = Ledger(), [], 0

    def run(self, *model):
        posts = [subject for subject in "".join(model) for _ in range(SIZES[subject])]
        # Yesterday's model has no way to say "none of these": it picks its first topic.
        old = {
            subject: topic
            for held, topic in zip(self.model, self.ledger.rows, strict=True)
            for subject in held
        }
        before = [old.get(subject, next(iter(self.ledger.rows), -1)) for subject in posts]
        after = [
            next(row for row, held in enumerate(model) if subject in held) for subject in posts
        ]
        weights = np.array(
            [[SIZES[word[0]] * (word[0] in held) for word in WORDS] for held in model], float
        )
        topics = Topics.numbered(weights, [list(held) for held in model])
        self.ledger = advance(
            self.ledger,
            topics,
            Vocabulary(WORDS, WORDS),
            np.array(before),
            np.array(after),
            str(self.nights),
        )
        self.model, self.nights = model, self.nights + 1
        return self.ledger.rows

    def states(self):
        return [record.state for _, record in sorted(self.ledger.records.items())]


def test_a_topic_continues_goes_dormant_and_returns_under_its_id():
    nights = Nights()
    assert nights.run("a", "b", "c") == [0, 1, 2]
    assert nights.run("c", "d", "a") == [2, 3, 0]
    assert nights.states() == ["continued", "dormant", "continued", "new"]
    assert nights.run("b", "a") == [1, 0]
    assert nights.states() == ["continued", "returned", "dormant", "dormant"]


def test_a_night_that_is_done_again_keeps_its_news():
    nights = Nights()
    nights.run("a", "b")
    nights.run("a", "b", "c")
    nights.nights -= 1
    nights.run("c", "a", "b")
    assert nights.states() == ["continued", "continued", "new"]


def test_the_larger_part_keeps_the_id_in_a_split_or_a_merge():
    nights = Nights()
    nights.run("ae", "b", "d")
    assert nights.run("e", "a", "bd") == [3, 0, 1]
    assert nights.states() == ["continued", "continued", "merged", "split"]
    assert [nights.ledger.records[topic].history[-1]["other"] for topic in (2, 3)] == [1, 0]


def test_a_new_story_does_not_inherit_the_id_of_the_topic_that_it_was_filed_under():
    nights = Nights()
    nights.run("a", "b")
    assert nights.run("c", "b") == [2, 1]


def test_edits_chain_and_outlast_retraining_and_rollback(tmp_path):
    nights = Nights()
    nights.run("a", "b", "c", "f")
    first = nights.ledger
    nights.ledger = first.rename(0, " Lost\nbags ").merge(1, [2]).merge(0, [2]).mute([1])
    nights.run("c", "d", "b", "a")
    nights.ledger = ledger = nights.ledger.restore(first, "day")
    assert (ledger.name(0), ledger.curation.muted) == ("Lost bags", [0])
    assert [ledger.shown_as(topic) for topic in ledger.rows] == [0, 0, 0, 3]
    write_typed(tmp_path / "ledger.json", ledger)
    assert Result(tmp_path).ledger == ledger
    nights.model = ("a", "b", "c", "f")
    assert nights.run("a", "e") == [0, 5]
    for edit in (
        lambda: ledger.rename(9, "x"),
        lambda: ledger.rename(0, " "),
        lambda: ledger.merge(0, [1]),
        lambda: ledger.merge(0, [3]),
    ):
        with pytest.raises(InputError):
            edit()


def test_another_feeds_topics_are_set_aside_until_they_return():
    nights = Nights()

    def shown(*model, shares_posts=False):
        earlier = nights.ledger
        nights.run(*model)
        nights.ledger = nights.ledger.after(earlier, shares_posts)
        return [entry["topic"] for entry in nights.ledger.entries()]

    assert shown("a", "b") == [0, 1]
    assert (shown("c", "d"), nights.ledger.born()) == ([2, 3], [])
    assert (shown("c", "e"), nights.ledger.born()) == ([2, 3, 4], [4])
    assert shown("a", "b") == [0, 1]
    assert shown("f", "c", shares_posts=True) == [0, 1, 2, 5]


@given(st.lists(st.lists(st.sampled_from(SUBJECTS), min_size=2, unique=True), max_size=8))
def test_an_id_means_one_subject_for_ever(models):
    nights, ids = Nights(), {}
    for model in models:
        for subject, topic in zip(model, nights.run(*model), strict=True):
            assert ids.setdefault(subject, topic) == topic
    assert len(set(ids.values())) == len(ids)


def test_an_id_does_not_follow_a_topic_that_turns_to_another_subject_in_small_steps():
    words, posts, ledger, ids = [f"w{n}" for n in range(60)], np.zeros(50, int), Ledger(), []
    for night in range(12):
        weights = np.zeros((1, 60))
        weights[0, 2 * night : 2 * night + 20] = np.arange(20, 0, -1)
        before = posts + (ids[-1] if ids else -1)
        topics = Topics.numbered(weights, [words[2 * night :][:10]])
        ledger = advance(ledger, topics, Vocabulary(words, words), before, posts, str(night))
        ids += ledger.rows
    assert ids[:3] == [0] * 3
    assert ids[-1] != 0
    assert ledger.records[0].state == "dormant"


def test_topics_that_turn_on_one_night_retire_one_after_another():
    nights, weights = Nights(), np.kron(np.eye(6)[:3], np.ones(4))
    nights.run("a", "b", "c")
    turned, rows = Topics.numbered(weights, [["x"], ["y"], ["z"]]), np.repeat([0, 1, 2], 20)
    ledger, kept = nights.ledger, []
    for day in "123":
        before = np.array(ledger.rows)[rows]
        ledger = advance(ledger, turned, Vocabulary(WORDS, WORDS), before, rows, day)
        kept.append(len(set(ledger.rows) & {0, 1, 2}))
    assert kept == [2, 1, 0]
