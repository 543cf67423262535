"""Rewrite delimited text so that each row is regular, and a stray quote spoils only its line.

Any CSV parser either drops such a quote, or lets it swallow the rows up to the next one.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from undersong.feeds.files.decoding import UNDECODABLE, as_text, count_breaks
from undersong.feeds.formats.header import Header
from undersong.feeds.formats.records import SPOILED
from undersong.feeds.limits import POST_CHARACTERS

_LINE = re.compile(r"(?!\Z)[^\r\n]*+\r?\n?")


@dataclass
class Mended:
    next_line: int
    rows: bytes = b""
    lines: list[int] = field(default_factory=list)
    problems: list[str | None] = field(default_factory=list)
    rest: bytes = b""
    """From a row that the next block may complete."""


def quotes_pair_up(block: bytes, separator: str) -> bool:
    """Whether each quote opens or closes a cell, or is doubled. If so, none is stray."""
    values = np.frombuffer(block, np.uint8)
    quotes = np.flatnonzero(values == ord('"'))
    beside = values.take(np.append(quotes[::2] - 1, quotes[1::2] + 1), mode="clip").tobytes()
    return len(quotes) % 2 == 0 and not beside.translate(None, f'{separator}"\r\n'.encode())


class Mender:
    def __init__(self, header: Header, separator: str, spaced: bool, discreet: bool) -> None:
        """`discreet` withholds the content of a bad row, which may be a private post."""
        self.header, self.given, self.discreet = header, separator, discreet
        self.separator = separator if separator.isascii() else "\x1f"  # Arrow takes one byte
        mark = re.escape(separator)
        cell = rf'{" *+" * spaced}("(?:[^"]++|"")*+"|(?!")[^{mark}\r\n]*+)'
        spare = rf'(?:{mark}(?:""|[^\S\r\n])*+)*+'
        self.row = re.compile(mark.join([cell] * header.width) + spare + r"(?:\r\n?|\n|\Z)")

    def mend(self, block: bytes, line: int, is_last: bool) -> Mended:
        text, at, rows, mended = as_text(block), 0, [], Mended(line)
        cells: Sequence[str]
        while found := _LINE.match(text, at):
            if row := self.row.match(text, at):
                found, cells, problem = row, row.groups(), None
            elif is_last or len(text) - at > 2 * POST_CHARACTERS:
                cells, problem = self._irregular(found[0].rstrip("\r\n"))
            else:
                break  # its closing quote may be in the next block
            if cells:
                if UNDECODABLE.search("".join([cells[n] for n in self.header.positions])):
                    problem = SPOILED
                rows.append(self.separator.join(cells) + "\n")
                mended.lines.append(mended.next_line)
                mended.problems.append(problem)
            mended.next_line += count_breaks(found[0])
            at = found.end()
        mended.rows = "".join(rows).encode(errors="ignore")
        mended.rest = text[at:].encode(errors="surrogateescape")
        return mended

    def _irregular(self, line: str) -> tuple[Sequence[str], str | None]:
        """The cells of a line that is no row as it stands, and why it stays unusable."""
        # Spark and MySQL escape with backslashes.
        unescaped = re.sub(r"\\(.)", lambda escape: escape[1].replace('"', '""'), line)
        if '\\"' in line and (found := self.row.match(unescaped)):
            return found.groups(), None
        width = self.header.width
        cells = [line.strip()] if len(self.header.names) == 1 else line.split(self.given)
        if self.header.is_layout(cells):
            return [], None
        # Some tools never quote, so a quote that pairs with none is just a character.
        is_plain = width == 1 or not quotes_pair_up(line.encode(errors="replace"), self.given)
        if is_plain and len(cells) >= width and not "".join(cells[width:]).strip():
            return list(map(_quoted, cells[:width])), None
        # The whole line stands in for the text, for the quarantine file.
        cells = [""] * width
        cells[self.header.positions[0]] = _quoted("(withheld)" if self.discreet else line.strip())
        return cells, "wrong number of fields"


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'
