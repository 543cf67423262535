"""Ids for rows that have none: `auto-<hash of the content>-<number among its copies>`.

They are published, so they must never change, and they hold in any row order.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from undersong.feeds.schema import TEXT, TIME
from undersong.tables.database import database, load
from undersong.tables.parts import Part, with_column

# pandas hashes bytes as it does strings, and they are faster to make.
_HASHED = pa.schema({"text": pa.large_binary(), "time": TIME, "author": pa.large_binary()})
# Dated copies are numbered within each file, so that overlapping deliveries agree.
_UNNAMED = """
SELECT row, content, CASE WHEN time IS NOT NULL THEN hash(file) END AS scope, label,
    CASE WHEN skipped THEN 3 WHEN deleted THEN 2 ELSE (problem IS NOT NULL)::INT END AS unusable
FROM part WHERE content IS NOT NULL
"""
_COPIES = """
SELECT row, row_number() OVER (PARTITION BY content, scope ORDER BY unusable, rank DESC, row) - 1
FROM unnamed SEMI JOIN (SELECT content FROM unnamed GROUP BY ALL HAVING count() > 1) USING (content)
LEFT JOIN ranks USING (label) ORDER BY row
"""


def with_contents(rows: pa.Table) -> pa.Table:
    if not rows["id"].null_count:
        return rows
    frame = rows.select(_HASHED.names).cast(_HASHED)
    frame = frame.to_pandas(categories=["author"], deduplicate_objects=False)
    hashes = pd.util.hash_pandas_object(frame, index=False, categorize=False).to_numpy()
    return with_column(rows, "content", pc.if_else(rows["id"].is_null(), hashes, None))


def name_rows(parts: Sequence[Part]) -> list[Part]:
    """The same parts, in which every row has an id."""
    contents = [(len(some), some.null_count) for some in (p.read(["content"])[0] for p in parts)]
    if all(rows == named for rows, named in contents):
        return list(parts)
    columns = ["content", "time", "file", "label", "skipped", "deleted", "problem"]
    with database() as db:
        load(db, "unnamed", _UNNAMED, (part.read(columns) for part in parts))
        labels = [label for (label,) in db.sql("SELECT DISTINCT label FROM unnamed").fetchall()]
        ranks = pa.array(map(_rank, labels), pa.uint64())
        db.register("ranks", pa.table({"label": pa.array(labels, TEXT), "rank": ranks}))
        rows, numbers = map(np.asarray, db.sql(_COPIES).to_arrow_table().columns)
    starts = np.cumsum([0, *(count for count, _ in contents)])
    cuts = rows.searchsorted(starts)
    return [
        part.deriving("id", ["id", "content"], partial(_ids, rows[a:b] - start, numbers[a:b]))
        for part, start, a, b in zip(parts, starts, cuts, cuts[1:], strict=False)
    ]


def _ids(copies: np.ndarray, their_numbers: np.ndarray, rows: pa.Table) -> pa.ChunkedArray:
    numbers = np.zeros(len(rows), np.int64)
    numbers[copies] = their_numbers
    prefix, dash = pa.array(["auto", "-"], TEXT)
    pieces = rows["content"].cast(TEXT), pa.array(numbers).cast(TEXT)
    return pc.coalesce(rows["id"], pc.binary_join_element_wise(prefix, *pieces, dash))


def _rank(label: str | None) -> int:
    """The order of copies that differ only in their labels: SplitMix64 over 8 bytes at a time."""

    def mix(word: int) -> int:
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            word %= 2**64
            word = (word ^ word >> shift) * factor
        return word

    data = (label or "").encode()
    words = ((at, int.from_bytes(data[at : at + 8], "little")) for at in range(0, len(data), 8))
    return mix(len(data) + sum(mix(word + (at + 1) * 0x9E3779B97F4A7C15) for at, word in words))
