"""CSV and TSV."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path

from undersong.feeds.columns import match_columns, require_columns
from undersong.feeds.rows import Record, Rows, bad_record, open_text
from undersong.feeds.settings import FeedSettings

DELIMITERS = ",\t;|"
LINES_SEARCHED_FOR_HEADER = 30
MAX_HEADER_LENGTH = 100_000


def read(path: Path, settings: FeedSettings) -> Rows:
    with open_text(path, settings, newline="") as file:
        head = list(islice(file, LINES_SEARCHED_FOR_HEADER))
        if not "".join(head).strip():
            return Rows.collect({"text": "text"}, [])
        lines_before, delimiter, names = _find_header(head, settings)
        columns = require_columns(names, settings)
        lines = chain(head[lines_before + 1 :], file)
        return Rows.collect(columns, _records(lines, lines_before + 2, delimiter, names, columns))


def _find_header(head: list[str], settings: FeedSettings) -> tuple[int, str, list[str]]:
    """The first line that names the most roles. Exports often put a title above it."""

    def merit(candidate: tuple[int, str, list[str]]) -> tuple[int, int, int]:
        position, _, names = candidate
        roles = match_columns(names, settings)
        return len(roles) if "text" in roles else 0, -position, len(names)

    candidates = [
        (
            position,
            delimiter,
            next(
                csv.reader([line[:MAX_HEADER_LENGTH]], delimiter=delimiter, skipinitialspace=True)
            ),
        )
        for position, line in enumerate(head)
        for delimiter in DELIMITERS
        if line.strip()
    ]
    return max(candidates, key=merit)


def _records(
    lines: Iterator[str], number: int, delimiter: str, names: list[str], columns: dict[str, str]
) -> Iterator[Record]:
    """A stray quote spoils only its own line: the lines that it swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, ""):
            taken.append(line)
            yield line

    width = len(names)
    pick = itemgetter(width, width + 1, *(names.index(name) for name in columns.values()))
    reader = csv.reader(feed(), delimiter=delimiter, strict=True)
    while True:
        taken.clear()
        fields: list[str | int | None]
        try:
            fields = list(next(reader))
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader = csv.reader(feed(), delimiter=delimiter, strict=True)
            fields = list(taken[0].rstrip("\r\n").split(delimiter))
        if width == 1 and len(fields) > 1:  # a lone column is seldom quoted
            fields = ["".join(taken).strip()]
        if any(fields) and fields != names:
            if len(fields) >= width and not any(fields[width:]):
                yield pick([*fields[:width], number, None])
            elif (content := "".join(taken)).strip():
                yield bad_record(number, "wrong number of fields", content, columns)
        number += len(taken)
