"""Count labelled posts by day and topic. Every published figure is a sum of these counts."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import pyarrow as pa

from undersong.tables.database import database, load
from undersong.trends.window import local_days

# A voice is one author on one topic on one day. Without an author, copies of a text count once.
_VOICES = """
SELECT day, topic, status, author IS NOT NULL AS is_signed, hash(coalesce(author, text)) AS voice
FROM part
"""
_COUNTS = """
SELECT day, topic, status, sum(posts)::BIGINT AS posts, count() FILTER (is_signed) AS authors,
    count() AS voices
FROM (SELECT *, count() AS posts FROM voices GROUP BY ALL) GROUP BY ALL ORDER BY ALL
"""


def count_posts(parts: Iterable[pa.Table], zone: str) -> pd.DataFrame:
    """`posts`, `authors` and `voices` for each `day`, `topic` and `status`. A day may be null."""
    dated = (
        rows.append_column("day", pa.array(local_days(rows["time"].to_pandas(), zone)))
        for rows in parts
    )
    with database() as db:
        load(db, "voices", _VOICES, dated)
        return db.sql(_COUNTS).to_arrow_table().to_pandas()


def posts_by(counts: pd.DataFrame, column: str) -> dict[Any, int]:
    """Largest first."""
    return counts.groupby(column)["posts"].sum().sort_values(ascending=False).to_dict()
