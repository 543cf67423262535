"""Turn files, folders, globs and addresses into a list of files. Loads nothing heavy."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from zipfile import BadZipFile, ZipFile

from undersong.core.errors import InputError
from undersong.feeds.files.companions import without_companions
from undersong.feeds.files.locations import File, Zipped
from undersong.feeds.files.remote import Remote, is_address, list_remote

EXTENSIONS = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], "delimited"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json", ".js"], "json"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "workbook"),
    ".parquet": "parquet",
    ".txt": "lines",
}
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst", ".zstd")
WORKSPACE_MARKER = "undersong-workspace.json"
_HIDDEN = (".", "_", "~$")
_POSTS_OF_X_ARCHIVE = re.compile(r"(?!note-|twitter-circle-)(.*[-_])?tweets?(-part\d+)?\.js")

Input = str | os.PathLike[str]


@dataclass(frozen=True)
class Files:
    readable: list[File]
    skipped: list[File]
    """Files of other kinds that a folder, a glob or a zip holds."""


def extension(name: str) -> str:
    """Without that of a compression. A date at the end of a name is none."""
    path = PurePath(name.lower())
    suffix = PurePath(path.stem).suffix if path.suffix in COMPRESSIONS else path.suffix
    return suffix if re.search("[a-z]", suffix) else ""


def find_files(inputs: Input | Iterable[Input], any_name: bool = False) -> Files:
    """With `any_name`, for a run that states its format, no file is skipped for its extension."""
    found: dict[object, File] = {}
    readable: set[File] = set()
    for given in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        if isinstance(given, str):
            given = given.removeprefix("file://")
        shown = Remote(str(given)) if is_address(given) else given
        files = _remote(str(given)) if is_address(given) else _local(Path(given).expanduser())
        if files is None:
            raise InputError(f"There is no file or folder {shown}.")
        if str(shown).lower().endswith(".zip"):  # a zip that lies in a folder is often a backup
            files = [member for file in files for member in _unzipped(file)]
        outright = len(files) == 1 and files[0].name == PurePath(str(shown)).name
        wanted = files if outright else without_companions(files)
        chosen = [file for file in wanted if any_name or _has_a_format(file.name, outright)]
        if not chosen:
            raise InputError(
                f"Found no file to read at {shown}; the formats are {', '.join(EXTENSIONS)}. "
                "For another extension, use --format."
            )
        found |= {file.resolve() if isinstance(file, Path) else str(file): file for file in files}
        readable.update(chosen)
    if not found:
        raise InputError("Name at least one file, folder or glob to read.")
    every = sorted(found.values(), key=lambda file: PurePath(str(file)))
    return Files([f for f in every if f in readable], [f for f in every if f not in readable])


def anchor_input(given: str) -> str:
    """The same input from any working folder."""
    return given if is_address(given) else str(Path(given).expanduser().absolute())


def _has_a_format(name: str, outright: bool) -> bool:
    kind = extension(name)
    if kind == ".js" and not outright:
        return bool(_POSTS_OF_X_ARCHIVE.match(name.lower()))
    return kind in EXTENSIONS if kind else outright or name.lower().endswith(COMPRESSIONS)


def _local(path: Path) -> list[File] | None:
    if path.exists():
        return [file.absolute() for file in _walk(path)]
    matches = sorted(map(Path, glob.glob(str(path), recursive=True)))
    files = (file.absolute() for match in matches for file in _walk(match))
    # A glob may reach into a workspace; only a name given outright may.
    return [f for f in files if not any(map(_is_workspace, f.parents))] if matches else None


def _walk(path: Path, inside: bool = False) -> Iterator[Path]:
    """Leaves out hidden files, markers such as `_SUCCESS`, and Undersong's own results."""
    if path.is_file():
        yield path
    elif path.is_dir() and not _is_workspace(path) and not (inside and path.is_symlink()):
        for child in sorted(path.iterdir()):
            if not child.name.startswith(_HIDDEN):
                yield from _walk(child, inside=True)


def _is_workspace(folder: Path) -> bool:
    return (folder / WORKSPACE_MARKER).exists()


def _remote(address: str) -> list[File] | None:
    listing = list_remote(address)
    if [file.address for file in listing.values()] == [address]:
        return list(listing.values())
    return _visible(listing) if listing else None


def _unzipped(file: File) -> list[File]:
    if isinstance(file, Zipped) or extension(file.name) != ".zip":
        return [file]
    try:
        with file.open("rb") as stored, ZipFile(stored) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
    except (BadZipFile, OSError) as error:
        raise InputError(f"Cannot read {file}: it is cut off or damaged ({error}).") from None
    return _visible(
        {m.filename: Zipped(file, m.filename, f"{m.file_size} {m.CRC}") for m in members}
    )


def _visible(listing: Mapping[str, File]) -> list[File]:
    """What `_walk` would keep, of files that are listed by their relative paths."""
    paths = {PurePosixPath(name): file for name, file in listing.items()}
    workspaces = {path.parent for path in paths if path.name == WORKSPACE_MARKER}
    return [
        file
        for path, file in paths.items()
        if workspaces.isdisjoint(path.parents)
        and not any(part.startswith(_HIDDEN) for part in path.parts)
    ]
