"""A scratch DuckDB database, for work across a table's parts that need not fit in memory."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pyarrow as pa

MEMORY_LIMIT = "1GB"
"""Past this, DuckDB spills to disk. More would be faster on feeds of ten million posts."""

Database = duckdb.DuckDBPyConnection


@contextmanager
def database() -> Iterator[Database]:
    """Load keys and hashes, never a post's text: a kill may leave the spilled files behind."""
    with TemporaryDirectory(prefix="undersong-") as spill:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": spill,
            "autoinstall_known_extensions": False,
            "preserve_insertion_order": False,
        }
        with duckdb.connect(config=settings) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield connection


def load(connection: Database, name: str, select: str, parts: Iterable[pa.Table]) -> None:
    """Make the table `name` by running `select` on each `part`, whose rows are numbered on."""
    start, action = 0, f"CREATE TABLE {name} AS"
    for part in parts:
        connection.register("part", part.append_column("row", [start + np.arange(len(part))]))
        connection.execute(f"{action} {select}").unregister("part")
        start, action = start + len(part), f"INSERT INTO {name}"


def column(connection: Database, query: str) -> np.ndarray:
    return np.asarray(connection.sql(query).to_arrow_table()[0])
