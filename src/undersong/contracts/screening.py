"""Give each of a feed's rows its fate: post, quarantined, duplicate, deleted or skipped."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from undersong.contracts.checking import Check, check_parts
from undersong.core.parts import Part, with_column
from undersong.feeds.schema import POST_COLUMNS, TEXT
from undersong.feeds.settling.fates import FATES, Outcome, reconcile

CONTRACT_COLUMNS = [*POST_COLUMNS, "line", "problem", "deleted", "file"]


@dataclass(frozen=True)
class Screened:
    """One part, whose `problem` also names the rule that a row breaks."""

    part: Part
    outcome: Outcome

    def sorted_rows(self) -> dict[str, pa.Table]:
        rows = self.outcome.named(self.part.read())
        return {fate: rows.filter(self.outcome.fates == code) for code, fate in enumerate(FATES)}


def screen(parts: Sequence[Part], suite: Path) -> tuple[list[Screened], list[Check]]:
    """A row that the reader or any row-level rule rejects is set aside with the first reason."""
    judged = [~part.read(["skipped"])[0].to_numpy() for part in parts]
    checks = check_parts(
        [part.then(partial(_as_judged, rows)) for part, rows in zip(parts, judged, strict=True)],
        CONTRACT_COLUMNS,
        suite,
    )
    marked, start = [], 0
    for part, rows in zip(parts, map(np.flatnonzero, judged), strict=True):
        for result in checks:
            failing = result.failing_rows - start
            if len(failing := failing[(failing >= 0) & (failing < len(rows))]):
                part = part.then(partial(_mark, f"breaks the rule: {result.rule}", rows[failing]))
        marked.append(part)
        start += len(rows)
    outcomes = reconcile([part.read for part in marked])
    return list(map(Screened, marked, outcomes)), checks


def _as_judged(judged: np.ndarray, rows: pa.Table) -> pa.Table:
    """Without what is no post by design. A missing id is no fault, as one will be made up."""
    rows = rows if judged.all() else rows.filter(judged)
    if "id" not in rows.column_names or not rows["id"].null_count:
        return rows
    stand_ins = pa.array(np.random.default_rng().integers(10**18, 2**63, len(rows))).cast(TEXT)
    return with_column(rows, "id", pc.coalesce(rows["id"], stand_ins))


def _mark(problem: str, positions: np.ndarray, rows: pa.Table) -> pa.Table:
    if "problem" not in rows.column_names:
        return rows
    marks = pc.if_else(np.isin(np.arange(len(rows)), positions), pa.scalar(problem, TEXT), None)
    return with_column(rows, "problem", pc.coalesce(rows["problem"], marks))
