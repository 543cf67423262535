"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from io import BytesIO
from itertools import islice, takewhile
from typing import Any
from zipfile import ZipFile

import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from undersong.core.errors import InputError, require_choice
from undersong.feeds.columns import note_columns
from undersong.feeds.exporters import columns_to_read
from undersong.feeds.files.decoding import read_bytes
from undersong.feeds.files.locations import File
from undersong.feeds.formats.header import Cells, Header, rows_to_search
from undersong.feeds.limits import WORKBOOK_BYTES
from undersong.feeds.schema import TEXT
from undersong.settings.feed import FeedSettings

ROWS_PER_TABLE = 1000  # more is hardly faster, and each cell is a Python object until then
LARGEST_KEPT_WHOLE = 1e15  # a spreadsheet keeps 15 digits of a number


def read(file: File, settings: FeedSettings, notes: dict[str, Any]) -> Iterator[pa.Table]:
    """The sheet whose header names the most roles, and those that continue it."""
    with _open(file) as book:
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False)
            for name in _sheet_names(book, settings)
        }
    headers = {
        name: Header.find(list(islice(_rows(sheet), rows_to_search(settings))), settings)
        for name, sheet in sheets.items()
        if sheet.start
    }
    if not headers:
        return
    best = max(headers.values(), key=lambda header: (header.merit[:2], bool(header.example)))
    note_columns(best.names, settings, notes, best.example)
    chosen = {name: header for name, header in headers.items() if _continues(header, best)}
    notes |= {"header_row": best.row, "sheets": list(chosen)}
    if others := [name for name in headers if name not in chosen]:
        notes["skipped_sheets"] = others
    for name, header in chosen.items():
        wanted = columns_to_read(header.names, header.columns, settings)
        rows = islice(enumerate(_rows(sheets[name]), 1), header.row, None)
        while some := dict(islice(rows, ROWS_PER_TABLE)):
            columns = enumerate(zip(*some.values(), strict=True))
            cells = pa.table({str(at): pa.array(column, TEXT) for at, column in columns})
            yield header.pick(cells, wanted, line=list(some))


def _open(file: File) -> CalamineWorkbook:
    stored = BytesIO()
    stored.writelines(takewhile(lambda _: stored.tell() <= WORKBOOK_BYTES, read_bytes(file)))
    size = stored.tell()
    if stored.getbuffer()[:2] == b"PK":
        size = sum(member.file_size for member in ZipFile(stored).infolist())
    if size > WORKBOOK_BYTES:
        raise InputError(
            f"unzipped, it is larger than the limit of {WORKBOOK_BYTES >> 30} GiB for a workbook. "
            "Save it as CSV."
        )
    stored.seek(0)
    return CalamineWorkbook.from_filelike(stored)


def _sheet_names(book: CalamineWorkbook, settings: FeedSettings) -> list[str]:
    if settings.sheet:
        require_choice("sheet", settings.sheet, book.sheet_names)
        return [settings.sheet]
    return [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]


def _continues(header: Header, best: Header) -> bool:
    """A sheet of notes may have a "Description" too, but no id or time beside it."""
    return header.columns == best.columns or ("text" in header.columns and len(header.columns) > 1)


def _rows(sheet: Any) -> Iterator[Cells]:
    return ([_as_text(cell) for cell in row] for row in sheet.iter_rows())


def _as_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < LARGEST_KEPT_WHOLE else f"{cell:.14E}"
    return str(cell)
