"""Posts, authors and signals per topic and calendar day."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from undersong.labelling.labeller import NO_TOPIC
from undersong.monitoring.signals import feed_change, find_signals
from undersong.monitoring.window import local_days

BASELINE_DAYS = 7
DAYS_KEPT = 400
DATE = pd.ArrowDtype(pa.date32())
COLUMNS = ["date", "topic", "posts", "authors", "share", "signal", "feed_change"]


def measure_trends(
    posts: pd.DataFrame, topics: Sequence[int], zone: str, born: Collection[int]
) -> pd.DataFrame:
    """A row for every topic on each day that has posts: a missing day is no data, not zero."""
    dated = posts.dropna(subset="time")
    day, days = pd.factorize(local_days(dated["time"], zone), sort=True)
    totals = np.bincount(day, minlength=len(days))
    cells = pd.DataFrame(
        {"day": day, "topic": pd.Index(topics).get_indexer(dated["topic"])}, dated.index
    )

    def tally(by: pd.Series | None) -> np.ndarray:
        rows = cells if by is None else cells.assign(by=by).dropna().drop_duplicates()
        rows = rows[rows["topic"] != NO_TOPIC]
        flat = np.bincount(
            rows["day"] * len(topics) + rows["topic"], minlength=len(days) * len(topics)
        )
        return flat.reshape(len(days), len(topics))

    counts, authors = tally(None), tally(dated["author"])
    voices = authors + tally(dated["text"].where(dated["author"].isna()))  # copies then count once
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
            "posts": counts.ravel(),
            "authors": pd.array(
                authors.ravel() if authors.any() else [None] * authors.size, "Int64"
            ),
            "share": (counts / totals[:, None]).ravel(),
            "signal": pd.array(signals, "str"),
            "feed_change": pd.array(np.repeat(np.array(changes, dtype=object), len(topics)), "str"),
        }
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
    whole = pd.concat([reported[~recounted], ended, trends]).sort_values("date", kind="stable")
    return whole[whole["date"].isin(set(whole["date"].drop_duplicates()[-DAYS_KEPT:]))].reset_index(
        drop=True
    )


def merge_topics(trends: pd.DataFrame, merged_into: dict[int, int]) -> pd.DataFrame:
    """An author of two merged topics counts twice on days that are no longer in the window."""
    groups = trends.assign(topic=trends["topic"].replace(merged_into)).groupby(["date", "topic"])
    sums = groups[["posts", "authors", "share"]].sum(min_count=1)
    return sums.join(groups[["signal", "feed_change"]].first()).reset_index()[COLUMNS]
