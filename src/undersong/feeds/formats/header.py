"""The header of a table as people save it: under a title, and repeated or totalled below."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from string import whitespace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from undersong.feeds.columns import match_columns, text_rank
from undersong.feeds.schema import TEXT
from undersong.settings.feed import FeedSettings

ROWS_SEARCHED = 30
_TOTALS = ("total", "totals", "grand total", "sum")

Cells = list[str]


@dataclass(frozen=True)
class Header:
    row: int
    """Counted from 1, and 0 for a table without one."""
    names: Cells
    columns: dict[str, str]
    """The name of the column for each role that has one."""
    example: Cells

    @classmethod
    def find(cls, rows: Sequence[Cells], settings: FeedSettings) -> "Header":
        """The first of these rows that names the most roles, unless the settings choose one."""

        def at(row: int) -> "Header":
            example = next((cells for cells in rows[row:] if any(cells)), [])
            numbers = [str(column + 1) for column in range(len(example))]
            names = next(iter(rows[row - 1 :]), []) if row else numbers
            return cls(row, names, match_columns(names, settings), example)

        if settings.header_row is not None:
            return at(settings.header_row)
        found: list[Header] = []
        for header in map(at, range(1, len(rows) + 1)):
            is_data = header.columns and header._is_data(found, rows)
            found.append(replace(header, columns={}) if is_data else header)
        return max(found, key=lambda header: header.merit, default=at(0))

    def _is_data(self, above: list["Header"], rows: Sequence[Cells]) -> bool:
        """Cells of data say "post" and "published" too. Then a row above them is as full."""
        as_full = [other for other in above if _filled(other.names) >= _filled(self.names)]
        if any("text" in other.columns and not other._is_caption for other in as_full):
            return True
        gap = max((other.row for other in above if not _filled(other.names)), default=0)
        if not any(other.row > gap and _filled(other.names) > 1 for other in as_full):
            return False
        recurs = any(
            cells != self.names and cells[at : at + 1] == [self.names[at]]
            for cells in rows
            for at in self.positions
        )
        has_number = any(name.strip()[:1].isdigit() for name in self.names)
        return len(self.columns) == 1 or recurs or has_number

    @property
    def _is_caption(self) -> bool:
        """Such as `Title, Mentions in March`."""
        is_minor = text_rank(self.columns["text"]) >= text_rank("description")
        return is_minor and len(self.columns) == 1 and _filled(self.names) <= 2

    @property
    def merit(self) -> tuple[int, ...]:
        """Where no text column is named, the header is the first row that is as full as any."""
        filled = _filled(self.names)
        if "text" in self.columns or {"id", "deleted"} <= set(self.columns):
            return len(self.columns), -text_rank(self.columns.get("text", "")), filled, -self.row
        return 0, filled * (len(self.example) == len(self.names)), -self.row, filled

    @cached_property
    def positions(self) -> list[int]:
        return [self.names.index(name) for name in self.columns.values()]

    @cached_property
    def width(self) -> int:
        """Without the nameless columns that a trailing separator makes."""
        return max(position for position, name in enumerate(self.names, 1) if name.strip())

    def is_layout(self, cells: Cells) -> bool:
        """The header again, a row of totals, or one with nothing of a post in it."""
        filled = [cell.strip().removeprefix("\ufeff") for cell in cells if cell.strip()]
        if not filled or filled == [name.strip() for name in self.names if name.strip()]:
            return True
        if len(cells) < self.width or cells[self.positions[0]].strip():
            return False
        is_blank = len(self.positions) > 1 and not _filled([cells[at] for at in self.positions])
        return is_blank or filled[0].casefold().rstrip(":") in _TOTALS

    def pick(self, cells: pa.Table, wanted: dict[str, str], **more: Any) -> pa.Table:
        """The wanted columns and some `more`, without the rows that are layout."""
        table = pa.table(more | {key: cells[self.names.index(wanted[key])] for key in wanted})
        # Only a row whose text is blank or its column's name can be, so few reach Python.
        name = self.names[self.positions[0]].strip()
        starts = pc.utf8_slice_codeunits(cells[self.positions[0]], 0, len(name) + 8)
        layout = pc.is_in(
            pc.utf8_trim(starts, whitespace + "\xa0\ufeff"), pa.array(["", name], TEXT)
        )
        layout = layout.to_numpy().copy()
        suspects = zip(*cells.filter(layout).to_pydict().values(), strict=True)
        layout[layout] = [self.is_layout(list(row)) for row in suspects]
        return table.filter(~layout) if layout.any() else table


def _filled(cells: Cells) -> int:
    return sum(1 for cell in cells if cell.strip())


def rows_to_search(settings: FeedSettings) -> int:
    return ROWS_SEARCHED + (settings.header_row or 0)
