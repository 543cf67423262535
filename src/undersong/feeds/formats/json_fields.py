"""The fields of JSON objects. A nested one is named with dots, as in `user.screen_name`."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any

DEPTH_SEARCHED = 4  # deeper fields cannot be named, and cost no time
_NUMBERS = {int, Decimal}

Object = dict[str, Any]
Keys = tuple[str, ...]
Getter = Callable[[Object], Any]


def field_paths(records: Iterable[Object]) -> dict[str, Keys]:
    found: dict[Keys, None] = {}

    def visit(fields: Object, above: Keys) -> None:
        for key, value in fields.items():
            if not isinstance(value, dict):
                found[(*above, key)] = None
            elif len(above) + 1 < DEPTH_SEARCHED:
                visit(value, (*above, key))

    for record in records:
        visit(record, ())
    return {".".join(keys): keys for keys in found}


def getter(paths: Sequence[Keys]) -> Getter:
    """Gives the first value that is not empty or false, and a number as its digits."""
    steps = [(keys[0], keys[1:]) for keys in paths]

    def get(record: Object) -> Any:
        value = None
        for first, rest in steps:
            if first in record:
                value = record[first]
                for key in rest:
                    value = value.get(key) if type(value) is dict else None
                if type(value) in _NUMBERS:
                    return str(value)
                if value:
                    break
        return value

    return get


def nested(record: Object) -> Object:
    """As it was before a tool such as pandas flattened it, and filled its gaps with nulls."""
    whole: Object = {}
    for name, value in record.items():
        *above, key = name.split(".")
        if value is not None:
            holder = whole
            for step in above:
                if not isinstance(holder.get(step), dict):
                    holder[step] = {}
                holder = holder[step]
            holder[key] = value
    return whole


def items_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
