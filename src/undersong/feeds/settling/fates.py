"""Settle what needs rows from several files: made-up ids, deletions, edits and repeats.

Rows are compared by 64-bit hashes, one part at a time, so memory is a few dozen bytes a row.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from undersong.core.parts import with_column
from undersong.feeds.schema import TEXT, TIME
from undersong.feeds.settling.hashing import hash_rows

FATES = ("post", "quarantined", "duplicates", "deleted", "skipped")
POST, QUARANTINED, DUPLICATE, DELETED, SKIPPED = range(len(FATES))
WITHDRAWN = ("[deleted]", "[removed]")
# pandas hashes bytes as it does strings, and they are faster to make.
_HASHED = pa.schema({"text": pa.large_binary(), "time": TIME, "author": pa.large_binary()})

PartReader = Callable[[list[str]], pa.Table]
"""Gives the named columns of some rows, always in the same order."""


@dataclass(frozen=True)
class Outcome:
    fates: np.ndarray
    """For each row of a part, a position in `FATES`."""
    contents: np.ndarray
    """For each row that has no id, a hash of its content..."""
    copies: np.ndarray
    """...and its number among the rows with that content."""

    def apply(self, rows: pa.Table) -> pa.Table:
        """All of the part's rows, with any of their columns, given their ids and a `fate`."""
        return self.named(rows).append_column("fate", pa.array(FATES, TEXT).take(self.fates))

    def named(self, rows: pa.Table) -> pa.Table:
        if "id" not in rows.column_names or not len(self.contents):
            return rows
        numbers = (pa.array(numbers).cast(TEXT) for numbers in (self.contents, self.copies))
        prefix, dash = pa.array(["auto", "-"], TEXT)
        ids = rows["id"].cast(TEXT).combine_chunks()
        made_up = pc.binary_join_element_wise(prefix, *numbers, dash)
        return with_column(rows, "id", pc.replace_with_mask(ids, ids.is_null(), made_up))


def reconcile(parts: Sequence[PartReader]) -> list[Outcome]:
    """The same for the same rows in any order, however they are split into parts."""
    if not parts:
        return []
    feed = _Feed(parts)
    ids = feed.hashes("id")
    identities = feed.hashes("identity")
    identities = np.where(identities, identities, ids) if identities.any() else ids
    feed.fates[_are_deleted(feed, ids, identities) & (feed.fates != SKIPPED)] = DELETED
    superseded = _shared(identities, feed.fates == POST)
    repeated = superseded.copy() if identities is ids else _shared(ids, feed.fates == POST)
    del ids, identities
    _keep_latest_revisions(feed, superseded)
    _keep_one_copy(feed, repeated & (feed.fates == POST))
    return feed.outcomes


class _Feed:
    """All parts as one run of rows, of which only the fates and the made-up ids are held."""

    def __init__(self, parts: Sequence[PartReader]) -> None:
        self.parts = parts
        fates, unnamed = zip(*map(_first_look, parts), strict=True)
        self.fates = np.concatenate(fates)
        self.spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *map(len, fates)]))]
        nothing = np.zeros(0, np.uint64)
        self.outcomes = [Outcome(self.fates[span], nothing, nothing) for span in self.spans]
        if any(counts := [mask.sum() for mask in unnamed]):
            numbers = _make_up_ids(self, np.concatenate(unnamed))
            contents, copies = (np.split(array, np.cumsum(counts)[:-1]) for array in numbers)
            self.outcomes = list(map(Outcome, (o.fates for o in self.outcomes), contents, copies))

    def gather(
        self,
        columns: list[str],
        measure: Callable[[pa.Table], np.ndarray],
        chosen: np.ndarray | None = None,
    ) -> np.ndarray:
        """One number or flag for each chosen row. Parts with no such row are not read."""
        values = np.zeros(0, np.uint64)
        total, done = len(self.fates) if chosen is None else np.count_nonzero(chosen), 0
        for rows in self._tables(columns, chosen):
            measured = measure(rows)
            if not done:
                values = np.empty(total, measured.dtype)
            values[done : done + len(rows)] = measured
            done += len(rows)
        return values

    def hashes(self, column: str) -> np.ndarray:
        return self.gather([column], _hash)

    def _tables(self, columns: list[str], chosen: np.ndarray | None) -> Iterator[pa.Table]:
        for part, outcome, span in zip(self.parts, self.outcomes, self.spans, strict=True):
            if chosen is None:
                yield outcome.named(part(columns).select(columns))
            elif chosen[span].any():
                yield outcome.named(part(columns).select(columns)).filter(chosen[span])


