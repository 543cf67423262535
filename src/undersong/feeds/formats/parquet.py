"""Parquet. A field of a struct is named with dots, as in `user.screen_name`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from undersong.feeds.columns import note_columns
from undersong.feeds.exporters import columns_to_read
from undersong.feeds.files.locations import File
from undersong.feeds.schema import TEXT
from undersong.settings.feed import FeedSettings

LARGEST_EXACT_FLOAT = 2.0**53
ROWS_PER_TABLE = 2000  # more is faster, but a small file may hold a long text once for each row


def read(file: File, settings: FeedSettings, notes: dict[str, Any]) -> Iterator[pa.Table]:
    with file.open("rb") as stream:
        stored = pq.ParquetFile(stream, pre_buffer=False, buffer_size=2**20)
        fields = _flattened(stored.schema_arrow.empty_table()).schema
        names = [field.name for field in fields if not pa.types.is_nested(field.type)]
        note_columns(names, settings, notes, _first_row(stored, names))
        wanted, line = columns_to_read(names, notes["columns"], settings), 1
        distinct = set(wanted.values())
        for batch in stored.iter_batches(ROWS_PER_TABLE, columns=distinct, use_threads=False):
            cells, table = _flattened(pa.table(batch)), {"line": np.arange(len(batch)) + line}
            for part, name in wanted.items():
                is_time = part == "time" and pa.types.is_timestamp(cells[name].type)
                table[part] = cells[name] if is_time else _as_text(cells[name])
            yield pa.table(table)
            line += len(batch)


def _flattened(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table


def _first_row(stored: pq.ParquetFile, names: list[str]) -> Iterator[object]:
    if (batch := next(stored.iter_batches(1), None)) is not None:
        yield from (column[0] for column in _flattened(pa.table(batch)).select(names).columns)


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(column.type):  # pandas stores whole numbers with gaps this way
        whole = pc.and_(
            pc.equal(column, pc.floor(column)), pc.less(pc.abs(column), LARGEST_EXACT_FLOAT)
        )
        digits = pc.if_else(whole, column, None).cast(pa.int64()).cast(TEXT)
        return pc.coalesce(digits, pc.if_else(pc.is_nan(column), None, column).cast(TEXT))
    return column.cast(TEXT)
