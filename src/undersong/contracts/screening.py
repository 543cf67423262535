"""Check a feed's rows against the contract for posts."""

from collections.abc import Sequence
from functools import partial
from operator import methodcaller
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from undersong.contracts.checking import Check, check_parts
from undersong.feeds.schema import POST_COLUMNS, TEXT
from undersong.feeds.settling.deletions import are_deletions
from undersong.tables.parts import Part

CONTRACT_COLUMNS = [*POST_COLUMNS, "line", "problem", "deleted", "file"]


def screen(parts: Sequence[Part], suite: Path) -> tuple[list[Part], list[Check]]:
    """The same parts, whose `problem` also names the first rule that a row breaks."""
    judged = [_are_judged(part.read(["skipped", "deleted", "text"])) for part in parts]
    checks = check_parts(
        [
            part.deriving("id", ["id"], _with_stand_ins).then(methodcaller("filter", rows))
            for part, rows in zip(parts, judged, strict=True)
        ],
        CONTRACT_COLUMNS,
        suite,
    )
    marked, start = [], 0
    for part, rows in zip(parts, map(np.flatnonzero, judged), strict=True):
        for result in checks:
            failing = result.failing_rows - start
            if len(failing := failing[(failing >= 0) & (failing < len(rows))]):
                mark = partial(_mark, f"breaks the rule: {result.rule}", rows[failing])
                part = part.deriving("problem", ["problem"], mark)
        marked.append(part)
        start += len(rows)
    return marked, checks


def _are_judged(rows: pa.Table) -> np.ndarray:
    """Not what is no post by design, or is a post no more."""
    return ~pc.or_(rows["skipped"], are_deletions(rows)).to_numpy()


def _with_stand_ins(rows: pa.Table) -> pa.ChunkedArray:
    """A missing id is no fault, as one will be made up."""
    if not rows["id"].null_count:
        return rows["id"]
    stand_ins = np.random.default_rng().integers(10**18, 2**63, len(rows))
    return pc.coalesce(rows["id"], pa.array(stand_ins).cast(TEXT))


def _mark(problem: str, positions: np.ndarray, rows: pa.Table) -> pa.ChunkedArray:
    marks = pc.if_else(np.isin(np.arange(len(rows)), positions), pa.scalar(problem, TEXT), None)
    return pc.coalesce(rows["problem"], marks)
