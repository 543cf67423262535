"""Count the published posts of each story: in all, on its last day, and by the hour."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa

from undersong.tables.database import database, load
from undersong.trends.table import DATE
from undersong.trends.window import local_times

COUNTED_COLUMNS = ["story", "topic", "time", "author", "is_copy"]
_MEMBERS = """
SELECT story, topic, is_copy, day::DATE AS day, hour,
    CASE WHEN author IS NOT NULL THEN hash(author) END AS account
FROM part
"""
_FIGURES = """
WITH commonest AS (
    SELECT story, first(topic ORDER BY posts DESC, topic) AS topic
    FROM (SELECT story, topic, count() AS posts FROM members WHERE topic >= 0 GROUP BY ALL)
    GROUP BY story
), totals AS (
    SELECT story, count() AS posts, nullif(count(DISTINCT account), 0) AS authors,
        avg(is_copy::INT) AS copies, max(day) AS last_day,
        count() FILTER (is_last) AS last_day_posts,
        nullif(count(DISTINCT account) FILTER (is_last), 0) AS last_day_authors
    FROM (SELECT *, day = max(day) OVER (PARTITION BY story) AS is_last FROM members)
    GROUP BY story
)
FROM totals LEFT JOIN commonest USING (story)
"""
_COURSE = "SELECT story, hour, count() AS posts FROM members GROUP BY ALL ORDER BY ALL"
_TYPES = dict.fromkeys(["authors", "last_day_authors", "topic"], "Int64") | {"last_day": DATE}


def count_stories(parts: Iterable[pa.Table], zone: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each story that has posts, and its `posts` in each `hour` in which it has any."""
    with database() as db:
        load(db, "members", _MEMBERS, (_members(rows, zone) for rows in parts))
        figures, course = (db.sql(sql).to_arrow_table().to_pandas() for sql in (_FIGURES, _COURSE))
    return figures.astype(_TYPES), course.assign(hour=course["hour"].dt.tz_localize("UTC"))


def _members(rows: pa.Table, zone: str) -> pa.Table:
    rows = rows.filter(rows["story"].is_valid())
    times = rows["time"].to_pandas()
    local = local_times(times, zone)
    # Hours are those of the local clock, which may be some minutes off those of UTC.
    hour = times.dt.tz_localize(None) - (local - local.dt.floor("h"))
    return rows.append_column("day", pa.array(local)).append_column("hour", pa.array(hour))
