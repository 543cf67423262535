"""Read files once, for a command that has no workspace and goes over their rows several times."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Any

from undersong.feeds.files.locations import File
from undersong.feeds.reading import read_files
from undersong.settings.feed import FeedSettings
from undersong.tables.parts import Part, parts_of, regroup, write_parts


@contextmanager
def spool(
    files: Sequence[File], settings: FeedSettings, partition: int
) -> Iterator[tuple[list[Part], list[dict[str, Any]]]]:
    """The parts and each file's notes. The scratch file has no name, so no crash leaves it."""
    notes: list[dict[str, Any]] = []
    with TemporaryFile() as scratch:
        write_parts(scratch, regroup(read_files(files, settings, notes), partition))
        yield parts_of(scratch), notes
