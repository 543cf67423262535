"""Write labelled posts in the format that a file's name asks for."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from undersong.core.errors import InputError, require_choice
from undersong.tables.parts import write_parts

FORMATS = (".parquet", ".jsonl", ".csv", ".tsv", ".xlsx")
SHEET_ROWS, CELL_CHARACTERS = 1_048_576, 32_767
_ADVICE = "Write .csv, .jsonl or .parquet instead."
_STARTS_A_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"


def check_output(path: Path, protected: Iterable[object]) -> None:
    require_choice("output format", path.suffix.lower(), FORMATS)
    local = (other.resolve() for other in protected if isinstance(other, Path))
    if path.is_dir() or any(map(path.resolve().is_relative_to, local)):
        raise InputError(f"The output {path} would replace a folder, an input or a published file.")


def require_room(path: Path, rows: int) -> None:
    if path.suffix.lower() == ".xlsx" and rows >= SHEET_ROWS:
        raise InputError(f"A sheet holds at most {SHEET_ROWS - 1:,} posts. {_ADVICE}")


def export(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    """Whole or not at all. There is at least one chunk, and all have the same columns."""
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{path.name}.new")
    try:
        match path.suffix.lower():
            case ".parquet":
                tables = (pa.Table.from_pandas(chunk, preserve_index=False) for chunk in chunks)
                write_parts(aside, tables)
            case ".jsonl":
                _write_json_lines(chunks, aside)
            case ".xlsx":
                _write_workbook(iter(chunks), aside)
            case suffix:
                _write_delimited(chunks, aside, "\t" if suffix == ".tsv" else ",")
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def _write_json_lines(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for chunk in filter(len, chunks):
            chunk.to_json(file, orient="records", lines=True, date_format="iso", force_ascii=False)


def _write_delimited(chunks: Iterable[pd.DataFrame], path: Path, separator: str) -> None:
    # Without the byte order mark, Excel reads UTF-8 as a local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        for number, chunk in enumerate(chunks):
            _without_formulas(chunk).to_csv(
                file, sep=separator, index=False, header=not number, lineterminator="\r\n"
            )


def _without_formulas(posts: pd.DataFrame) -> pd.DataFrame:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    texts = posts.select_dtypes(["str", "object", "category"]).astype("str")
    return posts.assign(
        **{name: texts[name].str.replace(_STARTS_A_FORMULA, r"'\1", regex=True) for name in texts}
    )


def _write_workbook(chunks: Iterator[pd.DataFrame], path: Path) -> None:
    from xlsxwriter import Workbook

    options = {
        "constant_memory": True,
        "use_zip64": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    first = next(chunks)
    with Workbook(path, options) as book:
        sheet = book.add_worksheet("posts")
        # Left to itself, the library makes formulas and links of strings that look like them.
        sheet.add_write_handler(str, _write_text)
        sheet.set_column(0, len(first.columns) - 1, 20)
        sheet.write_row(0, 0, first.columns)
        written = 1
        for chunk in chain([first], chunks):
            require_room(path.with_suffix(".xlsx"), written - 1 + len(chunk))
            _require_short_cells(chunk)
            for row in chunk.astype(object).where(chunk.notna(), None).itertuples(index=False):
                sheet.write_row(written, 0, row)
                written += 1


def _write_text(sheet: Any, row: int, column: int, text: str, *_: object) -> object:
    if text.startswith("<r>") and text.endswith("</r>"):  # the library would take it for markup
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)


def _require_short_cells(chunk: pd.DataFrame) -> None:
    for name, texts in chunk.select_dtypes("str").items():
        if (texts.str.len() > CELL_CHARACTERS).any():
            raise InputError(
                f"A cell holds at most {CELL_CHARACTERS:,} characters, and a post's {name} has "
                f"more. {_ADVICE}"
            )
