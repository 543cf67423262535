"""Posts, authors and signals per topic and calendar day."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from undersong.feeds.settling.hashing import hash_rows
from undersong.text.clean import as_column
from undersong.trends.signals import feed_change, find_signals
from undersong.trends.window import local_days

BASELINE_DAYS = 7
DAYS_KEPT = 400
DATE = pd.ArrowDtype(pa.date32())
COLUMNS = ["date", "topic", "posts", "authors", "share", "signal", "feed_change"]


def measure_trends(
    parts: Iterable[pd.DataFrame], topics: Sequence[int], zone: str, born: Collection[int]
) -> pd.DataFrame:
    """A row for every topic on each day that has posts: a missing day is no data, not zero."""
    cells = _count_cells(parts, zone)
    day, days = pd.factorize(cells["day"], sort=True)
    totals = np.bincount(day, cells["posts"], len(days)).astype(np.int64)

    def grid(count: str) -> np.ndarray:
        table = np.zeros((len(days), len(topics) + 1), np.int64)  # the last column is for no topic
        table[day, pd.Index(topics).get_indexer(cells["topic"])] = cells[count]
        return table[:, :-1]

    counts, authors, voices = grid("posts"), grid("authors"), grid("voices")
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


def _count_cells(parts: Iterable[pd.DataFrame], zone: str) -> pd.DataFrame:
    """`posts`, `authors` and `voices` for each `day` and `topic`, from 21 bytes a post."""
    dated = (part.dropna(subset="time") for part in parts)
    posts = pd.concat((_voices(part, zone) for part in dated), ignore_index=True)
    is_first = ~posts.pop("voice").duplicated().to_numpy()
    cells = posts.assign(voices=is_first, authors=is_first & posts["authors"]).groupby(
        ["day", "topic"]
    )
    return cells.sum().assign(posts=cells.size()).reset_index()


def _voices(posts: pd.DataFrame, zone: str) -> pd.DataFrame:
    """A voice is a hash of who spoke, on what and when. Without an author, copies count once."""
    cells = pd.DataFrame(
        {
            "day": local_days(posts["time"], zone),
            "topic": posts["topic"].astype(np.int32),
            "authors": posts["author"].notna(),
        }
    )
    names = pa.chunked_array([as_column(posts["author"].fillna(posts["text"]))])
    return cells.assign(voice=pd.util.hash_pandas_object(cells, index=False) + hash_rows(names))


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
