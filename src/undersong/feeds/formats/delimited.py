"""CSV and TSV. Arrow parses the rows, once those that it would misread have been mended."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from undersong.feeds.columns import note_columns
from undersong.feeds.exporters import columns_to_read, may_be_private
from undersong.feeds.files.decoding import as_text, count_breaks, read_utf8, whole_lines
from undersong.feeds.files.locations import File
from undersong.feeds.formats.header import Cells, Header, rows_to_search
from undersong.feeds.formats.mending import Mender, quotes_pair_up
from undersong.feeds.schema import TEXT
from undersong.settings.feed import FeedSettings

SEPARATORS = ",\t;|"
BLOCKS_AT_ONCE = 6  # Arrow is twice as fast on so much, but one bad row slows all of it
HEADER_BYTES = 100_000  # of each line; more would only slow the search


def read(file: File, settings: FeedSettings, notes: dict[str, Any]) -> Iterator[pa.Table]:
    blocks = whole_lines(read_utf8(file, settings.encoding, notes, BLOCKS_AT_ONCE))
    start = next(blocks, b"")
    if not start.strip() and all(map(bytes.isspace, blocks)):
        return
    separator, header = find_header(start, settings)
    note_columns(header.names, settings, notes, header.example)
    notes |= {"separator": separator, "header_row": header.row}
    wanted = columns_to_read(header.names, header.columns, settings)
    above = _first_lines(start, header.row and header.row + count_breaks(" ".join(header.names)))
    spaced = bool(above) and as_text(above[-1]).count(f"{separator} ") >= header.width - 1 > 0
    mender = Mender(header, separator, spaced, discreet=may_be_private(wanted))
    line, rest = len(above) + 1, b""
    for block in chain(filter(None, chain([start[sum(map(len, above)) :]], blocks)), [b""]):
        cells, text = None, rest + block
        if separator.isascii() and not spaced and quotes_pair_up(text, separator):
            with suppress(pa.ArrowInvalid):  # a row of another width, or a broken character
                cells, rest = _parse(text, separator, header.width), b""
        if cells is not None:
            heights = _heights(cells)
            yield header.pick(cells, wanted, line=line + heights.cumsum() - heights)
            line += heights.sum()
        else:
            mended = mender.mend(text, line, is_last=not block)
            if mended.rows:
                cells = _parse(mended.rows, mender.separator, header.width)
                problems = pa.array(mended.problems, TEXT)
                yield header.pick(cells, wanted, line=mended.lines, problem=problems)
            line, rest = mended.next_line, mended.rest


def find_header(start: bytes, settings: FeedSettings) -> tuple[str, Header]:
    """With the separator under which it names the most roles."""
    lines = [as_text(line[:HEADER_BYTES]) for line in _first_lines(start, rows_to_search(settings))]

    def row_at(first: int, separator: str) -> Cells:
        with suppress(csv.Error):
            return next(csv.reader(lines[first:], delimiter=separator, skipinitialspace=True))
        return []

    def under(separator: str) -> tuple[str, Header]:
        return separator, Header.find([row_at(at, separator) for at in range(len(lines))], settings)

    return max(map(under, settings.separator or SEPARATORS), key=lambda found: found[1].merit)


def _first_lines(content: bytes, count: int) -> list[bytes]:
    lines = re.finditer(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]+", content)
    return [line[0] for line in islice(lines, count)]


def _parse(rows: bytes, separator: str, width: int) -> pa.Table:
    names = list(map(str, range(width)))
    return read_csv(
        pa.BufferReader(rows),
        ReadOptions(column_names=names, block_size=len(rows) + 1, use_threads=False),
        ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
        ConvertOptions(column_types=dict.fromkeys(names, TEXT)),
    )


def _heights(cells: pa.Table) -> np.ndarray:
    """How many lines each row takes."""
    heights = np.ones(len(cells), np.int64)
    for column in cells.combine_chunks().columns:
        content = column.chunk(0).buffers()[2].to_pybytes()
        if b"\n" in content or b"\r" in content:  # counting takes longer than parsing
            heights += pc.count_substring_regex(column, r"\r\n?|\n").to_numpy()
    return heights
