"""A published result, and the draft of the next one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

import pandas as pd

from undersong.core.errors import DamageError
from undersong.core.parts import Part, parts_of
from undersong.store.atomic import read_json
from undersong.store.workspace import Workspace
from undersong.topics import storage
from undersong.topics.labeller import Labeller
from undersong.topics.ledger import Ledger

Content = TypeVar("Content")
Summary = dict[str, Any]
MODEL_FILES = ("vocabulary.parquet", "word-embeddings.parquet", "text-embeddings.parquet")
"""Files that go with a model for as long as it is the champion."""
FEED_FILES = ("quarantine.parquet", "deleted.parquet")
NEEDED_TO_ROLL_BACK = ("summary.json", "ledger.json", "deleted.parquet")


@dataclass(frozen=True)
class Draft:
    labeller: Labeller
    ledger: Ledger
    posts: list[Part]
    """The assignments, under the ledger's ids."""
    reported: pd.DataFrame | None
    """Trends that readers have already seen."""
    summary: Summary
    files: dict[str, Path]
    history: list[dict[str, float]] = field(default_factory=list)

    def noting(self, **facts: Any) -> Self:
        return replace(self, summary=self.summary | facts)


@dataclass(frozen=True)
class Result:
    folder: Path

    @classmethod
    def current(cls, workspace: Workspace) -> Self | None:
        return cls(workspace.published_result()) if workspace.current.exists() else None

    @cached_property
    def summary(self) -> Summary:
        summary: Summary = self._open("summary.json", read_json)
        return summary

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.from_json(self._open("ledger.json", read_json))

    def labeller(self, device: str = "auto") -> Labeller:
        """With each topic under its own id, before analysts' merges."""
        labeller, _ = storage.load(self.folder / "model", device)
        return replace(labeller, topics=replace(labeller.topics, ids=self.ledger.rows))

    def table(self, name: str) -> pd.DataFrame:
        return self._open(f"{name}.parquet", pd.read_parquet)

    def assignments(self) -> list[Part]:
        return self._open("assignments.parquet", parts_of)

    def files(self, names: tuple[str, ...]) -> dict[str, Path]:
        return {name: self.folder / name for name in names}

    def as_draft(self) -> Draft:
        files = self.files(MODEL_FILES + FEED_FILES)
        trends = self.table("trends")  # the last day's signals follow mutes and merges
        reported = trends[trends["date"].astype("str") != self.summary["date"]]
        return Draft(
            self.labeller(), self.ledger, self.assignments(), reported, self.summary, files
        )

    def _open(self, name: str, read: Callable[[Path], Content]) -> Content:
        try:
            return read(self.folder / name)
        except (FileNotFoundError, ValueError) as error:
            remedy = "" if name in NEEDED_TO_ROLL_BACK else ", or use `undersong rollback`"
            raise DamageError(
                f"{self.folder / name} is damaged or missing. Restore it from a backup{remedy}."
            ) from error
