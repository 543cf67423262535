"""Python values as Arrow columns, for the readers that go row by row."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from undersong.feeds.files.decoding import UNDECODABLE
from undersong.feeds.schema import NAMES, TEXT

SPOILED = "not in the file's encoding, which --encoding overrides"
_NOT_TEXT = {
    "line": pa.int64(),
    "skipped": pa.bool_(),
    "revision": pa.int64(),
    "deleted_with": NAMES,
}


def as_table(names: Sequence[str], records: Sequence[Sequence[Any]]) -> pa.Table:
    """Each record has a value for each name. Names include `line` and `problem`."""
    values = dict(zip(names, zip(*records, strict=True), strict=True))
    columns, spoiled = {}, set()
    if "deleted_with" in values:
        lists = values["deleted_with"]
        values["deleted_with"] = tuple(list(map(_as_text, ids)) if ids else None for ids in lists)
    for name, column in values.items():
        try:
            columns[name] = pa.array(column, _NOT_TEXT.get(name, TEXT))
        except (UnicodeError, pa.ArrowTypeError):
            columns[name] = pa.array(map(_as_text, column), TEXT)
            spoiled |= {
                row
                for row, value in enumerate(column)
                if isinstance(value, str) and UNDECODABLE.search(value)
            }
    if spoiled:
        problems = (SPOILED if row in spoiled else p for row, p in enumerate(values["problem"]))
        columns["problem"] = pa.array(problems, TEXT)
    return pa.table(columns)


def _as_text(value: object) -> str | None:
    if isinstance(value, str):  # a post cut inside an emoji ends in half a surrogate pair
        return value.encode(errors="ignore").decode()
    return str(value) if isinstance(value, bool) else None
