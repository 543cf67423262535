"""Stories, on synthetic posts: an invented city's feed, with news written into it."""

import json
import random
from datetime import time
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from story_posts import ADVERT, FLOOD, START, VOLCANO, city, feed_of, news, written

from undersong import InputError, find_stories, read_posts
from undersong.datasets.synthetic import synthetic_feed
from undersong.embeddings.encoder import ENGLISH, SentenceEncoder
from undersong.tables.parts import Part
from undersong.text.clean import clean
from undersong.text.lexicon import Lexicon
from undersong.trends.stories.bursts import find_bursts
from undersong.trends.stories.figures import count_stories
from undersong.trends.stories.following import follow_stories
from undersong.trends.stories.memory import StoryMemory
from undersong.trends.stories.word_vectors import word_vectors
from undersong.trends.window import Window

ENCODE, LEXICON = SentenceEncoder(ENGLISH), Lexicon(["en"])


def parts_of(posts, pieces=1):
    table = pa.table(posts.reset_index(drop=True)).append_column("cleaned", clean(posts["text"]))
    size = -(-len(table) // pieces)
    return [Part.of(table.slice(start, size)) for start in range(0, len(table), size)]


def follow(posts, first=0, last=3, pieces=1, encode=ENCODE, **details):
    days = (str((START + pd.Timedelta(days=day)).date()) for day in (first, last))
    return follow_stories(parts_of(posts, pieces), Window(*days, "UTC"), LEXICON, encode, **details)


def story_of(label, posts, found):
    """The story that holds nearly all of these posts."""
    counts = pd.Series(found.story_of[posts["label"] == label]).value_counts(normalize=True)
    assert counts.iloc[0] >= 0.85
    return found.table.set_index("story", drop=False).loc[counts.index[0]]


@pytest.fixture(scope="module")
def busy_day():
    adverts = [f"{ADVERT} code{n}x https://example.com/{n}" for n in range(60)]
    posts = feed_of(
        city(),
        news(FLOOD, "Valdoria", 60, 3),
        news(FLOOD, "Kesh Harbour", 40, 3),
        news(VOLCANO, "#MountOrrin", 25, 3, hours=(15, 24)),
        written(adverts, 3, "advert"),
    )
    return posts, follow(posts)


def test_each_event_is_one_story_and_two_floods_are_two(busy_day):
    posts, found = busy_day
    labels = ["Valdoria", "Kesh Harbour", "#MountOrrin", "advert"]
    assert [story_of(label, posts, found)["story"] for label in labels] == [*found.table["story"]]
    assert (found.story_of[posts["label"].isna()] >= 0).mean() < 0.01


def test_a_story_is_described_as_people_wrote_it(busy_day):
    posts, found = busy_day
    assert story_of("Kesh Harbour", posts, found)["name"].count("Kesh Harbour") == 1
    volcano = story_of("#MountOrrin", posts, found)
    assert volcano["name"].startswith("#MountOrrin")
    assert (volcano["state"], volcano["authors"], volcano["copies"]) == ("new", 25, 0)
    assert volcano["began"] == START + pd.Timedelta(days=3, hours=15)
    assert len(volcano["examples"]) > 1
    assert set(volcano["examples"]) <= set(posts["text"][posts["label"] == "#MountOrrin"])
    marked = pa.table(posts.assign(topic=0, is_copy=found.is_copy))
    story = pa.array(found.story_of, mask=found.story_of < 0)
    _, course = count_stories([marked.append_column("story", story)], "UTC")
    hours = course[course["story"] == volcano["story"]]
    assert (hours["hour"].dt.hour.tolist(), hours["posts"].sum()) == ([*range(15, 24)], 25)


def test_near_copies_are_a_story_marked_as_copies(busy_day):
    posts, found = busy_day
    assert story_of("advert", posts, found)[["copies", "authors"]].tolist() == [1, 60]
    assert found.columns(0)["is_copy"].to_pylist() == (posts["label"] == "advert").tolist()


def test_copies_need_no_baseline():
    found = follow(feed_of(city(1), written([ADVERT] * 12, 0, "advert")), last=0)
    assert found.table[["copies", "authors"]].to_numpy().tolist() == [[1, 12]]


@pytest.mark.parametrize("mark", ["prefix", "column", "link"])
def test_reposts_are_spread_and_no_campaign(mark):
    text = "The old lighthouse keeper of Skerrow rescued seven puffins"
    reposts = written([f"RT @ann: {text}" if mark == "prefix" else text] * 30, 3, "repost")
    if mark == "column":
        reposts["is_repost"] = True
    if mark == "link":
        reposts["deleted_with"] = [["original", author] for author in reposts["author"]]
    posts = feed_of(city(), reposts)
    assert story_of("repost", posts, follow(posts))[["copies", "authors"]].tolist() == [0, 30]


def test_posts_without_the_bursting_words_are_included():
    aside = written(["Volcanic magma and fumes on the mountain"], 3, "aside")
    posts = feed_of(city(posts=200), news(VOLCANO, "Orrin", 40, 3), aside)
    assert story_of("aside", posts, follow(posts))["name"].count("Orrin")


@pytest.mark.parametrize("with_news", [False, True])
def test_a_busy_account_a_standing_tag_and_a_tripled_feed_raise_nothing(with_news):
    more = city(1, seed=1, posts=800)
    groups = [city(), more.assign(time=more["time"] + pd.Timedelta(days=3))]
    groups.append(news(FLOOD, "Valdoria", 300, 3, author="busy"))
    for day in range(4):
        readings = [f"Wind at {n} knots #HarbourWatch" for n in range(200 if day == 3 else 20)]
        groups.append(written(readings, day, "bot", author="bot"))
    found = follow(feed_of(*groups, news(VOLCANO, "Orrin", 40 * with_news, 3)))
    assert ["Orrin" in name for name in found.table["name"]] == [True] * with_news


def test_without_authors_each_wording_is_a_voice():
    repeated = written(["Zorblatt forever"] * 50, 3, "repeated")
    found = follow(feed_of(city(), news(VOLCANO, "Orrin", 30, 3), repeated).assign(author=None))
    assert ["Orrin" in name for name in found.table["name"]] == [True]
    assert found.table["authors"].isna().all()


def test_a_story_keeps_its_id_while_it_outlasts_the_window():
    sizes = {2: 25, 3: 70, 4: 65, 5: 65, 6: 20}
    floods = [news(FLOOD, "Valdoria", size, day) for day, size in sizes.items()]
    posts = feed_of(city(9, posts=250), *floods, news(FLOOD, "Kesh Harbour", 40, 8))
    memory, states = None, []
    for night in range(2, 9):
        found = follow(posts, night - 2, night, memory=memory)
        stored = json.dumps(found.memory.to_json())
        memory = StoryMemory.from_json(json.loads(stored))
        assert memory == found.memory
        assert "aldoria" not in stored
        states.append(found.table.set_index("story")["state"].to_dict())
    course = ["new", "growing", "steady", "steady", "fading", "ended"]
    assert states == [{0: state} for state in course] + [{0: "ended", 1: "new"}]
    assert found.table["began"].iloc[-1].date() == (START + pd.Timedelta(days=2)).date()


def test_a_part_of_a_day_is_compared_with_the_same_hours():
    sunrise = ["Sunrise over the {} bay", "Dawn light at the {} pier", "Daybreak mist on {} hill"]
    mornings = [news(sunrise, "Elmouth", 40, day, hours=(0, 4)) for day in range(4)]
    posts = feed_of(city(), *mornings, news(VOLCANO, "Orrin", 100, 3))
    early = follow(posts[posts["time"] < START + pd.Timedelta(days=3, hours=4)], until=time(4))
    whole = follow(posts, memory=early.memory)
    for found in (early, whole):
        assert found.table[["story", "state"]].to_numpy().tolist() == [[0, "new"]]
        assert "Orrin" in found.table["name"][0]


@settings(max_examples=3)
@given(st.integers(0, 2**31), st.integers(2, 5))
def test_the_order_of_rows_and_their_parts_change_nothing(busy_day, seed, pieces):
    posts, found = busy_day
    order = np.random.default_rng(seed).permutation(len(posts))
    again = follow(posts.iloc[order], pieces=pieces)
    pd.testing.assert_frame_equal(again.table, found.table)
    assert again.memory == found.memory
    assert again.story_of.tolist() == found.story_of[order].tolist()


def test_false_alarms_are_rare_even_if_rates_vary_from_day_to_day():
    chance, alarms = np.random.default_rng(0), 0
    rates = 300 / np.arange(1, 3001) ** 0.8
    for _ in range(100):
        days = chance.poisson(rates * chance.gamma(16, 1 / 16, (4, len(rates))))
        terms = pd.DataFrame({"voices": days[0], "earlier": days[1:].sum(axis=0)})
        alarms += not find_bursts(terms, *terms.sum(), {}).bursts.empty
    assert alarms <= 5


def test_find_stories_takes_any_table_with_texts_and_times(busy_day):
    posts = busy_day[0][["text", "time"]].set_axis(busy_day[0].index + 7)
    posts = posts.assign(time=posts["time"].dt.strftime("%Y-%m-%d %H:%M").mask(posts.index == 7))
    table, labelled = find_stories(posts), find_stories(posts, by_post=True)
    assert len(table) == 4
    assert labelled.index.equals(posts.index)
    assert labelled["story"].value_counts().to_dict() == table.set_index("story")["posts"].to_dict()


def test_stories_are_found_in_a_script_without_spaces():
    chance = random.Random(0)
    usual = "今天 天气 地铁 咖啡 工作 电影 周末 朋友 学校 晚饭 音乐 公园 手机 跑步 超市".split()
    words = "岩浆 喷发 居民 撤离 浓烟 灾区 警报".split()
    days = [["".join(chance.sample(usual, 3)) for _ in range(150)] for _ in range(3)]
    eruption = ["火山" + "".join(chance.sample(words, 2)) for _ in range(40)]
    groups = [written(texts, day, "usual") for day, texts in enumerate(days)]
    table = find_stories(feed_of(*groups, written(eruption, 2, "eruption")), language="zh")
    assert [("火山" in it.name, it.posts) for it in table.itertuples()] == [(True, 40)]


@pytest.mark.parametrize("texts", [["hello"], ["", None], ["https://example.com", "#", "the"]])
def test_a_feed_with_nothing_to_say_has_no_stories(texts):
    times = START + pd.to_timedelta(range(len(texts)), unit="D")
    table = find_stories(pd.DataFrame({"text": texts, "time": times}))
    assert table.empty
    assert {"story", "name", "began", "state", "topic", "copies", "examples"} <= set(table)


@pytest.mark.parametrize(
    ("posts", "message"),
    [
        (["a post"], "Pass a DataFrame"),
        (pd.DataFrame({"text": ["a post"]}), "column `time`"),
        (pd.DataFrame({"text": ["a post"], "time": [5]}), "must hold datetimes"),
        (pd.DataFrame({"text": ["a post"], "time": ["a secret"]}), "must hold datetimes"),
        (pd.DataFrame({"text": ["a post"], "time": [None]}), "No post has a time"),
        (pd.DataFrame({"text": [], "time": []}), "No post has a time"),
    ],
)
def test_find_stories_says_what_is_wrong(posts, message):
    with pytest.raises(InputError, match=message):
        find_stories(posts)


def test_without_an_encoder_shared_words_still_tell_events_apart(busy_day):
    posts, _ = busy_day
    found = follow(posts, encode=partial(word_vectors, LEXICON))
    labels = ("Valdoria", "Kesh Harbour", "#MountOrrin", "advert")
    assert len({story_of(label, posts, found)["story"] for label in labels}) == len(found.table)


def test_a_story_does_not_take_the_id_of_one_that_shares_a_common_word():
    posts = synthetic_feed(6000).rename(columns={"created_at": "time"})
    memory, ids = None, []
    for last, label in enumerate(["festival", "festival", None, "blackout"], 3):
        found = follow(posts, last - 3, last, memory=memory)
        memory = found.memory
        ids += [found.table["story"][0]] if label else []
    assert ids == [0, 0, 1]


@pytest.mark.parametrize("has_original", [True, False])
def test_reposts_that_read_posts_returns_are_no_copies(tmp_path, has_original):
    spread = written([ADVERT] * 40, 3, "spread").assign(retweeted_id="first")
    first = written([ADVERT] * has_original, 3, "first").assign(id="first")
    posts = feed_of(city(), first, spread)
    posts.assign(id=posts["id"].fillna(posts.index.to_series().astype("str"))).to_csv(
        tmp_path / "a.csv"
    )
    posts = read_posts(tmp_path / "a.csv")
    assert posts["is_repost"].tolist() == (posts["label"] == "spread").tolist()
    assert not find_stories(posts, by_post=True)["is_copy"].any()
