"""What every reader returns, and the plumbing that line-based readers share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

import pyarrow as pa
from smart_open import open as open_compressed

from undersong.feeds.settings import FeedSettings

ROWS_PER_CHUNK = 20_000

Record = tuple[int | str | None, ...]
"""A line number, a problem or None, then one value per matched column."""


@dataclass(frozen=True)
class Rows:
    columns: Mapping[str, str]
    """The file's name for each role that it has."""
    table: pa.Table
    """`line`, `problem` (why the row cannot be used), and a column per role."""

    @classmethod
    def collect(cls, columns: Mapping[str, str], records: Iterable[Record]) -> "Rows":
        strings = dict.fromkeys(["problem", *columns], pa.large_string())
        schema = pa.schema({"line": pa.int64()} | strings)
        records = iter(records)
        batches = []
        while chunk := list(islice(records, ROWS_PER_CHUNK)):
            batches.append(pa.record_batch(list(zip(*chunk, strict=True)), schema=schema))
        return cls(columns, pa.Table.from_batches(batches, schema))


def bad_record(line: int, problem: str, content: str, columns: Mapping[str, str]) -> Record:
    """The whole line stands in for the text, so that the quarantine file shows it."""
    return (line, problem, *(content.strip() if role == "text" else None for role in columns))


def open_text(path: Path, settings: FeedSettings, newline: str | None = None) -> IO[str]:
    file: IO[str] = open_compressed(path, encoding=settings.encoding, newline=newline)
    return file
