"""Give each of a feed's rows its fate, the same in any order and however the feed is split."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from undersong.feeds.schema import POST_COLUMNS
from undersong.feeds.settling.deletions import has_deletions, trace_deletions
from undersong.feeds.settling.made_up_ids import name_rows
from undersong.tables.database import column, database, load
from undersong.tables.parts import Part

FATES = ("post", "quarantined", "duplicates", "deleted", "skipped")
POST, QUARANTINED, DUPLICATE, DELETED, SKIPPED = range(len(FATES))

_KEYS = "SELECT row, hash(id) AS id, hash(coalesce(identity, id)) AS post FROM part WHERE is_post"
_SUSPECTS = """
SELECT row FROM keys
WHERE id IN (SELECT id FROM keys GROUP BY id HAVING count() > 1)
    OR post IN (SELECT post FROM keys GROUP BY post HAVING count() > 1)
"""
_DETAILS = """
SELECT row, coalesce(identity, id) AS post, revision, strlen(text) AS size, time, label,
    id, hash(text) AS words, author
FROM part WHERE is_suspect
"""
# Of equal revisions the longest stays: the others are reposts that were cut short. Without a
# platform's word, an id alone proves nothing: ids get damaged, and restart in each file.
_DUPLICATES = """
WITH latest AS (
    FROM suspects QUALIFY revision IS NULL OR 1 = row_number() OVER (
        PARTITION BY post, revision IS NULL
        ORDER BY revision DESC, size DESC, time, id, words, author, label, row)
)
SELECT row FROM suspects EXCEPT
SELECT row FROM latest
QUALIFY 1 = row_number() OVER (PARTITION BY id, words, author ORDER BY time, label, row)
"""


@dataclass(frozen=True)
class Settled:
    """A part in which every row has an id."""

    part: Part
    fates: np.ndarray
    """For each row, a position in `FATES`."""

    def rows(self, fates: Sequence[int], columns: Sequence[str] | None = None) -> pa.Table:
        chosen, rows = np.isin(self.fates, fates), self.part.read(columns)
        return rows if chosen.all() else rows.filter(chosen)


def settle(parts: Sequence[Part]) -> list[Settled]:
    parts = name_rows(parts)
    own = [_own_fates(part.read(["problem", "skipped"])) for part in parts]
    fates, cuts = np.concatenate(own), np.cumsum([len(some) for some in own])[:-1]
    if has_deletions(parts):
        deleted, _ = trace_deletions(parts)
        fates[deleted[fates[deleted] != SKIPPED]] = DELETED

    def flagged(columns: list[str], name: str, flags: np.ndarray) -> Iterable[pa.Table]:
        for part, some in zip(parts, np.split(flags, cuts), strict=True):
            yield part.read(columns).append_column(name, [some])

    with database() as db:
        load(db, "keys", _KEYS, flagged(["id", "identity"], "is_post", fates == POST))
        suspects = np.zeros(len(fates), bool)
        suspects[column(db, _SUSPECTS)] = True
        if suspects.any():
            columns = [*POST_COLUMNS, "identity", "revision"]
            load(db, "suspects", _DETAILS, flagged(columns, "is_suspect", suspects))
            fates[column(db, _DUPLICATES)] = DUPLICATE
    return list(map(Settled, parts, np.split(fates, cuts)))


def account_for(settled: Iterable[Settled]) -> dict[str, int]:
    """How many rows were `read`, and had each fate."""
    fates = np.sum([np.bincount(part.fates, minlength=len(FATES)) for part in settled], axis=0)
    posts, *others = fates.tolist()
    return {"read": int(fates.sum())} | dict(zip(FATES[1:], others, strict=True)) | {"posts": posts}


def _own_fates(rows: pa.Table) -> np.ndarray:
    fates = np.full(len(rows), POST, np.uint8)
    fates[rows["problem"].is_valid().to_numpy()] = QUARANTINED
    fates[rows["skipped"].to_numpy()] = SKIPPED
    return fates
