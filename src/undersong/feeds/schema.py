"""The rows that every file is read into."""

import pyarrow as pa

TEXT = pa.large_string()
NAMES = pa.list_(TEXT)
TIME = pa.timestamp("us", "UTC")
POST_COLUMNS = ["id", "text", "time", "author", "label"]
ROW_SCHEMA = pa.schema(
    {
        "id": TEXT,  # null where the file has none, or a spreadsheet has damaged it
        "text": TEXT,  # never null
        "time": TIME,
        "author": TEXT,
        "label": TEXT,
        "file": TEXT,
        "line": pa.int64(),
        "problem": TEXT,  # why the row cannot be used
        "deleted": pa.bool_(),
        "skipped": pa.bool_(),  # not a post by design, so it has no text
        # Set where a platform vouches for the id. Of a post's rows, the highest revision counts.
        "revision": pa.int64(),
        "identity": TEXT,  # what a post's revisions share, where that is not the id
        # Other names by which a deletion reaches the row: an alias, its account, what it reposts.
        "deleted_with": NAMES,
    }
)