def _first_look(part: PartReader) -> tuple[np.ndarray, np.ndarray]:
    """The fate that each row has on its own, and which rows have no id."""
    rows = part(["id", "problem", "deleted", "skipped"])
    fates = np.full(len(rows), POST, np.uint8)
    fates[rows["problem"].is_valid().to_numpy()] = QUARANTINED
    fates[rows["deleted"].to_numpy()] = DELETED
    fates[rows["skipped"].to_numpy()] = SKIPPED
    return fates, rows["id"].is_null().to_numpy()


def _make_up_ids(feed: _Feed, unnamed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From a post's content, so that they hold in any row order.

    Copies are numbered. With a time they are numbered within each file, so that overlapping
    deliveries give the same post the same id.
    """

    def content(rows: pa.Table) -> np.ndarray:
        # These values are published, so they must stay the ones that pandas gives.
        frame = rows.cast(_HASHED).to_pandas(categories=["author"], deduplicate_objects=False)
        return pd.util.hash_pandas_object(frame, index=False, categorize=False).to_numpy()

    def scope(rows: pa.Table) -> np.ndarray:
        return hash_rows(pc.if_else(rows["time"].is_valid(), rows["file"], None))

    contents = feed.gather(_HASHED.names, content, unnamed)
    groups = feed.gather(["time", "file"], scope, unnamed)
    groups += contents
    copies = np.zeros(len(contents), np.uint32)
    if (alike := _shared(groups)).any():
        groups = groups[alike]
        chosen = unnamed.copy()
        chosen[unnamed] = alike
        order = np.lexsort((feed.gather(["label"], _by_label, chosen), feed.fates[chosen], groups))
        groups.sort()
        places = np.arange(len(order), dtype=np.uint32)
        numbers = np.empty_like(places)
        numbers[order] = places - np.maximum.accumulate(places * _starts_a_run(groups))
        copies[alike] = numbers
    return contents, copies


def _are_deleted(feed: _Feed, ids: np.ndarray, identities: np.ndarray) -> np.ndarray:
    """The notices of deletion and the posts that they name, with their revisions and reposts."""
    deleted = feed.fates == DELETED
    withdrawn = feed.gather(["text"], _is_withdrawn)
    if withdrawn.any():
        # An export that blanks a post keeps its time; ids alone may restart in each file.
        suspects = _among(ids, ids[withdrawn])
        keys = feed.gather(["id", "time"], _hash, suspects)
        deleted[suspects] |= _among(keys, keys[withdrawn[suspects]])
    if (notices := feed.fates == DELETED).any():

        def hit(names: np.ndarray) -> np.ndarray:
            def any_of(rows: pa.Table) -> np.ndarray:
                lists, found = rows["deleted_with"], np.zeros(len(rows), bool)
                if len(flat := pc.list_flatten(lists)):
                    owners = pc.list_parent_indices(lists).to_numpy()
                    found[owners[_among(hash_rows(flat), names)]] = True
                return found

            return feed.gather(["deleted_with"], any_of)

        gone = _among(identities, identities[_among(ids, ids[notices]) | hit(ids[notices])])
        deleted |= gone | hit(ids[gone])
    return deleted


def _is_withdrawn(rows: pa.Table) -> np.ndarray:
    withdrawn = pc.equal(pc.binary_length(rows["text"]), len(WITHDRAWN[0])).to_numpy().copy()
    withdrawn[withdrawn] = pc.is_in(rows["text"].filter(withdrawn), pa.array(WITHDRAWN)).to_numpy()
    return withdrawn


def _keep_latest_revisions(feed: _Feed, suspects: np.ndarray) -> None:
    """Of equal revisions the longest stays: the others are reposts that were cut short."""

    def identity(rows: pa.Table) -> np.ndarray:
        return hash_rows(pc.coalesce(rows["identity"], rows["id"]))

    suspects[suspects] = feed.gather(
        ["revision"], lambda rows: rows["revision"].is_valid().to_numpy(), suspects
    )
    _keep_first(
        feed,
        suspects,
        (["id", "identity"], identity),
        (["revision"], lambda rows: -rows["revision"].to_numpy()),
        (["text"], lambda rows: -pc.binary_length(rows["text"]).to_numpy()),
        (["time"], _by_time),
        (["id", "text", "author", "label"], _hash),
    )


def _keep_one_copy(feed: _Feed, suspects: np.ndarray) -> None:
    """An id alone proves nothing here: ids get damaged, and restart in each file."""
    _keep_first(
        feed,
        suspects,
        (["id", "text", "author"], _hash),
        (["time"], _by_time),
        (["label"], _by_label),
    )


Measure = tuple[list[str], Callable[[pa.Table], np.ndarray]]


def _keep_first(feed: _Feed, suspects: np.ndarray, group: Measure, *ranks: Measure) -> None:
    """In each group, all rows are duplicates but the one that is lowest by each rank in turn."""
    if not suspects.any():
        return
    keys = feed.gather(*group, suspects)
    order = np.argsort(keys, kind="stable")
    keys.sort()
    starts = _starts_a_run(keys)
    del keys
    runs = np.cumsum(starts, dtype=np.uint32) - np.uint32(1)
    leading = np.ones(len(order), bool)
    for rank in ranks:
        values = feed.gather(*rank, suspects)[order]
        values[~leading] = np.iinfo(values.dtype).max
        leading &= values == np.minimum.reduceat(values, np.flatnonzero(starts))[runs]
    fates = np.full(len(order), DUPLICATE, np.uint8)
    fates[order[leading][_starts_a_run(runs[leading])]] = POST
    feed.fates[suspects] = fates


def _hash(rows: pa.Table) -> np.ndarray:
    return hash_rows(*rows.columns)


def _by_time(rows: pa.Table) -> np.ndarray:
    return rows["time"].cast(pa.int64()).fill_null(np.iinfo(np.int64).max).to_numpy()


def _by_label(rows: pa.Table) -> np.ndarray:
    """Any fixed order will do, with no label last."""
    return ~hash_rows(rows["label"])


def _shared(keys: np.ndarray, chosen: np.ndarray | None = None) -> np.ndarray:
    """Which of the chosen rows have the key of another chosen row."""
    ordered = keys.copy() if chosen is None else keys[chosen]
    ordered.sort()
    repeated = ordered[~_starts_a_run(ordered)]
    del ordered
    shared = _among(keys, repeated)
    return shared if chosen is None else shared & chosen


def _among(keys: np.ndarray, wanted: np.ndarray, step: int = 1_000_000) -> np.ndarray:
    """As `np.isin`, in a fraction of its memory. It sorts `wanted` in place."""
    found = np.zeros(len(keys), bool)
    wanted.sort()
    for start in range(0, len(keys) if len(wanted) else 0, step):
        some = keys[start : start + step]
        found[start : start + step] = wanted.take(wanted.searchsorted(some), mode="clip") == some
    return found


def _starts_a_run(ordered: np.ndarray) -> np.ndarray:
    starts = np.ones(len(ordered), bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts
