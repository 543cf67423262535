"""Tell a file's format by its extension or, where that leaves doubt, by how it starts."""

import re

from undersong.feeds.files.decoding import read_bytes, read_utf8
from undersong.feeds.files.finding import EXTENSIONS, extension
from undersong.feeds.files.locations import File
from undersong.feeds.formats import delimited
from undersong.settings.feed import FeedSettings

_JSON = re.compile(rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*window\.YTD\.')
_PROSE = re.compile(rb'^(?!window\.YTD)[^\s{}\[\]"]', re.MULTILINE)  # a ticket may start with JSON
_MAGIC = {b"PAR1\x15": "parquet", b"PK\x03\x04": "workbook", b"\xd0\xcf\x11\xe0": "workbook"}


def choose_format(file: File, settings: FeedSettings) -> str:
    named = EXTENSIONS.get(extension(file.name))
    if settings.format:
        return settings.format
    if named and named != "lines" and extension(file.name) != ".xls":  # tools name text so too
        return named
    magic = next(read_bytes(file), b"")
    if stored := next((kind for mark, kind in _MAGIC.items() if magic.startswith(mark)), None):
        return stored
    start = next(read_utf8(file, settings.encoding, {}), b"")
    if _JSON.match(start) and 2 * len(_PROSE.findall(start)) <= len(start.splitlines()):
        return "json"
    if named != "lines" or settings.separator:
        return "delimited"
    # Excel saves "Unicode Text" as a table with tabs.
    separator, header = delimited.find_header(start, settings)
    if separator == "\t":
        is_table = len(header.columns) > 1 or ("text" in header.columns and header.width > 1)
    else:
        is_table = len(header.columns) > 1 and header.row == 1 and len(header.example) != 1
    return "delimited" if is_table else "lines"
