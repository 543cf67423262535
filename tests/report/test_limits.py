"""What keeps the page small and quick for any feed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from published import publish, week

from undersong.core.topics import Topics
from undersong.report import sampling
from undersong.report.timeline import MAX_PERIODS, Timeline
from undersong.topics.themes import with_themes
from undersong.trends.table import DATE


def trends_of(days, counts):
    """`counts` is days x topics."""
    day, topic = np.indices(counts.shape).reshape(2, -1)
    return pd.DataFrame(
        {
            "date": pd.array(days.date[day], DATE),
            "topic": topic,
            "posts": counts.ravel(),
            "authors": counts.ravel(),
            "share": (counts / counts.sum(axis=1, keepdims=True)).ravel(),
            "signal": pd.array(np.where(topic % 3, None, "rising"), "str"),
            "feed_change": pd.array([None] * len(day), "str"),
        }
    )


def test_the_largest_result_fits_into_five_megabytes(tmp_path):
    """The most topics, with more days and history than are shown, and long texts to escape."""
    (labeller, posts), chance, count = week(), np.random.default_rng(0), 1000
    weights = chance.random((count, len(labeller.vocabulary)))
    topics = with_themes(Topics.numbered(weights, [["𠀀" * 80] * 10] * count))
    topics = replace(topics, names=["'" * 200] * count)
    posts = pd.concat([posts] * 2, ignore_index=True)
    posts = posts.assign(
        topic=posts.index % count,
        text='"' * 200 + posts.text + " " + posts.index.astype("str") + "<" * 300,
    )
    days = pd.date_range(end="2026-03-08", periods=40)
    history = [{"date": str(day), "state": "split", "other": 999} for day in days.date[-12:]]
    report = publish(
        tmp_path,
        posts,
        replace(labeller, topics=topics),
        ledger={topic: {"history": history} for topic in range(count)},
        trends=trends_of(days, chance.integers(1, 100_000, (40, count))),
    )
    assert report.stat().st_size < 5_000_000
    assert report.read_text().count('<details id="topic-') == count


def test_a_large_file_is_sampled_from_end_to_end_within_a_budget(tmp_path, monkeypatch):
    monkeypatch.setattr(sampling, "MAX_BYTES", 1_000_000)
    monkeypatch.setattr(sampling, "BATCH_ROWS", 10)
    rows = pd.DataFrame({"time": 0, "text": "é" * 500, "topic": range(20_000), "confidence": 1.0})
    rows.to_parquet(tmp_path / "a.parquet", row_group_size=200)
    sample = sampling.sample_posts(tmp_path / "a.parquet")
    assert 900 < len(sample) < 1100
    assert set(sample.topic // 2000) == set(range(10))
    assert sample.topic.max() >= 19_800
    assert set(sample.text) == {"é" * 401}


def test_thinning_keeps_proportions_and_small_topics():
    posts = pd.DataFrame({"topic": np.repeat([0, 1, 2], [60_000, 30_000, 8])})
    posts["text"] = posts.index.astype("str").where(posts.index >= 500, "a viral post")
    sizes = sampling.thin_out(posts, 1000).topic.value_counts()
    assert sizes.sum() == 1000
    assert sizes[0] / sizes[1] == pytest.approx(2, abs=0.25)
    assert sizes[2] == 8


@given(st.sets(st.integers(0, 90), min_size=2), st.sampled_from([1, 5, 25, 200]))
def test_periods_are_few_and_lose_no_post(offsets, stretch):
    days = pd.Timestamp("1990-01-01") + pd.to_timedelta(sorted(offsets), "D") * stretch
    counts = np.tile([3, 1], (len(days), 1))
    timeline = Timeline.daily(trends_of(days, counts), [1, 0]).overview("1990-01-01")
    assert len(timeline.totals) <= MAX_PERIODS
    assert timeline.posts.sum().tolist() == [len(days), 3 * len(days)]
    assert set(timeline.heights(0, 10)) <= {10, None}


def test_a_stray_old_post_leaves_the_days_as_they_are():
    days = pd.to_datetime(["1999-01-01", "2026-03-02", "2026-03-04"])
    timeline = Timeline.daily(trends_of(days, np.array([[1], [500], [400]])), [0]).overview(
        "1999-01-01"
    )
    assert timeline.unit == "day"
    assert timeline.totals.fillna(-1).tolist() == [500, -1, 400]


def test_a_night_with_a_long_history_shows_its_latest_days():
    days = pd.date_range(end="2026-03-08", periods=400)
    timeline = Timeline.daily(trends_of(days, np.ones((400, 1))), [0]).overview("2026-03-02")
    assert timeline.totals.index.to_timestamp().equals(days[-MAX_PERIODS:])
