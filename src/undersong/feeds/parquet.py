"""Parquet."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from undersong.feeds.columns import require_columns
from undersong.feeds.rows import Rows
from undersong.feeds.settings import FeedSettings

LARGEST_EXACT_FLOAT = 2.0**53


def read(path: Path, settings: FeedSettings) -> Rows:
    with pq.ParquetFile(path) as file:
        flat = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
        columns = require_columns(flat, settings)
        stored = file.read(list(set(columns.values())))
    table = {
        "line": np.arange(1, len(stored) + 1),
        "problem": pa.nulls(len(stored), pa.large_string()),
    }
    for role, name in columns.items():
        is_time = role == "time" and pa.types.is_timestamp(stored[name].type)
        table[role] = stored[name] if is_time else _as_text(stored[name])
    return Rows(columns, pa.table(table))


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_floating(column.type):  # pandas stores whole numbers with gaps this way
        whole = pc.and_(
            pc.equal(column, pc.floor(column)), pc.less(pc.abs(column), LARGEST_EXACT_FLOAT)
        )
        digits = pc.if_else(whole, column, None).cast(pa.int64()).cast(pa.large_string())
        return pc.coalesce(
            digits, pc.if_else(pc.is_nan(column), None, column).cast(pa.large_string())
        )
    return column.cast(pa.large_string())
