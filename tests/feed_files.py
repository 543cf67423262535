"""Small feeds on disk, and every row that is read from them."""

import json
from unittest.mock import patch

import pyarrow as pa

from undersong.feeds.files import decoding
from undersong.feeds.reading import read_chunks
from undersong.feeds.schema import ROW_SCHEMA
from undersong.settings.feed import FeedSettings


def saved(folder, content, name="feed.csv"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def json_lines(folder, *records, name="feed.jsonl"):
    return saved(folder, "".join(json.dumps(record) + "\n" for record in records), name)


def rows_of(path, block=decoding.BYTES_PER_BLOCK, **settings):
    """A small `block` makes rows straddle blocks."""
    with patch.object(decoding, "BYTES_PER_BLOCK", block):
        chunks = list(read_chunks(path, FeedSettings(**settings), {}))
    return pa.concat_tables([ROW_SCHEMA.empty_table(), *chunks]).to_pandas()


def notes_of(path, **settings):
    notes = {}
    list(read_chunks(path, FeedSettings(**settings), notes))
    return json.loads(json.dumps(notes))
