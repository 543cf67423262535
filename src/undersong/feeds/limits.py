"""Limits on what is read. They lie well above real data, and they bound memory."""

ROWS_PER_CHUNK = 100_000
RECORD_BYTES = 32_000_000  # a page of 500 posts from X is a few million
TOO_LONG = f"a record that is longer than the limit of {RECORD_BYTES // 10**6} MB"
POST_CHARACTERS = 1_000_000
WORKBOOK_BYTES = 2**31  # unzipped; a sheet is held whole
