"""Read a JSON document that is too long to hold, with ijson."""

import re
from collections.abc import Iterator
from itertools import accumulate, chain
from typing import Any

import ijson

from undersong.core.errors import InputError
from undersong.feeds.limits import RECORD_BYTES

DEPTH = 10_000  # ijson's memory grows with its square; brackets in texts count towards it too
DIGITS = 4000  # ijson crashes on a number that is too long for Python's `int`

EXPORT = re.compile(r'"orderedItems"\s*:|"type":\s*"\w+",\s*"id":\s*\d+,\s*"messages"')
"""Marks those of Mastodon and Telegram, which are one object of any length."""
_ITEM_OF_AN_EXPORT = re.compile(r"(?:(?:left_)?chats\.list\.item\.)?(messages|orderedItems)\.item")
_NAN = re.compile(rb'NaN(?:(?<=[^\\]": NaN)|(?<=[^\\]":NaN))')
_HALF_AN_EMOJI = re.compile(rb"\\ud[89ab]\w\w(?<!\\\\ud...)(?!\\ud[c-f])")
_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_AS_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff"), bytes(set(range(256)) - set(b"[{]}"))


def stream_values(blocks: Iterator[bytes], is_array: bool, is_export: bool) -> Iterator[Any]:
    """There is no telling where the next item starts after a bad one, so that is an error."""
    number, size, depths = 1, 0, [0]

    def limited() -> Iterator[bytes]:
        nonlocal size, depths
        for block in blocks:
            if size > RECORD_BYTES:
                limit = f"the limit of {RECORD_BYTES // 10**6} MB"
                raise InputError(f"its record number {number} is longer than {limit}.")
            steps = memoryview(block.translate(*_AS_STEPS)).cast("b")
            size, depths = size + len(block), list(accumulate(steps, initial=depths[-1]))
            if max(depths) > DEPTH:
                raise InputError("its JSON is nested too deeply.")
            yield block

    stream = ijson.from_iter(map(_strict, _whole_fields(limited())))
    if is_export and not is_array:
        values = _pages(ijson.parse(stream))
    else:
        values = ijson.items(stream, "item" if is_array else "", multiple_values=True)
    try:
        for value in values:
            number, size, depths = number + 1, 0, [0]
            yield value
    except (ijson.JSONError, UnicodeError, ArithmeticError):
        raise InputError("its JSON is cut off or damaged.") from None


def _whole_fields(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Blocks that end in a comma, so that none ends inside a number or an escape."""
    rest = b""
    for block in blocks:
        fields, comma, rest = (rest + block).rpartition(b",")
        if comma:
            yield fields + comma
    yield rest.rstrip().removesuffix(b";")  # as a script may end


def _strict(fields: bytes) -> bytes:
    """Without what Python writes and ijson does not read."""
    if b"0" * DIGITS in fields.translate(_AS_ZEROS):  # far faster than the pattern
        fields = re.sub(rb"(\d{%d})\d*" % DIGITS, rb"\1", fields)
    return _HALF_AN_EMOJI.sub(b"", _NAN.sub(b"null", fields))


def _pages(events: Iterator[tuple[str, str, Any]]) -> Iterator[Any]:
    """A long export as many short ones, each with one item and the fields that came before it."""
    about: dict[str, Any] = {}
    for path, event, value in events:
        if listed := _ITEM_OF_AN_EXPORT.fullmatch(path):
            item = next(ijson.items(chain([(path, event, value)], events), path))
            yield about | {listed[1]: [item]}
        elif event == "start_map":
            about = {}
        elif event in ("string", "number", "null"):
            about[path.rpartition(".")[2]] = value
