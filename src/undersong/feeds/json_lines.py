"""JSON Lines. A nested field is named with dots, as in `user.screen_name`."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from undersong.core.errors import InputError
from undersong.feeds.columns import require_columns
from undersong.feeds.rows import Record, Rows, bad_record, open_text
from undersong.feeds.settings import FeedSettings

LINES_SEARCHED_FOR_FIELDS = 5000
MAX_FIELD_DEPTH = 4
_ABSENT = object()
# Numbers stay as they are written, so that a long id keeps every digit.
_decode = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
).decode


def read(path: Path, settings: FeedSettings) -> Rows:
    with open_text(path, settings) as file:
        lines = ((number, line) for number, line in enumerate(file, 1) if line.strip())
        head = list(islice(lines, LINES_SEARCHED_FOR_FIELDS))
        if not head:
            return Rows.collect({"text": "text"}, [])
        paths = {
            ".".join(keys): keys for _, line in head for keys in _key_paths(_parse(line) or {})
        }
        if not paths:
            raise InputError("it is not JSON Lines, which has one JSON object on each line.")
        columns = require_columns(list(paths), settings)
        wanted = [paths[name] for name in columns.values()]
        return Rows.collect(
            columns, (_record(*line, wanted, columns) for line in chain(head, lines))
        )


def _parse(line: str) -> dict[str, Any] | None:
    try:
        value = _decode(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _key_paths(fields: dict[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for key, value in fields.items():
        if not isinstance(value, dict):
            yield (*above, key)
        elif len(above) + 1 < MAX_FIELD_DEPTH:
            yield from _key_paths(value, (*above, key))


def _record(
    number: int, line: str, wanted: list[tuple[str, ...]], columns: dict[str, str]
) -> Record:
    fields = _parse(line)
    if fields is None:
        return bad_record(number, "not a JSON object", line, columns)
    values = [_look_up(fields, keys) for keys in wanted]
    if "text" in columns and not isinstance(values[0], str | None):
        return (number, "no text field", line.strip(), *map(_as_text, values[1:]))
    return (number, None, *map(_as_text, values))


def _look_up(value: Any, keys: tuple[str, ...]) -> object:
    for key in keys:
        value = value.get(key, _ABSENT) if isinstance(value, dict) else _ABSENT
    return value


def _as_text(value: object) -> str | None:
    if isinstance(value, str):  # a post cut inside an emoji ends in half a surrogate pair
        return value if value.isascii() else value.encode(errors="ignore").decode()
    return str(value) if isinstance(value, bool) else None
