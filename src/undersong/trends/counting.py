"""Count labelled posts by day and topic. Every published figure is a sum of these counts."""

from collections.abc import Iterable
from datetime import date, datetime, time
from typing import Any

import pandas as pd
import pyarrow as pa

from undersong.tables.database import database, load
from undersong.trends.window import local_days, local_times

# A voice is one author on one topic on one day. Without an author, copies of a text count once.
# Near copies, by however many accounts, have no voice.
_VOICES = """
SELECT day, topic, status, author IS NOT NULL AS is_signed, hash(coalesce(author, text)) AS voice,
    is_copy
FROM part
"""
_COUNTS = """
SELECT day, topic, status, sum(posts)::BIGINT AS posts, count() FILTER (is_signed) AS authors,
    count() FILTER (is_heard) AS voices
FROM (
    SELECT * EXCLUDE is_copy, count() AS posts, NOT bool_and(is_copy) AS is_heard
    FROM voices GROUP BY ALL
) GROUP BY ALL ORDER BY ALL
"""


def count_posts(parts: Iterable[pa.Table], zone: str) -> pd.DataFrame:
    """`posts`, `authors` and `voices` for each `day`, `topic` and `status`. A day may be null."""
    with database() as db:
        load(db, "voices", _VOICES, (_countable(rows, zone) for rows in parts))
        return db.sql(_COUNTS).to_arrow_table().to_pandas()


def count_same_hours(parts: Iterable[pa.Table], zone: str, until: time) -> pd.DataFrame:
    """As `count_posts`, with every day cut at a local time."""

    def cut(rows: pa.Table) -> pa.Table:
        local = local_times(rows["time"].to_pandas(), zone)
        reach = datetime.combine(date.min, until) - datetime.min
        return rows.filter(pa.array(local - local.dt.normalize() <= reach))

    return count_posts(map(cut, parts), zone)


def posts_by(counts: pd.DataFrame, column: str) -> dict[Any, int]:
    """Largest first."""
    return counts.groupby(column)["posts"].sum().sort_values(ascending=False).to_dict()


def _countable(rows: pa.Table, zone: str) -> pa.Table:
    if "is_copy" not in rows.column_names:  # nobody has looked for any
        rows = rows.append_column("is_copy", pa.repeat(False, len(rows)))
    return rows.append_column("day", pa.array(local_days(rows["time"].to_pandas(), zone)))
