"""Tables of any length, as Parquet row groups that are read and written one at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import IO, Self

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

MAX_BYTES = 100_000_000

Place = Path | IO[bytes]
Change = Callable[[pa.Table], pa.Table]


@dataclass(frozen=True)
class Part:
    """The same rows in one or more files, each of which holds some of their columns."""

    number: int
    row_groups: Sequence[tuple[Place, int]]
    changes: tuple[Change, ...] = ()

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        found: dict[str, pa.ChunkedArray] = {}
        for path, group in self.row_groups:
            with pq.ParquetFile(path) as file:
                more = file.read_row_group(group, columns)
            found.update(zip(more.column_names, more.columns, strict=True))
        table = pa.table(found)
        for change in self.changes:
            table = change(table)
        return table if columns is None else table.select(columns)

    def then(self, change: Change) -> Self:
        """`change` is given just the columns that a reader asks for."""
        return replace(self, changes=(*self.changes, change))

    def write(self, folder: Path, table: pa.Table) -> None:
        """Add what was made from this part to a table that is a folder of files."""
        folder.mkdir(exist_ok=True)
        aside = folder / f".{self.number}.new"
        pq.write_table(table, aside, row_group_size=max(len(table), 1))
        aside.replace(folder / f"{self.number:06}.parquet")


def parts_of(*tables: Place) -> list[Part]:
    """Each table is a file or a folder of files, and all have the same rows in the same groups."""
    groups = zip(*map(_row_groups, tables), strict=True)
    return [Part(number, row_groups) for number, row_groups in enumerate(groups)]


def frames(parts: Iterable[Part], *columns: str) -> Iterator[pd.DataFrame]:
    return (part.read(columns).to_pandas() for part in parts)


def write_parts(path: Place, tables: Iterable[pa.Table], schema: pa.Schema | None = None) -> int:
    """One row group for each table, or an empty one of `schema`. Returns the number of rows."""
    tables, rows = iter(tables), 0
    first: pa.Table = next(tables, schema and schema.empty_table())
    with pq.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))
            rows += len(table)
    return rows


def regroup(tables: Iterable[pa.Table], rows: int) -> Iterator[pa.Table]:
    """The same rows in tables of `rows` rows, or fewer if they are long."""
    held: list[pa.Table] = []
    count = size = 0
    for table in tables:
        if size > MAX_BYTES:
            yield pa.concat_tables(held)
            held, count, size = [], 0, 0
        while count + len(table) > rows:
            yield pa.concat_tables([*held, table[: rows - count]])
            table, held, count, size = table[rows - count :], [], 0, 0
        held.append(table)
        count, size = count + len(table), size + table.nbytes
    if held:
        yield pa.concat_tables(held)


def with_column(table: pa.Table, name: str, values: pa.Array | pa.ChunkedArray) -> pa.Table:
    return table.set_column(table.schema.get_field_index(name), name, values)


def _row_groups(table: Place) -> list[tuple[Place, int]]:
    if isinstance(table, Path) and table.is_dir():
        return [(file, 0) for file in sorted(table.glob("[0-9]*.parquet"))]
    return [(table, group) for group in range(pq.read_metadata(table).num_row_groups)]
