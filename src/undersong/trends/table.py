"""Posts, authors and signals per topic and calendar day."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa

from undersong.core.topics import ShownId, TopicId
from undersong.trends.signals import feed_change, find_signals

BASELINE_DAYS = 7
"""A whole week evens out its weekdays. A longer baseline would be slower to follow the feed."""
DAYS_KEPT = 400
DATE = pd.ArrowDtype(pa.date32())
COLUMNS = ["date", "topic", "posts", "authors", "share", "signal", "feed_change"]


def measure_trends(
    counts: pd.DataFrame, topics: Sequence[int], last_day: str | None, born: Collection[int]
) -> pd.DataFrame:
    """A row for every topic on each day that has posts: a missing day is no data, not zero."""
    cells = counts[counts["day"] <= pd.Timestamp(last_day)]
    day, days = pd.factorize(cells["day"], sort=True)
    totals = np.bincount(day, cells["posts"], len(days)).astype(np.int64)

    def grid(count: str) -> np.ndarray:
        table = np.zeros((len(days), len(topics) + 1), np.int64)  # the last column is for no topic
        table[day, pd.Index(topics).get_indexer(cells["topic"])] = cells[count]
        return table[:, :-1]

    posts, authors, voices = grid("posts"), grid("authors"), grid("voices")
    signals, changes = [], []
    for today, when in enumerate(days):
        before = (days < when) & (days >= when - pd.Timedelta(days=BASELINE_DAYS))
        earlier = voices[before].sum(axis=0)
        changes.append(feed_change(voices[today], earlier, totals[today], totals[before]))
        is_born = np.isin(topics, list(born)) & (when == days[-1])
        signals += find_signals(voices[today], earlier, is_born, changes[-1] is not None)
    return pd.DataFrame(
        {
            "date": pd.array(np.repeat(days.date, len(topics)), DATE),
            "topic": np.tile(np.array(topics, dtype=np.int64), len(days)),
            "posts": posts.ravel(),
            "authors": pd.array(
                authors.ravel() if authors.any() else [None] * authors.size, "Int64"
            ),
            "share": (posts / totals[:, None]).ravel(),
            "signal": pd.array(signals, "str"),
            "feed_change": pd.array(np.repeat(np.array(changes, dtype=object), len(topics)), "str"),
        }
    )


def with_last_day(trends: pd.DataFrame, same_hours: pd.DataFrame, day: str) -> pd.DataFrame:
    """A day that is not over takes its signals from the trends of the days' `same_hours`."""
    keys, is_last = ["date", "topic"], trends["date"] == date.fromisoformat(day)
    alike = trends[keys].merge(same_hours, "left", keys)
    return trends.assign(
        **{name: trends[name].mask(is_last, alike[name]) for name in ("signal", "feed_change")}
    )


def with_history(trends: pd.DataFrame, reported: pd.DataFrame) -> pd.DataFrame:
    """Keep the other days, and every signal that was reported, even of a topic that has ended."""
    keys = ["date", "topic"]
    was_reported = trends["date"].isin(set(reported["date"]))
    changes = reported.drop_duplicates("date").set_index("date")["feed_change"]
    trends = trends.assign(
        signal=trends["signal"].mask(
            was_reported, trends[keys].merge(reported, "left", keys)["signal"]
        ),
        feed_change=trends["feed_change"].mask(was_reported, changes.reindex(trends["date"]).array),
    )
    recounted = reported["date"].isin(set(trends["date"]))
    ended = reported[
        recounted & reported["signal"].notna() & ~reported["topic"].isin(trends["topic"])
    ]
    ended = ended.assign(posts=0, authors=ended["authors"] * 0, share=0.0)  # its posts have moved
    whole = pd.concat([reported[~recounted], ended, trends])
    return whole.sort_values("date", kind="stable").reset_index(drop=True)


def remembering(trends: pd.DataFrame, reported: pd.DataFrame) -> pd.DataFrame:
    """What later nights are told: these trends, and the other days that were reported."""
    whole = pd.concat([reported[~reported["date"].isin(set(trends["date"]))], trends])
    whole = whole.sort_values("date", kind="stable")
    kept = whole["date"].drop_duplicates()[-DAYS_KEPT:]
    return whole[whole["date"].isin(set(kept))].reset_index(drop=True)


def days_before(reported: pd.DataFrame, day: str, set_aside: Collection[int]) -> pd.DataFrame:
    """Without those of another feed: most of their topics are set aside."""
    foreign = reported["topic"].isin(set_aside).groupby(reported["date"]).transform("mean")
    own = reported["date"][foreign <= 0.5]
    earlier = own[own < date.fromisoformat(day)].drop_duplicates().sort_values()
    return reported[reported["date"].isin(set(earlier[-(DAYS_KEPT - 1) :]))]


def merge_topics(trends: pd.DataFrame, merged_into: Mapping[TopicId, ShownId]) -> pd.DataFrame:
    """An author of two merged topics counts twice on days that are no longer in the window."""
    groups = trends.assign(topic=trends["topic"].replace(merged_into)).groupby(["date", "topic"])
    sums = groups[["posts", "authors", "share"]].sum(min_count=1)
    return sums.join(groups[["signal", "feed_change"]].first()).reset_index()[COLUMNS]
