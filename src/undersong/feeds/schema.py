"""The columns of a post, and of the rows that every file is read into."""

import pyarrow as pa

TEXT = pa.large_string()
NAMES = pa.list_(TEXT)
TIME = pa.timestamp("us", "UTC")
WITHDRAWN = "[deleted]"
"""As a text, it deletes the rows that have the same id and time. So does "[removed]"."""
CLOSURE = -1
"""As a revision, it marks the notice that an account has closed, at the row's time if any."""

_POST = {
    "id": TEXT,  # null where the file has none, or a spreadsheet has damaged it
    "text": TEXT,  # never null
    "time": TIME,
    "author": TEXT,
    "label": TEXT,
}
_LINKS = {
    # Set where a platform vouches for the id. Of a post's rows, the highest revision counts.
    "revision": pa.int64(),
    "identity": TEXT,  # what a post's revisions share, where that is not the id
    "deleted_with": NAMES,  # an alias, its account, what it reposts: a deletion may name any
}
_ROW = {
    "file": TEXT,
    "line": pa.int64(),
    "problem": TEXT,  # why the row cannot be used
    "deleted": pa.bool_(),
    "skipped": pa.bool_(),  # not a post by design, so it has no text
    "content": pa.uint64(),  # of a row without an id, the hash from which one is made up
}
POST_COLUMNS, LINK_COLUMNS = list(_POST), list(_LINKS)
ROW_SCHEMA = pa.schema(_POST | _LINKS | _ROW)


def labelled_columns(*added: str) -> list[str]:
    """As people read them: the post, what a model `added`, and then the rest."""
    first = ["id", "time", "text"]
    return [*first, *added, *(name for name in POST_COLUMNS if name not in first)]
