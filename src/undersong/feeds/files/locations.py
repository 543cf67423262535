"""Where a file lies: on disk, at an address, or in a zip. Loads nothing heavy."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import Path as ZipPath
from zipfile import ZipFile

from undersong.feeds.files.remote import Remote


@dataclass(frozen=True)
class Zipped:
    archive: Path | Remote
    member: str
    version: str = ""
    """Changes when the member does, so that a stage need not read the whole zip to find out."""

    def __str__(self) -> str:
        return f"{self.archive}/{self.member}"

    @property
    def name(self) -> str:
        return PurePosixPath(self.member).name

    def with_name(self, name: str) -> "Zipped":
        return Zipped(self.archive, str(PurePosixPath(self.member).with_name(name)))

    def exists(self) -> bool:
        with self.archive.open("rb") as stored, ZipFile(stored) as archive:
            return ZipPath(archive, self.member).exists()

    @contextmanager
    def open(self, mode: str) -> Iterator[IO[bytes]]:
        with self.archive.open("rb") as stored, ZipFile(stored) as archive:
            if archive.getinfo(self.member).flag_bits & 1:
                raise OSError("it is encrypted.")
            with archive.open(self.member) as member:
                yield member


File = Path | Remote | Zipped
