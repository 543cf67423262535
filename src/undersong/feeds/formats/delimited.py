"""CSV and TSV. Arrow reads the blocks that are well formed, and Python's `csv` the others."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from undersong.core.errors import InputError
from undersong.feeds.files.decoding import as_text, count_breaks, read_utf8, whole_lines
from undersong.feeds.files.locations import File
from undersong.feeds.formats.header import Cells, Header, rows_to_search
from undersong.feeds.formats.records import as_table
from undersong.feeds.limits import POST_CHARACTERS, require_short_line, require_short_record
from undersong.feeds.schema import TEXT
from undersong.feeds.strings import byte_values
from undersong.settings.feed import FeedSettings

SEPARATORS = ",\t;|"
BLOCKS_AT_ONCE = 6  # Arrow is twice as fast on so much
HEADER_BYTES = 100_000
REREADS_PER_LINE, FREE_REREADS = 20, 1_000_000
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+")


def read(file: File, settings: FeedSettings, notes: dict[str, Any]) -> Iterator[pa.Table]:
    blocks = whole_lines(read_utf8(file, settings.encoding, notes, BLOCKS_AT_ONCE))
    start = require_short_line(next(blocks, b""), 1)
    if (start.isspace() or not start) and all(map(bytes.isspace, blocks)):
        return
    separator, header = find_header(start, settings)
    header.require_text(settings)
    notes |= {"columns": header.columns, "separator": separator, "header_row": header.row}
    above = _first_lines(start, header.row and header.row + count_breaks(" ".join(header.names)))
    spaced = bool(above) and as_text(above[-1]).count(f"{separator} ") >= header.width - 1 > 0
    body = chain([start[sum(map(len, above)) :]], blocks)
    yield from _Body(header, separator, spaced, body, len(above) + 1).tables()


def find_header(start: bytes, settings: FeedSettings) -> tuple[str, Header]:
    """With the separator under which it names the most roles."""
    lines = [as_text(line[:HEADER_BYTES]) for line in _first_lines(start, rows_to_search(settings))]

    def under(separator: str) -> tuple[str, Header]:
        rows = [_first_row(lines[first:], separator) for first in range(len(lines))]
        return separator, Header.find(rows, settings)

    return max(map(under, settings.separator or SEPARATORS), key=lambda found: found[1].merit)


def _first_lines(content: bytes, count: int) -> list[bytes]:
    return [line[0] for line in islice(_LINE.finditer(content), count)]


def _first_row(lines: list[str], separator: str) -> Cells:
    with suppress(csv.Error):
        return next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    return []


class _Body:
    """The rows below a header. A stray quote spoils only its own line."""

    def __init__(
        self, header: Header, separator: str, spaced: bool, blocks: Iterator[bytes], line: int
    ) -> None:
        self.header, self.separator, self.blocks, self.line = header, separator, blocks, line
        self.dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": spaced}
        self.arrow_can_read = separator.isascii() and not spaced
        self.names = ["line", "problem", *header.columns]
        self.rereads = 0
        csv.field_size_limit(max(csv.field_size_limit(), 2 * POST_CHARACTERS))

    def tables(self) -> Iterator[pa.Table]:
        rest = b""
        while block := rest or next(filter(None, self.blocks), b""):
            require_short_line(block, self.line)
            end = self._well_formed_end(block) if self.arrow_can_read else 0
            if end and (table := self._all_at_once(block[:end])) is not None:
                rest = block[end:]
                yield table
            else:
                lines = deque(block.splitlines(keepends=True))
                if records := list(self._one_by_one(lines)):
                    yield as_table(self.names, records)
                rest = b"".join(lines)

    def _well_formed_end(self, block: bytes) -> int:
        """Where the block's whole rows end, or 0 if a quote stands inside a cell.

        Arrow would drop such a quote, or let it swallow the rows after it.
        """
        values = np.frombuffer(block, np.uint8)
        quotes = np.flatnonzero(values == ord('"'))
        is_border = np.zeros(256, bool)
        is_border[list(f'{self.separator}"\r\n'.encode())] = True
        outer_sides = (quotes[::2] - 1, quotes[1::2] + 1)
        if not all(is_border.take(values.take(at, mode="clip")).all() for at in outer_sides):
            return 0
        if len(quotes) % 2 == 0:
            return len(block)
        return int(_outside_quotes(np.flatnonzero(_line_ends(block)), quotes).max(initial=-1)) + 1

    def _all_at_once(self, block: bytes) -> pa.Table | None:
        columns = list(map(str, range(len(self.header.names))))
        try:
            pa.array([block], pa.large_binary()).cast(TEXT)  # checks the UTF-8
            cells = arrow_csv.read_csv(
                pa.BufferReader(block),
                arrow_csv.ReadOptions(
                    column_names=columns, block_size=len(block) + 1, use_threads=False
                ),
                arrow_csv.ParseOptions(
                    delimiter=self.separator, newlines_in_values=True, ignore_empty_lines=False
                ),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(columns, TEXT), check_utf8=False
                ),
            )
        except pa.ArrowInvalid:
            return None
        if any(
            column.unique().to_pylist() != [""] for column in cells.columns[self.header.width :]
        ):
            return None
        lines, height = _first_lines_of_rows(block, cells)
        picked = cells.select(self.header.positions).columns
        table = pa.table([self.line + lines, pa.nulls(len(cells), TEXT), *picked], self.names)
        self.line += height
        layout = self.header.are_layout(cells)
        return table.filter(~layout) if layout.any() else table

    def _one_by_one(self, lines: deque[bytes]) -> Iterator[tuple[Any, ...]]:
        """To the end of the block, or of a row that runs past it. What is left stays in `lines`."""
        taken: list[bytes] = []
        size = 0

        def feed() -> Iterator[str]:
            nonlocal size
            while lines:
                while lines:
                    taken.append(lines.popleft())
                    require_short_record(size := size + len(taken[-1]), self.line)
                    yield as_text(taken[-1])
                lines.extend(next(self.blocks, b"").splitlines(keepends=True))

        end = self.line + len(lines)
        reader = csv.reader(feed(), strict=True, **self.dialect)
        while self.line < end:
            taken.clear()
            size = 0
            try:
                cells = next(reader) or [""] * self.header.width
            except csv.Error:
                cells = []
            if not self._fits(cells):
                if len(taken) > 1 or not cells:
                    self._put_back(taken, lines)
                    reader = csv.reader(feed(), strict=True, **self.dialect)
                    cells = as_text(taken[0]).rstrip("\r\n").split(self.separator)
                cells = self._read_otherwise(as_text(taken[0])) or cells
            if not self.header.is_layout(cells):
                yield self._record(cells, taken[0])
            self.line += len(taken)

    def _put_back(self, taken: list[bytes], lines: deque[bytes]) -> None:
        """All but a row's first line, which swallowed the others."""
        lines.extendleft(reversed(taken[1:]))
        self.rereads += len(taken) - 1
        del taken[1:]
        if self.rereads > FREE_REREADS + REREADS_PER_LINE * self.line:
            raise InputError(f"its quotes do not pair up, as at line {self.line}.")

    def _read_otherwise(self, line: str) -> Cells | None:
        """Spark and MySQL escape with backslashes, and a lone column is seldom quoted."""
        if '\\"' in line:
            with suppress(csv.Error):
                cells = next(csv.reader([line], strict=True, escapechar="\\", **self.dialect))
                if self._fits(cells):
                    return cells
        return [line.strip()] if len(self.header.names) == 1 else None

    def _fits(self, cells: Cells) -> bool:
        width = self.header.width
        return len(cells) == width or (len(cells) > width and not "".join(cells[width:]).strip())

    def _record(self, cells: Cells, line: bytes) -> tuple[Any, ...]:
        if self._fits(cells):
            return (self.line, None, *map(cells.__getitem__, self.header.positions))
        # The whole line stands in for the text, for the quarantine file, unless it may be private.
        content = None if "visibility" in self.header.columns else as_text(line).strip()
        shown = (content if role == "text" else None for role in self.header.columns)
        return (self.line, "wrong number of fields", *shown)


def _first_lines_of_rows(block: bytes, cells: pa.Table) -> tuple[np.ndarray, int]:
    """Counted from 0, and how many lines there are."""
    contents = (byte_values(chunk) for column in cells.columns for chunk in column.chunks)
    if all(content.view(np.uint8).min(initial=255) > ord("\r") for content in contents):
        return np.arange(len(cells)), len(cells)  # no cell holds a line break
    breaks = np.flatnonzero(_line_ends(block)[:-1])
    quotes = np.flatnonzero(np.frombuffer(block, np.uint8) == ord('"'))
    return np.append(0, 1 + breaks.searchsorted(_outside_quotes(breaks, quotes))), len(breaks) + 1


def _line_ends(content: bytes) -> np.ndarray:
    """Which bytes end a line: a line feed, or a carriage return that none follows."""
    values = np.frombuffer(content, np.uint8)
    ends = values == ord("\n")
    if b"\r" in content:
        returns = values == ord("\r")
        returns[:-1] &= ~ends[1:]
        ends |= returns
    return ends


def _outside_quotes(positions: np.ndarray, quotes: np.ndarray) -> np.ndarray:
    return positions[quotes.searchsorted(positions, "right") % 2 == 0]
