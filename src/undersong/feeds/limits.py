"""Limits on what is read. They lie well above real data, and they bound memory."""

from undersong.core.errors import InputError

ROWS_PER_CHUNK = 100_000
RECORD_BYTES = 32_000_000  # a page of 500 posts from X is a few million
POST_CHARACTERS = 1_000_000
WORKBOOK_BYTES = 2**31  # unzipped; a sheet is held whole


def require_short_line(block: bytes, line: int) -> None:
    """For a block of whole lines, of which only the first can be so long."""
    if len(block) > RECORD_BYTES and not any(mark in block[:RECORD_BYTES] for mark in b"\r\n"):
        raise InputError(
            f"the record at line {line} is longer than the limit of {RECORD_BYTES // 10**6} MB."
        )
