"""Parquet. A field of a struct is named with dots, as in `user.screen_name`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from undersong.feeds.columns import require_columns
from undersong.feeds.files.compression import open_bytes
from undersong.feeds.files.locations import File
from undersong.feeds.limits import BYTES_PER_CHUNK, ROWS_PER_CHUNK
from undersong.feeds.schema import TEXT
from undersong.settings.feed import FeedSettings

LARGEST_EXACT_FLOAT = 2.0**53
BYTES_OF_A_REPEAT = 16


def read(file: File, settings: FeedSettings, notes: dict[str, Any]) -> Iterator[pa.Table]:
    with pa.OSFile(str(file)) if isinstance(file, Path) else open_bytes(file) as stream:
        stored = pq.ParquetFile(stream)
        fields = _flattened(stored.schema_arrow.empty_table()).schema
        names = [field.name for field in fields if not pa.types.is_nested(field.type)]
        notes["columns"] = columns = require_columns(names, settings, _first_row(stored, names))
        line = 1
        for batch in _batches(stream, stored.metadata, columns):
            table = {"line": np.arange(line, line + len(batch))}
            for role, name in columns.items():
                is_time = role == "time" and _holds_times(batch[name].type)
                table[role] = batch[name] if is_time else _as_text(batch[name])
            yield pa.table(table)
            line += len(batch)


def _batches(stream: Any, metadata: pq.FileMetaData, columns: dict[str, str]) -> Iterator[pa.Table]:
    """Of a bounded size, even where the file stores a long text once for many rows."""
    for group in range(metadata.num_row_groups):
        rows = metadata.row_group(group)
        stored = (rows.column(number) for number in range(rows.num_columns))
        row_bytes = {
            column.path_in_schema: column.total_uncompressed_size / max(rows.num_rows, 1)
            for column in stored
            if column.path_in_schema in columns.values()
        }
        text = columns.get("text", "")
        repeated = [text] if row_bytes.get(text, BYTES_OF_A_REPEAT) < BYTES_OF_A_REPEAT else []
        reader = pq.ParquetFile(
            stream, metadata=metadata, read_dictionary=repeated, pre_buffer=False, buffer_size=2**20
        )
        size = _rows_that_fit(sum(row_bytes.values()))
        for batch in reader.iter_batches(size, [group], list(row_bytes), use_threads=False):
            table = _flattened(pa.table(batch))
            step = size
            if repeated and pa.types.is_dictionary(table[text].type):
                lengths = pc.binary_length(table[text].chunk(0).dictionary)
                step = _rows_that_fit(pc.max(lengths).as_py() or 0)
            yield from (table.slice(start, step) for start in range(0, len(table), step))


def _rows_that_fit(row_bytes: float) -> int:
    return max(1, min(ROWS_PER_CHUNK, int(BYTES_PER_CHUNK / (row_bytes + 1))))


def _flattened(table: pa.Table) -> pa.Table:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    return table


def _first_row(stored: pq.ParquetFile, names: list[str]) -> Iterator[object]:
    if (batch := next(stored.iter_batches(1), None)) is not None:
        yield from (column[0] for column in _flattened(pa.table(batch)).select(names).columns)


def _holds_times(kind: pa.DataType) -> bool:
    return bool(pa.types.is_timestamp(kind) or pa.types.is_integer(kind))


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(column.type):  # pandas stores whole numbers with gaps this way
        whole = pc.and_(
            pc.equal(column, pc.floor(column)), pc.less(pc.abs(column), LARGEST_EXACT_FLOAT)
        )
        digits = pc.if_else(whole, column, None).cast(pa.int64()).cast(TEXT)
        return pc.coalesce(digits, pc.if_else(pc.is_nan(column), None, column).cast(TEXT))
    return column.cast(TEXT)
