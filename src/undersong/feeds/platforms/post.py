"""What a JSON record becomes."""

from typing import NamedTuple

from undersong.feeds.formats.json_fields import Object
from undersong.feeds.schema import CLOSURE


class Post(NamedTuple):
    """The fields are those of `ROW_SCHEMA`, before times and marks are parsed."""

    id: str | None = None
    text: str | None = None
    time: str | None = None
    author: str | None = None
    revision: int | None = None
    identity: str | None = None
    deleted_with: tuple[str, ...] | None = None
    clock: str | None = None
    label: str | None = None
    deleted: str | None = None
    visibility: str | None = None
    skipped: bool = False
    problem: str | None = None
    source: Object | None = None
    """The post's own object, in which options such as --label find their fields."""


NOT_A_POST = Post(skipped=True)


def deletion(name: str) -> Post:
    """A workspace remembers it for good, so the name must mean nothing else on any platform."""
    return Post(name, revision=0, deleted="true")


def closure(account: str, time: str | None) -> Post:
    """It deletes the account's posts so far. Those that it writes after coming back stay."""
    is_time = isinstance(time, str) and len(time) >= len("YYYY-MM-DD")  # a bad one must not undo it
    return Post(account, time=time if is_time else None, revision=CLOSURE, deleted="true")
