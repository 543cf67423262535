"""Sort a feed's rows into posts, repeats and quarantine."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from undersong.contracts.checking import Check, check
from undersong.feeds.reading import POST_COLUMNS, are_deleted, drop_repeats


@dataclass(frozen=True)
class Screening:
    posts: pd.DataFrame
    quarantine: pd.DataFrame
    deleted: pd.DataFrame
    checks: list[Check]
    rows: dict[str, int]

    @property
    def reasons(self) -> dict[str, int]:
        return self.quarantine["reason"].value_counts().to_dict()


def screen(rows: pd.DataFrame, suite: Path) -> Screening:
    """A row that the reader or any row-level rule rejects is set aside with the first reason."""
    checks = check(rows, suite)
    reason = rows["problem"].reset_index(drop=True)
    for result in checks:
        reason = reason.fillna(
            pd.Series(f"breaks the rule: {result.rule}", result.failing_rows, "str")
        )
    deleted = are_deleted(rows).to_numpy()
    bad = reason.notna().to_numpy() & ~deleted
    posts = drop_repeats(rows[~bad & ~deleted])[POST_COLUMNS]
    quarantine = rows[bad].assign(reason=reason[bad].array)[
        ["file", "line", "reason", *POST_COLUMNS]
    ]
    accounting = {
        "read": len(rows),
        "quarantined": len(quarantine),
        "deleted": int(deleted.sum()),
        "duplicates": int((~bad & ~deleted).sum()) - len(posts),
        "posts": len(posts),
    }
    return Screening(
        posts, quarantine, rows.loc[deleted, ["id"]].drop_duplicates(), checks, accounting
    )
