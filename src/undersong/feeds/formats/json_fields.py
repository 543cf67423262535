"""The fields of JSON objects. A nested one is named with dots, as in `user.screen_name`."""

from typing import Any

DEPTH_SEARCHED = 4

Keys = tuple[str, ...]


def field_paths(records: list[Any]) -> dict[str, Keys]:
    found: dict[Keys, None] = {}

    def visit(fields: dict[str, Any], above: Keys) -> None:
        for key, value in fields.items():
            if not isinstance(value, dict):
                found[(*above, key)] = None
            elif len(above) + 1 < DEPTH_SEARCHED:
                visit(value, (*above, key))

    for record in records:
        if isinstance(record, dict):
            visit(record, ())
    return {".".join(keys): keys for keys in found}


def first_value(records: list[dict[str, Any]], keys: Keys) -> object:
    return next(filter(None, (look_up(record, keys) for record in records)), None)


def look_up(value: Any, keys: Keys, absent: object = None) -> Any:
    try:
        for key in keys:
            value = value[key]
    except (KeyError, TypeError):
        return absent
    return value
