from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.stats import power_divergence

from undersong import InputError
from undersong.trends.counting import count_posts
from undersong.trends.signals import _deviance, feed_change, find_signals
from undersong.trends.table import days_before, measure_trends, remembering, with_history
from undersong.trends.window import period, windows

USUAL = np.arange(20, 420, 20)
NONE_BORN = np.zeros(20, dtype=bool)


def trends_of(table, topics, zone, born):
    """In two parts, which must make no difference."""
    parts = [pa.table(part.assign(status="assigned")) for part in (table[::2], table[1::2])]
    return measure_trends(count_posts(parts, zone), topics, "2026-12-31", born)


def flagged(today, earlier=3 * USUAL):
    return {
        topic: kind
        for topic, kind in enumerate(find_signals(today, earlier, NONE_BORN, False))
        if kind
    }


def test_the_statistic_is_the_g_test():
    expected = power_divergence([30, 50], [20, 60], lambda_="log-likelihood").statistic
    assert _deviance(np.array(30), np.array(50), 1 / 3) == pytest.approx(expected)


@pytest.mark.parametrize("daily_wobble", [0, 0.1])
def test_an_unchanging_feed_seldom_raises_anything(daily_wobble):
    chance, alarms = np.random.default_rng(0), 0
    for _ in range(300):
        *earlier, today = chance.poisson(USUAL * chance.lognormal(0, daily_wobble, (4, 20)))
        alarms += bool(
            flagged(today, sum(earlier))
            or feed_change(today, sum(earlier), today.sum(), np.sum(earlier, 1))
        )
    assert alarms <= 12


def test_rising_fading_and_new_and_a_huge_story_makes_nothing_else_fade():
    today, earlier = USUAL.copy(), 3 * USUAL
    today[[0, 5, 19]], earlier[0] = (9000, 360, 100), 0
    assert flagged(today, earlier) == {0: "new", 5: "rising", 19: "fading"}


def test_hundreds_of_small_topics_that_sway_a_little_are_no_feed_change():
    chance = np.random.default_rng(0)
    today, earlier = chance.poisson(3 * chance.gamma(8, 1 / 8, (2, 500)))
    assert feed_change(today, earlier, today.sum(), np.array([earlier.sum()])) is None
    assert "mix" in feed_change(np.sort(today), -np.sort(-earlier), 1500, np.array([1500]))


def test_a_jump_in_volume_or_mix_is_a_feed_change_and_floods_nothing():
    days = np.full(3, USUAL.sum())
    assert "volume" in feed_change(2 * USUAL, 3 * USUAL, 2 * USUAL.sum(), days)
    assert "mix" in feed_change(USUAL[::-1], 3 * USUAL, USUAL.sum(), days)
    assert not flagged(2 * USUAL)
    assert len(flagged(USUAL[::-1])) <= 2


def posts(*rows):
    table = pd.DataFrame(rows, columns=["time", "topic", "author"])
    return table.assign(
        time=pd.to_datetime(table.time, utc=True), text="same", author=table.author.astype("str")
    )


def test_one_account_cannot_raise_a_signal():
    steady = [
        (f"2026-03-0{day} 12:00", topic, f"u{n}")
        for day in (1, 2)
        for topic in (0, 1, 2)
        for n in range(200)
    ]
    for authors, signal in ((1, []), (60, ["new"])):
        burst = [("2026-03-02 12:00", 3, f"b{n % authors}") for n in range(60)]
        trends = trends_of(posts(*steady, *burst), [0, 1, 2, 3], "UTC", [3])
        assert trends.signal.dropna().tolist() == signal
        assert trends.iloc[-1][["posts", "authors"]].tolist() == [60, authors]


def test_days_follow_the_zone_and_no_data_is_not_zero():
    feed = posts(
        ("2026-03-02 07:59", 0, None), ("2026-03-04 08:00", 1, None), ("2026-03-04 09:00", -1, None)
    )
    trends = trends_of(feed, [0, 1], "America/Los_Angeles", [])
    assert [day.day for day in trends.date] == [1, 1, 4, 4]
    assert trends.share.tolist() == [1, 0, 0, 0.5]
    assert trends.authors.isna().all()


def test_history_keeps_earlier_days_and_what_was_reported():
    first = trends_of(posts(("2026-03-01", 0, "a"), ("2026-03-02", 0, "a")), [0], "UTC", [])
    first["signal"] = pd.array([None, "rising"], "str")
    late = posts(("2026-03-02", 0, "a"), ("2026-03-02", 0, "b"), ("2026-03-03", 0, "a"))
    trends = with_history(trends_of(late, [0], "UTC", []), first)
    assert trends.posts.tolist() == [1, 2, 1]
    assert trends.signal.fillna("").tolist() == ["", "rising", ""]


def test_windows_default_to_yesterday_in_the_zone():
    now = datetime(2026, 3, 10, 3, tzinfo=UTC)
    (window,) = windows(None, None, "4d", "America/Los_Angeles", now)
    assert (window.first, window.last) == ("2026-03-05", "2026-03-08")
    for bad in [
        ("10/03/2026", None, "4d"),
        ("2026-03-01", "2026-03-02", "4d"),
        (None, None, "0d"),
        ("2062-03-01", None, "4d"),
    ]:
        with pytest.raises(InputError):
            windows(*bad, "UTC", now)


def test_history_outlasts_an_undated_run_and_the_end_of_a_topic():
    day = posts(("2026-03-01", 0, "a"), ("2026-03-01", 1, "b"))
    first = trends_of(day, [0, 1], "UTC", []).assign(signal=pd.array([None, "new"], "str"))
    assert len(with_history(trends_of(day[:0], [0], "UTC", []), first)) == 2
    later = with_history(trends_of(day.assign(topic=0), [0], "UTC", []), first).set_index("topic")
    assert (later.signal[1], later.posts[1], later.posts[0]) == ("new", 0, 2)


def test_nights_are_told_400_days_and_none_that_are_later_or_another_feeds():
    days = pd.date_range(end="2026-03-10", periods=500)
    long = trends_of(posts(*((day, 0, "a") for day in days)), [0], "UTC", [])
    assert len(with_history(long, long[:-1])) == 500
    other = trends_of(posts(("2026-03-11", 1, "a")), [1], "UTC", [])
    reported = remembering(other, long)
    assert len(reported) == 400
    assert str(days_before(reported, "2026-03-05", []).date.max()) == "2026-03-04"
    assert days_before(reported, "2026-03-12", [0]).topic.tolist() == [1]


WEEK = {f"2026-03-0{day}": 50 for day in range(1, 8)}


@pytest.mark.parametrize(
    ("days", "last"),
    [
        (WEEK | {"2062-03-03": 1}, "2026-03-07"),
        (WEEK | {"2062-03-03": 60}, "2026-03-07"),
        (WEEK | {"2026-04-07": 1, "2026-11-03": 2}, "2026-03-07"),
        (WEEK | {"2026-03-08": 1}, "2026-03-08"),
        (WEEK | {"2026-04-07": 40}, "2026-04-07"),
        ({"2026-03-01": 100, "2026-07-01": 1}, "2026-03-01"),
        ({f"2026-0{month}-01": 1 for month in range(1, 8)}, "2026-07-01"),
        ({"2030-01-01": 50, "2030-01-02": 50}, "2030-01-02"),
    ],
)
def test_a_stray_date_is_not_the_last_day(days, last):
    assert period(days, "UTC", datetime(2027, 1, 1, tzinfo=UTC)).last == last
