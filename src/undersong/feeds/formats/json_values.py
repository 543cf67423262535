"""Split text into JSON values: one on each line, or the items of a document of any length."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, islice
from typing import Any

import msgspec

from undersong.feeds.files.decoding import as_text, numbered_lines
from undersong.feeds.formats.json_fields import items_of
from undersong.feeds.formats.json_streaming import EXPORT, stream_values
from undersong.feeds.limits import RECORD_BYTES

LINES_PROBED = 20  # more would find lines behind a longer damaged start
VALUES_AT_ONCE = 5000  # of a document; fewer take less memory, and more time

# No number becomes a float, so that a long id keeps every digit.
_fast = msgspec.json.Decoder(float_hook=Decimal)
# For what writers allow and JSON does not: NaN, a raw tab, half an emoji.
_lenient = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
_ARRAY = re.compile(r"\[\s*([{\[\]]|$)")


@dataclass(frozen=True)
class BadLine:
    problem: str
    content: str


Values = Iterator[tuple[int, Any]]
"""Each after the number of its line, or of its place in a document. A bad one is a `BadLine`."""


def parse(text: str) -> Any:
    try:
        try:
            return _fast.decode(text)
        except ValueError:
            return _lenient.decode(text.removesuffix(","))
    except RecursionError:
        return BadLine("nested too deeply", text)
    except (ValueError, ArithmeticError):
        return BadLine("not a JSON object", text)


def split_values(blocks: Iterator[bytes]) -> Iterator[Values]:
    """A block at a time, each to be used up before the next, and parsed only as it is."""
    head = [next(blocks, b"")]
    if _starts_with_a_line(as_text(head[0]).lstrip()):
        return _lines(chain(head, blocks))
    size = sum(map(len, head))
    while size <= RECORD_BYTES and (block := next(blocks, None)) is not None:
        head.append(block)
        size += len(block)
    blocks, text = chain(head, blocks), as_text(b"".join(head)).strip()
    is_long = size > RECORD_BYTES
    if not is_long and isinstance(whole := _parse_document(text), list):
        return _in_blocks(chain.from_iterable(map(items_of, whole)))
    if _is_lines(text, is_long):
        return _lines(blocks)
    is_array, is_export = is_long and text[0] == "[", is_long and bool(EXPORT.search(text))
    return _in_blocks(stream_values(blocks, is_array, is_export))


def _lines(blocks: Iterator[bytes]) -> Iterator[Values]:
    return (((n, parse(line)) for n, line in lines) for lines in numbered_lines(blocks))


def _in_blocks(values: Iterator[Any]) -> Iterator[Values]:
    numbered = enumerate(values, 1)
    return (chain([first], islice(numbered, VALUES_AT_ONCE - 1)) for first in numbered)


def _parse_document(text: str) -> Any:
    """As a list of its values. A script may end in a semicolon, and a loop leaves a comma."""
    end = re.sub(r",?\s*(\]?)\s*;?$", r"\1", text[-100:], count=1)
    return parse(f"[{text[:-100]}{end}]")


def _starts_with_a_line(text: str) -> bool:
    first = re.match(r"([^\r\n]+)[\r\n]\s*\S", text)
    return bool(first and not isinstance(parse(first[1].strip()), BadLine))


def _is_lines(text: str, is_long: bool) -> bool:
    """Also if only the first line is bad, for others are whole objects."""
    if _ARRAY.match(text) or EXPORT.search(text):
        return _starts_with_a_line(text)
    first, *others = (line[0] for line in islice(re.finditer(r"[^\r\n]+", text), LINES_PROBED))
    has_objects = any(line[0] == "{" and isinstance(parse(line), dict) for line in [first, *others])
    return has_objects or first[0] != "{" or not (is_long or others)
