"""Follow deletions to every row that they reach: the post, its copies, edits and reposts."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from undersong.feeds.schema import CLOSURE, LINK_COLUMNS, NAMES, TEXT, TIME, WITHDRAWN
from undersong.tables.database import column, database, load
from undersong.tables.parts import Part, with_column

TOMBSTONES = pa.schema({"name": TEXT, "mark": TEXT, "until": TIME})
"""What is known of deleted posts, without their text.

Ids may restart in each file, so a post's id comes with a `mark`: its time, or else a hash of its
text. The mark `*` fits any row with the id, for a post that had not been seen when it was deleted.
A name without a mark, such as a platform's id, reaches the rows that link to it, `until` a time.
"""
TRACED_COLUMNS = ["id", "text", "time", "problem", "deleted", *LINK_COLUMNS]
REPOST_PREFIX = r"^(RT @\w+:\s*)+"
SHORTEST_NAMED_TEXT = 12
"""Shorter texts, such as "Thank you", are written by many: their reposts may be anyone's."""
# A typed repost has no id of its original, and may be cut short after about 120 characters.
TEXT_NAME = f"""CASE WHEN strlen(text) >= {SHORTEST_NAMED_TEXT}
    THEN 'text:' || md5(left(regexp_replace(text, '{REPOST_PREFIX}', ''), 100)) END"""

_WITHDRAWALS = (WITHDRAWN, "[removed]")
_ROWS = rf"""
SELECT row, id, time, deleted AS is_notice, text IN {_WITHDRAWALS} AS is_withdrawn,
    CASE WHEN revision IS NOT NULL THEN coalesce(identity, id) END AS post,
    CASE WHEN revision = {CLOSURE} THEN time END AS until,
    regexp_matches(text, '{REPOST_PREFIX}') AS is_repost,
    coalesce({TEXT_NAME},
        CASE WHEN deleted AND deleted_with[1] LIKE 'text:%' THEN deleted_with[1] END) AS text_name,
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
# Earlier results may be another feed's. So a notice reaches them by its id alone only if it has no
# text to go by, and no post of the input answers to that id.
_NAMED = """
CREATE TABLE gone AS
WITH notices AS (FROM rows WHERE is_notice AND until IS NULL),
unanswered AS (
    SELECT id FROM notices WHERE text_name IS NULL
    EXCEPT SELECT id FROM rows WHERE row < $inputs AND NOT is_notice)
SELECT row FROM rows WHERE is_notice OR id IN (FROM unanswered)
    OR (row < $inputs AND id IN (SELECT id FROM notices))
    OR ($is_one_feed AND id IN (SELECT name FROM known WHERE mark = '*'))
UNION SELECT row FROM rows SEMI JOIN notices USING (id, text_name)
UNION SELECT row FROM links WHERE name IN (SELECT id FROM notices)
UNION SELECT row FROM (SELECT row, unnest(cells) AS cell FROM rows WHERE cells IS NOT NULL)
    WHERE cell IN (SELECT hash(id) FROM notices)
UNION SELECT r.row FROM rows r SEMI JOIN (FROM rows WHERE is_withdrawn) w
    ON r.id = w.id AND r.time IS NOT DISTINCT FROM w.time
"""
_TOMBSTONES = """
CREATE OR REPLACE TABLE tombstones AS
WITH deleted AS (FROM rows SEMI JOIN gone USING (row))
FROM known
UNION SELECT id, mark, NULL FROM deleted
UNION SELECT id, '', NULL FROM deleted WHERE time IS NULL  -- the same row, once it is erased
UNION SELECT id, '*', NULL FROM (
    SELECT id FROM deleted WHERE is_notice AND text_name IS NULL AND until IS NULL
    EXCEPT SELECT id FROM deleted WHERE NOT is_notice
    EXCEPT SELECT name FROM known WHERE mark IS NOT NULL)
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
UNION SELECT row FROM rows r SEMI JOIN tombstones t ON r.id = t.name AND r.mark = t.mark
EXCEPT FROM gone
"""


def has_deletions(parts: Sequence[Part]) -> bool:
    chunks = (part.read(["deleted", "text"]) for part in parts)
    return any(pc.any(are_deletions(rows)).as_py() for rows in chunks)


def are_deletions(rows: pa.Table) -> pa.ChunkedArray:
    return pc.or_(rows["deleted"], pc.is_in(rows["text"], pa.array(_WITHDRAWALS, TEXT)))


def trace_deletions(
    parts: Sequence[Part],
    known: pa.Table | None = None,
    inputs: int = 2**62,
    is_one_feed: bool = False,
) -> tuple[np.ndarray, pa.Table]:
    """The positions of the deleted rows in all `parts`, and the tombstones that were not `known`.

    The first `inputs` rows are those of the input, and any others are of earlier results.
    `is_one_feed` says that the `known` are of this input's feed, so that an id alone is enough.
    """
    with database() as db:
        db.register("known", TOMBSTONES.empty_table() if known is None else known)
        load(db, "rows", _ROWS, (part.read(TRACED_COLUMNS) for part in parts))
        db.execute(_LINKS).execute(_NAMED, {"inputs": inputs, "is_one_feed": is_one_feed})
        while db.execute(_TOMBSTONES).execute(_LINKED).fetchone() != (0,):
            pass
        new = db.sql("FROM tombstones EXCEPT FROM known ORDER BY ALL").to_arrow_table()
        return column(db, "FROM gone ORDER BY row"), new.cast(TOMBSTONES)


def with_text_names(rows: pa.Table) -> pa.Table:
    """For rows that are about to lose their text: a notice keeps its hash among its links."""
    if not pc.any(pc.and_(rows["deleted"], pc.not_equal(rows["text"], ""))).as_py():
        return rows
    is_named = f"deleted AND name IS NOT NULL AND NOT regexp_matches(text, '{REPOST_PREFIX}')"
    links = f"CASE WHEN {is_named} THEN list_prepend(name, deleted_with) ELSE deleted_with END"
    with database() as db:
        query = f"SELECT row, {TEXT_NAME} AS name, {links} AS links FROM part"
        load(db, "named", query, [rows])
        found = db.sql("SELECT links FROM named ORDER BY row").to_arrow_table()[0]
    return with_column(rows, "deleted_with", found.cast(NAMES))
