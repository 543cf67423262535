"""Split text into JSON values: one on each line, or the items of a document of any length."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, islice
from typing import Any

import msgspec

from undersong.feeds.files.decoding import as_text, numbered_lines
from undersong.feeds.formats.json_documents import DECODER, Document
from undersong.feeds.limits import RECORD_BYTES

LINES_PROBED = 20  # more would find lines behind a longer damaged start
VALUES_AT_ONCE = 5000  # of a document; fewer take less memory, and more time

_fast = msgspec.json.Decoder(float_hook=Decimal)  # the standard one is up to a third slower
_ARRAY = re.compile(r"\[\s*([{\[\]]|$)")
# Those of Mastodon and Telegram are one object of any length.
_EXPORT = re.compile(r'"orderedItems"\s*:|"type":\s*"\w+",\s*"id":\s*\d+,\s*"messages"')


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
            return DECODER.decode(text.rstrip(",;"))
    except RecursionError:
        return BadLine("nested too deeply", text)
    except (ValueError, ArithmeticError):
        return BadLine("not a JSON object", text)


def split_values(blocks: Iterator[bytes]) -> Iterator[Values]:
    """A block at a time, each to be used up before the next, and parsed only as it is."""
    head, size = [], 0
    for block in blocks:
        head.append(block)
        size += len(block)
        if size > RECORD_BYTES or (len(head) == 1 and _starts_with_a_line(as_text(block))):
            break
    blocks, text = chain(head, blocks), as_text(b"".join(head)).strip()
    if _starts_with_a_line(text) or _has_a_bad_first_line(text):
        return (((n, parse(line)) for n, line in lines) for lines in numbered_lines(blocks))
    is_long_export = size > RECORD_BYTES and bool(_EXPORT.search(text))
    numbered = enumerate(Document(blocks).records(is_long_export), 1)
    return (chain([first], islice(numbered, VALUES_AT_ONCE - 1)) for first in numbered)


def _starts_with_a_line(text: str) -> bool:
    first = re.match(r"\s*+([^\r\n]++)[\r\n]\s*\S", text)
    return bool(first and not isinstance(parse(first[1].strip()), BadLine))


def _has_a_bad_first_line(text: str) -> bool:
    """Later lines are whole objects, and not because a document lists its items that way."""
    if _ARRAY.match(text) or _EXPORT.search(text):
        return False
    lines = (line[0] for line in islice(re.finditer(r"[^\r\n]+", text), 1, LINES_PROBED))
    has_objects = any(line[0] == "{" and isinstance(parse(line), dict) for line in lines)
    return (has_objects or not text.startswith("{")) and isinstance(parse(text), BadLine)
