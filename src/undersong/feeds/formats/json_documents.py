"""Read a JSON document of any length, a record at a time."""

import codecs
import json
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

from undersong.core.errors import InputError
from undersong.feeds.limits import RECORD_BYTES, TOO_LONG

BLOCKS_AT_ONCE = 8  # more copies the text ahead less often, and takes more memory
DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
"""Takes NaN, a raw tab and half an emoji. No number becomes a float, so ids keep every digit."""
_TOKEN = re.compile(r"[^\s,:;]|\Z")  # a script may end in a semicolon, and a loop leaves a comma


class Document:
    """The standard decoder reads each record. This only steps from one to the next."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self.blocks = codecs.iterdecode(blocks, "utf-8", "surrogateescape")
        self.text, self.at, self.is_read = "", 0, False

    def records(self, is_long_export: bool) -> Iterator[Any]:
        """Its values, with the items of an array in the array's place."""
        try:
            while start := self._peek():
                if start == "[":
                    yield from (self._value() for _ in self._members())
                else:
                    yield from self._pages() if is_long_export else [self._value()]
        except RecursionError:
            raise InputError("its JSON is nested too deeply.") from None

    def _pages(self) -> Iterator[Any]:
        """A long export as many short ones, each with one item and the fields before it."""
        about: dict[str, Any] = {}
        for _ in self._members():
            key = str(self._value())
            if key in ("messages", "orderedItems"):
                yield from (about | {key: [self._value()]} for _ in self._members())
            elif key in ("chats", "left_chats"):
                yield from self._pages()
            elif key == "list":
                yield from (page for _ in self._members() for page in self._pages())
            else:
                about[key] = self._value()

    def _members(self) -> Iterator[None]:
        """Steps into an array or an object, and stops at each member for the caller to read."""
        self._peek()
        self.at += 1
        while self._peek() not in ("]", "}"):
            yield
        self.at += 1

    def _value(self) -> Any:
        """There is no telling where the next value starts after a bad one, so that is an error."""
        self._peek()
        try:
            value, self.at = DECODER.raw_decode(self.text, self.at)
        except (ValueError, ArithmeticError):
            cause = "is cut off or damaged" if self.is_read else f"is damaged, or has {TOO_LONG}"
            raise InputError(f"its JSON {cause}.") from None
        return value

    def _peek(self) -> str:
        """Goes to the next value or bracket, with text enough after it for the longest record."""
        while True:
            token = next(_TOKEN.finditer(self.text, self.at))
            self.at = token.start()
            if self.is_read or len(self.text) - self.at > RECORD_BYTES:
                return token[0]
            more = list(islice(self.blocks, BLOCKS_AT_ONCE))
            self.text, self.at, self.is_read = "".join([self.text[self.at :], *more]), 0, not more
