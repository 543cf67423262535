"""Read files once, for a command that has no workspace and goes over their rows several times."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from tempfile import TemporaryFile
from typing import Any

from undersong.core.progress import track
from undersong.feeds.locations import File
from undersong.feeds.reading import read_chunks, require_deletions, require_rows
from undersong.feeds.schema import ROW_SCHEMA
from undersong.feeds.settings import FeedSettings
from undersong.partitions import Part, parts_of, regroup, write_parts


@contextmanager
def spool(
    files: Sequence[File], settings: FeedSettings, partition: int
) -> Iterator[tuple[list[Part], list[dict[str, Any]]]]:
    """The parts and each file's notes. The scratch file has no name, so no crash leaves it."""
    notes: list[dict[str, Any]] = [{} for _ in files]
    chunks = map(read_chunks, track(files, "reading"), [settings] * len(files), notes)
    with TemporaryFile() as scratch:
        write_parts(scratch, regroup(chain.from_iterable(chunks), partition), ROW_SCHEMA)
        require_rows(notes)
        require_deletions(notes, settings)
        yield parts_of(scratch), notes
