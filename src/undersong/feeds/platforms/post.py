"""What a JSON record becomes. Its numbers are strings, as they were written."""

from typing import Any, NamedTuple

Object = dict[str, Any]
_ESCAPES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&amp;": "&"}


class Post(NamedTuple):
    """The fields are those of `ROW_SCHEMA`, before times and marks are parsed."""

    id: str | None = None
    text: str | None = None
    time: str | None = None
    author: str | None = None
    revision: int | None = None
    identity: str | None = None
    deleted_with: list[str] | None = None
    clock: str | None = None
    label: str | None = None
    deleted: str | None = None
    visibility: str | None = None
    skipped: bool = False
    problem: str | None = None
    source: Object | None = None
    """The post's own object, in which options such as --label find their fields."""


NOT_A_POST = Post(skipped=True)


def deletion(post_id: str) -> Post:
    return Post(post_id, revision=0, deleted="true")


def unescape(text: str) -> str:
    """Only what X and Reddit escape: a browser would read the "&copy=1" of a link as "©=1"."""
    if "&" in text:
        for escape, character in _ESCAPES.items():
            text = text.replace(escape, character)
    return text
