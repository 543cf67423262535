"""Turn files, folders and globs into a list of files, each with its reader. Loads nothing heavy."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from undersong.core.errors import InputError

READERS = {
    ".csv": "delimited",
    ".tsv": "delimited",
    ".jsonl": "json_lines",
    ".ndjson": "json_lines",
    ".json": "json_lines",
    ".parquet": "parquet",
    ".txt": "lines",
}
"""The module in this package whose `read(path, settings)` returns a file's `Rows`."""
COMPRESSIONS = (".gz", ".bz2")
WORKSPACE_MARKER = "undersong-workspace.json"

Input = str | os.PathLike[str]


@dataclass(frozen=True)
class Files:
    readable: list[Path]
    skipped: list[Path]
    """Files of other kinds that a folder or a glob holds."""


def reader_name(path: Path) -> str | None:
    name = Path(path.name.lower())
    return READERS.get(Path(name.stem).suffix if name.suffix in COMPRESSIONS else name.suffix)


def find_files(inputs: Input | Iterable[Input]) -> Files:
    found: dict[Path, Path] = {}
    for given in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        path = Path(given).expanduser()
        matches = (
            [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))
        )
        if not matches:
            raise InputError(f"There is no file or folder {given}.")
        files = [file for match in matches for file in _walk(match)]
        if not path.exists():  # a glob may reach into a workspace; only a name given outright may
            files = [file for file in files if not any(map(_is_workspace, file.absolute().parents))]
        if not any(map(reader_name, files)):
            raise InputError(
                f"Found no file to read at {given}; the formats are {', '.join(READERS)}."
            )
        found |= {file.resolve(): file.absolute() for file in files}
    if not found:
        raise InputError("Name at least one file, folder or glob to read.")
    paths = sorted(found.values())
    return Files([p for p in paths if reader_name(p)], [p for p in paths if not reader_name(p)])


def _walk(path: Path, inside: bool = False) -> Iterator[Path]:
    """Leaves out hidden files, markers such as `_SUCCESS`, and Undersong's own results."""
    if path.is_file():
        yield path
    elif path.is_dir() and not _is_workspace(path) and not (inside and path.is_symlink()):
        for child in sorted(path.iterdir()):
            if not child.name.startswith((".", "_", "~$")):
                yield from _walk(child, inside=True)


def _is_workspace(folder: Path) -> bool:
    return (folder / WORKSPACE_MARKER).exists()
