"""Follow deletions to every row that they reach: the post, its copies, edits and reposts."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from undersong.feeds.schema import CLOSURE, LINK_COLUMNS, TEXT, TIME, WITHDRAWN
from undersong.tables.database import column, database, load
from undersong.tables.parts import Part

TOMBSTONES = pa.schema({"name": TEXT, "mark": TEXT, "until": TIME})
"""What is known of deleted posts, without their text.

Ids may restart in each file, so a post's id comes with a `mark`: its time, or else a hash of its
text. A name without a mark is unique in the world, and reaches the rows that link to it. An
account may come back, so its closure reaches only the posts `until` then.
"""
TRACED_COLUMNS = ["id", "text", "time", "problem", "deleted", *LINK_COLUMNS]
REPOST_PREFIX = r"^RT @\w+:\s*"
TEXT_NAME = f"'text:' || md5(left(regexp_replace(text, '{REPOST_PREFIX}', ''), 100))"
"""A typed repost has no id of its original, and may be cut short after about 120 characters."""
SHORTEST_NAMED_TEXT = 12
"""Shorter texts, such as "Thank you", are written by many: their reposts may be anyone's."""

_WITHDRAWALS = (WITHDRAWN, "[removed]")
_ROWS = rf"""
SELECT row, id, time, deleted AS is_notice, text IN {_WITHDRAWALS} AS is_withdrawn,
    CASE WHEN revision IS NOT NULL THEN coalesce(identity, id) END AS post,
    CASE WHEN revision = {CLOSURE} THEN time END AS until,
    regexp_matches(text, '{REPOST_PREFIX}') AS is_repost,
    CASE WHEN strlen(text) >= {SHORTEST_NAMED_TEXT} THEN {TEXT_NAME} END AS text_name,
    CASE WHEN time IS NOT NULL THEN epoch_us(time)::VARCHAR
        WHEN is_notice OR is_withdrawn THEN '' ELSE md5(text) END AS mark,
    deleted_with,
    -- A line that could not be split has its id somewhere in its text.
    CASE WHEN problem IS NOT NULL AND id LIKE 'auto-%'
        THEN list_transform(regexp_split_to_array(text, '[\s,;|"]+'), lambda cell: hash(cell))
    END AS cells
FROM part
"""
_LINKS = """
CREATE VIEW links AS
SELECT row, time, unnest(deleted_with) AS name FROM rows WHERE deleted_with IS NOT NULL
UNION ALL SELECT row, time, post FROM rows WHERE post IS NOT NULL
UNION ALL SELECT row, time, text_name FROM rows WHERE is_repost
"""
_NAMED = """
CREATE TABLE gone AS
WITH notices AS (SELECT id FROM rows WHERE is_notice AND until IS NULL)
SELECT row FROM rows WHERE is_notice OR id IN (FROM notices)
UNION SELECT row FROM links WHERE name IN (FROM notices)
UNION SELECT row FROM (SELECT row, unnest(cells) AS cell FROM rows WHERE cells IS NOT NULL)
    WHERE cell IN (SELECT hash(id) FROM notices)
UNION SELECT r.row FROM rows r SEMI JOIN (FROM rows WHERE is_withdrawn) w
    ON r.id = w.id AND r.time IS NOT DISTINCT FROM w.time
UNION SELECT row FROM rows r SEMI JOIN known k ON r.id = k.name AND r.mark = k.mark
"""
_TOMBSTONES = """
CREATE OR REPLACE TABLE tombstones AS
WITH deleted AS (FROM rows SEMI JOIN gone USING (row))
FROM known
UNION SELECT id, mark, NULL FROM deleted
UNION SELECT id, '', NULL FROM deleted WHERE time IS NULL  -- the same row, once it is erased
UNION SELECT unnest([id, post]), NULL, until FROM deleted WHERE post IS NOT NULL
UNION SELECT text_name, NULL, NULL FROM deleted WHERE text_name IS NOT NULL AND NOT is_repost
    -- A platform's repost has its original's text, and undoing it deletes nothing else.
    AND (post IS NULL OR text_name NOT IN (
        SELECT text_name FROM rows ANTI JOIN gone USING (row)
        WHERE post IS NOT NULL AND NOT is_repost AND text_name IS NOT NULL))
"""
_LINKED = """
INSERT INTO gone
SELECT row FROM links l SEMI JOIN (FROM tombstones WHERE mark IS NULL) t
    ON l.name = t.name AND coalesce(l.time <= t.until, true)
EXCEPT FROM gone
"""


def has_deletions(parts: Sequence[Part]) -> bool:
    chunks = (part.read(["deleted", "text"]) for part in parts)
    return any(pc.any(are_deletions(rows)).as_py() for rows in chunks)


def are_deletions(rows: pa.Table) -> pa.ChunkedArray:
    return pc.or_(rows["deleted"], pc.is_in(rows["text"], pa.array(_WITHDRAWALS, TEXT)))


def trace_deletions(
    parts: Sequence[Part], known: pa.Table | None = None
) -> tuple[np.ndarray, pa.Table]:
    """The positions of the deleted rows in all `parts`, and their tombstones with the `known`."""
    with database() as db:
        db.register("known", TOMBSTONES.empty_table() if known is None else known)
        load(db, "rows", _ROWS, (part.read(TRACED_COLUMNS) for part in parts))
        db.execute(_LINKS).execute(_NAMED)
        while db.execute(_TOMBSTONES).execute(_LINKED).fetchone() != (0,):
            pass
        tombstones = db.sql("FROM tombstones ORDER BY ALL").to_arrow_table().cast(TOMBSTONES)
        return column(db, "FROM gone ORDER BY row"), tombstones
