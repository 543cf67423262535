"""Tables of any length, as Parquet row groups that are read and written one at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

MAX_BYTES = 100_000_000

Place = Path | IO[bytes]
Columns = Sequence[str] | None


@dataclass(frozen=True)
class Part:
    """Some of a table's rows. It is plain data, so a worker on another machine can read it."""

    number: int
    read: Callable[..., pa.Table]
    """Takes the names of the columns that are wanted, or nothing for all."""

    @classmethod
    def of(cls, table: pa.Table) -> Self:
        return cls(0, lambda columns=None: table.select(columns or table.column_names))

    def then(self, change: Callable[[pa.Table], pa.Table]) -> Self:
        """`change` is given just the columns that a reader asks for."""
        return replace(self, read=partial(_read_changed, self, change))

    def deriving(self, name: str, sources: list[str], derive: Callable[[pa.Table], Any]) -> Self:
        """With a new or another column `name`, made from the `sources` when it is asked for."""
        return replace(self, read=partial(_read_derived, self, name, sources, derive))

    def write(self, folder: Path, table: pa.Table) -> None:
        """Add what was made from this part to a table that is a folder of files."""
        folder.mkdir(exist_ok=True)
        aside = folder / f".{self.number}.new"
        pq.write_table(table, aside, row_group_size=max(len(table), 1))
        aside.replace(folder / f"{self.number:06}.parquet")


def parts_of(*tables: Place) -> list[Part]:
    """Each table is a file or a folder of files, and all have the same rows in the same groups."""
    groups = zip(*map(_row_groups, tables), strict=True)
    return [Part(number, partial(_read_stored, places)) for number, places in enumerate(groups)]


def beside(parts: Sequence[Part], more: Sequence[Part]) -> list[Part]:
    """With the columns of `more`, which has the same rows in the same parts."""
    pairs = zip(parts, more, strict=True)
    return [replace(part, read=partial(_read_beside, part, other)) for part, other in pairs]


def frames(parts: Iterable[Part], *columns: str) -> Iterator[pd.DataFrame]:
    return (part.read(columns).to_pandas() for part in parts)


def write_parts(path: Place, tables: Iterable[pa.Table], schema: pa.Schema | None = None) -> int:
    """One row group for each table, or an empty one of `schema`. Returns the number of rows."""
    tables, rows = iter(tables), 0
    first: pa.Table = next(tables, schema and schema.empty_table())
    with pq.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema), max(len(table), 1))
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
    if name not in table.column_names:
        return table.append_column(name, values)
    return table.set_column(table.schema.get_field_index(name), name, values)


def _read_stored(row_groups: Sequence[tuple[Place, int]], columns: Columns = None) -> pa.Table:
    """The same rows in one or more files, each of which holds some of their columns."""
    found: dict[str, pa.ChunkedArray] = {}
    for path, group in row_groups:
        with pq.ParquetFile(path) as file:
            more = file.read_row_group(group, columns)
        found.update(zip(more.column_names, more.columns, strict=True))
    return pa.table(found).select(columns or list(found))


def _read_beside(part: Part, other: Part, columns: Columns = None) -> pa.Table:
    more = other.read()
    rows = part.read(columns and [name for name in columns if name not in more.column_names])
    for name in more.column_names:
        rows = with_column(rows, name, more[name])
    return rows.select(columns) if columns else rows


def _read_changed(
    part: Part, change: Callable[[pa.Table], pa.Table], columns: Columns = None
) -> pa.Table:
    return change(part.read(columns))


def _read_derived(
    part: Part,
    name: str,
    sources: list[str],
    derive: Callable[[pa.Table], Any],
    columns: Columns = None,
) -> pa.Table:
    if columns and name not in columns:
        return part.read(columns)
    needed = columns and list(dict.fromkeys([*sources, *(c for c in columns if c != name)]))
    rows = part.read(needed)
    rows = with_column(rows, name, derive(rows))
    return rows.select(columns) if columns else rows


def _row_groups(table: Place) -> list[tuple[Place, int]]:
    if isinstance(table, Path) and table.is_dir():
        return [(file, 0) for file in sorted(table.glob("[0-9]*.parquet"))]
    return [(table, group) for group in range(pq.read_metadata(table).num_row_groups)]
