"""Stage folders, named by everything that went into them."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, is_dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import undersong
from undersong.feeds.files.locations import Zipped
from undersong.feeds.files.remote import Remote
from undersong.store.atomic import new_folder, read_json, write_json

MANIFEST = "stage.json"
LIBRARIES = """
chardet duckdb gensim great-expectations icu4py numpy pandas py3langid pyarrow python-calamine
python-dateutil scikit-learn scipy sentence-transformers simplemma stopwordsiso torch transformers
"""

Notes = dict[str, Any]
"""What a stage has to say in the summary."""


@dataclass(frozen=True)
class Stage:
    name: str
    folder: Path
    notes: Notes
    seconds: float
    reused: bool

    def __truediv__(self, file: str) -> Path:
        return self.folder / file


Stages = dict[str, Stage]
"""The stages so far, by name."""


def reuse_or_build(
    stages: Path, name: str, inputs: Sequence[object], build: Callable[[Path], Notes]
) -> Stage:
    started = time.monotonic()
    folder = stages / f"{name}-{key_of(inputs)}"
    reused = _is_whole(folder)
    if not reused:
        with new_folder(folder) as aside:
            write_json(aside / MANIFEST, {"notes": build(aside), "sizes": _sizes(aside)})
    folder.touch()  # retention goes by when a stage was last used
    notes = read_json(folder / MANIFEST)["notes"]
    return Stage(name, folder, notes, round(time.monotonic() - started, 2), reused)


def reuse(name: str, folder: Path) -> Stage | None:
    """The stage in a known folder, if that is still whole."""
    if not _is_whole(folder):
        return None
    folder.touch()
    return Stage(name, folder, read_json(folder / MANIFEST)["notes"], 0, reused=True)


@runtime_checkable
class Named(Protocol):
    """A stage or a delivery: its folder's name stands for its content."""

    @property
    def folder(self) -> Path: ...


def key_of(inputs: Sequence[object]) -> str:
    """Other code or libraries may give another result, so they count as inputs."""
    key = json.dumps([code_digest(), inputs], default=_fingerprint, sort_keys=True)
    return hashlib.sha256(key.encode()).hexdigest()[:20]


def content_digest(path: Path) -> str:
    if path.is_dir():
        parts = [content_digest(file) for file in sorted(path.rglob("*")) if file.is_file()]
        return hashlib.sha256("".join(parts).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fingerprint(value: object) -> object:
    if isinstance(value, Named):
        return value.folder.name
    if isinstance(value, Path):
        return [value.name, content_digest(value)]  # not its place: a workspace may be moved
    if isinstance(value, Remote | Zipped):
        return [str(value), value.version]
    if is_dataclass(value) and not isinstance(value, type):
        return vars(value)
    raise TypeError(f"A stage cannot depend on a {type(value).__name__}.")


@cache
def code_digest() -> list[str]:
    package = Path(undersong.__file__).parent
    # In a checkout, flows/ and tasks/ are links, which a recursive glob does not enter.
    sources = sorted({*package.rglob("*.py"), *package.glob("tasks/*.py")})
    return [*map(content_digest, sources), *map(version, LIBRARIES.split())]


def _is_whole(folder: Path) -> bool:
    try:
        return bool(read_json(folder / MANIFEST)["sizes"] == _sizes(folder))
    except (OSError, ValueError):
        return False


def _sizes(folder: Path) -> dict[str, int]:
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != MANIFEST)
    return {str(file.relative_to(folder)): file.stat().st_size for file in files}
