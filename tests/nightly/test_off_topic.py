from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pytest
from stored_job import STORED

from undersong.nightly.digest import digest
from undersong.store.posts import Tally
from undersong.store.result import Result
from undersong.trends.counting import count_posts
from undersong.trends.table import measure_trends


def counts_with(*off_topic):
    """Days of 100 posts up to the stored night, of which 10 have no text."""
    days = pd.date_range(end="2026-03-04", periods=len(off_topic), tz="UTC")
    rows = [
        {"time": day, "status": status, "topic": 0 if status == "assigned" else -1}
        for day, n in zip(days, off_topic, strict=True)
        for status in ["off_topic"] * n + ["no_text"] * 10 + ["assigned"] * (90 - n)
    ]
    return count_posts([pa.table(pd.DataFrame(rows).assign(text="", author="a"))], "UTC")


@pytest.mark.parametrize(
    ("off_topic", "is_news"),
    [((4, 6, 20), True), ((0, 0, 3), False), ((30, 30, 36), False), ((40,), False)],
)
def test_the_digest_tells_of_a_day_that_is_unusually_off_topic(off_topic, is_news):
    summary = Tally(counts_with(*off_topic), {}).into(Result(STORED / "current").summary)
    assert summary.work.drift["off_topic_share"] == off_topic[-1] / 100
    assert summary.findings.statuses["off_topic"] == sum(off_topic)
    assert summary.feed.rows.unassigned == sum(off_topic) + 10 * len(off_topic)
    news = ["20% of the day's posts fit no topic, against 5% on earlier days."]
    assert [line for line in digest(summary) if "no topic" in line] == news * is_news


def test_a_day_without_posts_has_no_share():
    summary = Result(STORED / "current").summary
    summary = replace(summary, feed=replace(summary.feed, date="2026-03-05"))
    assert Tally(counts_with(5), {}).into(summary).work.drift["off_topic_share"] is None


def test_a_topics_share_is_of_all_posts_whatever_their_status():
    trends = measure_trends(counts_with(5, 20), [0], "2026-03-04", [])
    assert list(trends.share) == [0.85, 0.7]
