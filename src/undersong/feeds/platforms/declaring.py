"""What a platform is declared with: the shapes of its records, and where a post's fields are."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from undersong.feeds.formats.json_fields import Getter, Object, getter
from undersong.feeds.platforms.post import NOT_A_POST, Post

MALFORMED = (AttributeError, LookupError, TypeError, ValueError)
TRUE = (True, "true", "True", "1")


def at(paths: str) -> Getter:
    """The first value among paths such as `user.id|user_id`."""
    return getter([tuple(path.split(".")) for path in paths.split("|")])


def says(paths: str, *values: object) -> Getter:
    get = at(paths)
    return lambda record: get(record) in values


def starts(paths: str, *prefixes: str) -> Getter:
    get = at(paths)
    return lambda record: str(get(record)).startswith(prefixes)


def edited_at(paths: str) -> Getter:
    """A revision that grows with the time of an edit. Old dumps say only that there was one."""
    get = at(paths)

    def revision(record: Object) -> int:
        time = get(record)
        return int(re.sub(r"\D", "", str(time).partition(".")[0])[:14] or 1) if time else 0

    return revision


def skip(record: Object) -> Post:
    return NOT_A_POST


@dataclass(frozen=True)
class Shape:
    """A kind of record."""

    marks: str
    """The fields that it always has, as in `id text|body`."""
    read: Callable[[Object], Post | Iterable[Post | Object]]
    """Gives posts, or the records that it wraps, which are recognised in their turn."""
    others: str | None = None
    """If given, it has no other fields than its marks and these."""
    when: Getter | None = None
    """A further test, where others may use the same names."""
    outermost: bool = False
    """Too plain to be recognised inside a record of unknown shape."""

    def fits(self, keys: set[str]) -> bool:
        marks = [set(mark.split("|")) for mark in self.marks.split()]
        has_others = self.others is not None and keys.difference(*marks, self.others.split())
        return all(keys & mark for mark in marks) and not has_others


@dataclass(frozen=True)
class Fields:
    """Where the parts of a post are."""

    id: Getter
    text: Getter
    time: Getter
    author: Getter
    revision: Getter
    """Of a post's copies, the one with the highest counts."""
    hidden: Getter | None = None
    """Whether it is private, or no post."""
    placeholder: re.Pattern[str] | None = None
    """What the platform writes in the place of a text that it withholds."""
    identity: Getter | None = None
    """What its revisions share, where that is not the id."""
    names: Getter | None = None
    """A tuple of the other names by which a deletion reaches it, such as its account's."""
    original: Getter | None = None
    """Of a repost, which has the original's text, and is hidden or deleted with it."""

    def read(self, record: Object) -> Post:
        try:
            original = self.original and self.original(record)
            if self.hidden and (self.hidden(record) or (original and self.hidden(original))):
                return NOT_A_POST
            text = (original and self.text(original)) or self.text(record)
            if self.placeholder and self.placeholder.fullmatch(text):
                return NOT_A_POST
            names = self.names(record) if self.names else ()
            if original and self.names:
                names += tuple(filter(None, [self.id(original), *self.names(original)]))
            post_id = self.id(record)
            return Post(
                post_id,
                text,
                self.time(record),
                self.author(record),
                self.revision(record) if post_id else None,
                self.identity and self.identity(record),
                names,
                source=record,
            )
        except MALFORMED:
            return Post(problem="not a whole post")
