"""Split text into JSON values: one on each line, or the items of an array of any length."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from undersong.core.errors import InputError
from undersong.feeds.files.decoding import as_text, count_breaks, numbered_lines
from undersong.feeds.limits import RECORD_BYTES

LINES_PROBED = 20
# Numbers stay as they are written, so that a long id keeps every digit.
_decoder = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_SPACE = re.compile(r"[\s,]*")
_ARRAY = re.compile(rb"\s*\[\s*([{\[\]]|$)")


@dataclass(frozen=True)
class BadLine:
    problem: str
    content: str


Values = Iterable[tuple[int, Any]]
"""Those of one block, each after its line number. A line that is not JSON gives a `BadLine`.

Lines are parsed as they are asked for: objects that pile up keep the garbage collector busy.
"""


def split_values(blocks: Iterator[bytes]) -> Iterator[Values]:
    head = next(blocks, b"")
    blocks = chain([head], blocks)
    if _spans_lines(head):
        yield from _document(codecs.iterdecode(blocks, "utf-8", "surrogateescape"))
    else:
        for lines in numbered_lines(blocks):
            yield ((number, parse(line)) for number, line in lines)


def parse(line: str) -> Any:
    try:
        value, end = _decoder.raw_decode(line)
        if line[end:] in ("", ",") and isinstance(value, dict | list):
            return value
    except RecursionError:
        return BadLine("nested too deeply", line)
    except ValueError:
        pass
    return BadLine("not a JSON object", line)


def _spans_lines(head: bytes) -> bool:
    """Not so if only the first line is bad, for others are whole objects."""
    first, *others = map(as_text, head.lstrip().splitlines()[:LINES_PROBED] or [b""])
    if others and not isinstance(parse(first.strip()), BadLine):
        return False
    is_lines = any(isinstance(parse(line.rstrip()), dict) for line in others)
    return bool(_ARRAY.match(head)) or (first.startswith("{") and bool(others) and not is_lines)


def _document(blocks: Iterator[str]) -> Iterator[Values]:
    """There is no telling where the next item starts after a bad one, so that is an error."""
    text, line, in_array, failure = "", 1, False, None
    for block in blocks:
        text, start, counted, values, failure = text + block, 0, 0, [], None
        while (start := _SPACE.match(text, start).end()) < len(text):  # type: ignore[union-attr]
            line, counted = line + count_breaks(text[counted:start]), start
            if text[start] == ("]" if in_array else "["):
                in_array, start = not in_array, start + 1
            elif not in_array and text[start] == ";":
                start += 1
            else:
                try:
                    value, start = _decoder.raw_decode(text, start)
                except json.JSONDecodeError as error:  # the next block may complete it
                    failure = line + count_breaks(text[start : error.pos])
                    break
                except RecursionError:
                    raise InputError(f"the JSON at line {line} is nested too deeply.") from None
                values.append((line, value))
        # A carriage return waits for the line feed that may follow it.
        start -= start == len(text) and text.endswith("\r")
        line, text = line + count_breaks(text[counted:start]), text[start:]
        yield values
        if len(text) > RECORD_BYTES:
            raise InputError(
                f"its JSON is damaged at line {failure}, or the record at line {line} is longer "
                f"than the limit of {RECORD_BYTES // 10**6} MB."
            )
    if failure or in_array:
        raise InputError(f"its JSON is cut off or damaged at line {failure or line}.")
