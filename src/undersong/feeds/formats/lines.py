"""Plain text: one post on each line."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from undersong.feeds.columns import require_columns
from undersong.feeds.files.decoding import numbered_lines, read_utf8
from undersong.feeds.files.locations import File
from undersong.feeds.formats.records import as_table
from undersong.settings.feed import FeedSettings


def read(file: File, settings: FeedSettings, notes: dict[str, Any]) -> Iterator[pa.Table]:
    notes["columns"] = {"text": require_columns([settings.text or "text"], settings)["text"]}
    for lines in numbered_lines(read_utf8(file, settings.encoding, notes)):
        if posts := [(number, None, text) for number, text in lines]:
            yield as_table(["line", "problem", "text"], posts)
