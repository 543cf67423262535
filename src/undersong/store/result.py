"""A published result: the files of one folder under `published/`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

import pandas as pd
from pydantic import TypeAdapter

from undersong.core.errors import DamageError
from undersong.store.atomic import read_json, write_json
from undersong.store.state import State
from undersong.store.summary import Summary
from undersong.store.workspace import Workspace
from undersong.tables.parts import Part, parts_of
from undersong.topics.ledger import Ledger
from undersong.trends.stories.memory import StoryMemory

Content = TypeVar("Content")
MODEL_FILES = ("vocabulary.parquet", "word-embeddings.parquet", "text-embeddings.parquet")
"""Files that go with a model for as long as it is the champion."""
REPORTS = REPORT, QUOTELESS_REPORT = "report.html", "report-without-quotes.html"
STORY_MEMORY = "story-memory.json"
NEEDED_TO_ROLL_BACK = ("summary.json", "state.json", "ledger.json")


@dataclass(frozen=True)
class Result:
    folder: Path

    @classmethod
    def current(cls, workspace: Workspace) -> Self | None:
        return cls(workspace.published_result()) if workspace.current.exists() else None

    @cached_property
    def summary(self) -> Summary:
        return self._open("summary.json", lambda path: Summary.from_json(read_json(path)))

    @cached_property
    def state(self) -> State:
        return self._typed("state.json", State)

    @cached_property
    def ledger(self) -> Ledger:
        return self._typed("ledger.json", Ledger)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def last_with_posts(self) -> str:
        """Its own name, or that of the result it stands in for or adds a part of a day to."""
        return self.state.stands_in_for or self.state.last_whole or self.name

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def story_memory(self) -> Path:
        """The file, once it is known to be whole."""
        self._open(STORY_MEMORY, read_story_memory)
        return self.folder / STORY_MEMORY

    def table(self, name: str) -> pd.DataFrame:
        return self._open(f"{name}.parquet", pd.read_parquet)

    def listing(self) -> dict[str, list[dict[str, Any]]]:
        """Its `topics` and `themes` as plain values, without quotes."""
        topics = self.table("topics").drop(columns="examples")
        # Reading does not upgrade a workspace, and an older one has no themes.
        themes = self.table("themes") if "theme" in topics else topics[:0]
        return {
            name: table.assign(keywords=table["keywords"].map(list)).to_dict("records")
            for name, table in (("topics", topics), ("themes", themes))
        }

    def parts(self, name: str) -> list[Part]:
        return self._open(f"{name}.parquet", parts_of)

    def posts(self) -> list[Part]:
        """The assignments, with the links by which a deletion may reach each."""
        self.parts("assignments")
        return self._open(
            "links.parquet", lambda links: parts_of(self.folder / "assignments.parquet", links)
        )

    def files(self, *names: str) -> dict[str, Path]:
        return {name: self.folder / name for name in names}

    def _typed(self, name: str, kind: type[Content]) -> Content:
        return self._open(name, lambda path: TypeAdapter(kind).validate_json(path.read_bytes()))

    def _open(self, name: str, read: Callable[[Path], Content]) -> Content:
        try:
            return read(self.folder / name)
        except (FileNotFoundError, ValueError) as error:
            remedy = "" if name in NEEDED_TO_ROLL_BACK else ", or use `undersong rollback`"
            raise DamageError(
                f"{self.folder / name} is damaged or missing. Restore it from a backup{remedy}."
            ) from error


def read_story_memory(path: Path | None) -> StoryMemory:
    return StoryMemory.from_json(read_json(path)) if path else StoryMemory()


def write_typed(path: Path, value: Any) -> None:
    write_json(path, TypeAdapter(type(value)).dump_python(value, mode="json"))
