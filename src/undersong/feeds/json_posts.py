"""JSON: a platform's own records, or any objects. A nested field is named as in `user.name`."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

from undersong.core.errors import InputError
from undersong.feeds.columns import ROLES, match_columns, require_columns
from undersong.feeds.decoding import read_utf8
from undersong.feeds.json_values import BadLine, Values, split_values
from undersong.feeds.locations import File
from undersong.feeds.platforms import PLATFORMS, x_archive
from undersong.feeds.platforms.post import Object, Post
from undersong.feeds.records import as_table
from undersong.feeds.settings import NO_COLUMN, FeedSettings

RECORDS_SEARCHED, BLOCKS_SEARCHED, DEPTH_SEARCHED = 5000, 16, 4
_ABSENT = object()
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError)

Keys = tuple[str, ...]


def read(file: File, settings: FeedSettings, notes: dict[str, Any]) -> Iterator[pa.Table]:
    text = read_utf8(file, settings.encoding, notes)
    start = next(text, b"")
    if x_archive.PREFIX.match(start):
        notes["platforms"] = ["x-archive"]
        blocks = x_archive.read_values(file, start, text)
    else:
        blocks = split_values(chain([start], text))
    head: list[list[Any]] = []
    for values in blocks:
        head.append(list(values))
        if sum(map(len, head)) >= RECORDS_SEARCHED or len(head) >= BLOCKS_SEARCHED:
            break
    reader = _Reader(settings, [value for values in head for _, value in values], notes)
    for values in chain((head.pop(0) for _ in range(len(head))), blocks):
        if records := list(reader.records(values)):
            yield as_table(["line", *Post._fields[:-1]], records)
    if reader.bad_lines > reader.lines / 2:
        raise InputError(f"most of its rows are bad ({reader.problem}).")


class _Reader:
    """Each record goes to the platform that claims it, or else is read by its fields' names."""

    def __init__(self, settings: FeedSettings, head: list[Any], notes: dict[str, Any]) -> None:
        self.settings, self.notes = settings, notes
        self.platforms = {
            name: platform
            for name, platform in PLATFORMS.items()
            if settings.platform in (None, name)
        }
        self.found: list[str] = []
        self.lines, self.bad_lines, self.problem = 0, 0, ""
        self.wrapper: str | None = None
        plain, claimed = [], []
        for record in (r for value in head[:RECORDS_SEARCHED] for r in _items(value)):
            if isinstance(record, dict):
                posts = self._claimed(record)
                plain += [record] * (posts is None)
                claimed += [post.source for post in posts or [] if post.source]
        self.fields = self._plain_fields(plain)
        self.overrides = self._overrides(claimed)

    def records(self, values: Values) -> Iterator[tuple[Any, ...]]:
        """A line number, then a `Post` without its source."""
        for line, value in values:
            self.lines += 1
            for record in _items(value):
                if not isinstance(record, dict):
                    posts = [self._bad(record)]
                elif (claimed := self._claimed(record)) is None:
                    posts = list(map(self._plain, self._unwrapped(record)))
                else:
                    posts = list(map(self._overridden, claimed)) if self.overrides else claimed
                for post in posts:
                    yield (line, *post[:-1])

    def _claimed(self, record: Object) -> list[Post] | None:
        for name, platform in self.platforms.items():
            if self.settings.platform or platform.claims(record):
                if name not in self.found:
                    self.found.append(name)
                    self.platforms = {name: platform} | self.platforms  # asked first from now on
                    self.notes["platforms"] = [*self.notes.get("platforms", []), name]
                try:
                    return platform.posts(record)
                except _MALFORMED:
                    return [Post(problem=f"not a whole {name} record")]
        return None

    def _plain_fields(self, records: list[Object]) -> dict[str, Keys]:
        if not records:
            return {}
        paths = _paths(records)
        if "text" not in match_columns(list(paths), self.settings) or len(records) == 1:
            lists = {key: value for key, value in records[0].items() if _is_list_of_objects(value)}
            wrapper = max(lists, key=lambda key: len(lists[key]), default=None)
            if wrapper and (inner := _paths(lists[wrapper][:RECORDS_SEARCHED])):
                roles = (match_columns(list(p), self.settings) for p in (inner, paths))
                if len(next(roles)) >= len(next(roles)):
                    self.wrapper = self.notes["list"] = wrapper
                    paths, records = inner, lists[wrapper]
        names = list(paths)
        example = (_example(records, keys) for keys in paths.values())
        if self.found:
            columns = match_columns(names, self.settings)
        else:
            columns = require_columns(names, self.settings, example)
        self.notes["columns"] = columns
        return {role: paths[name] for role, name in columns.items()}

    def _overrides(self, posts: list[Object]) -> dict[str, Keys]:
        """A platform knows its own text, id, time and author, but options may name others."""
        paths = _paths(posts)
        columns = {
            role: name
            for role, name in match_columns(list(paths), self.settings).items()
            if role in ("label", "deleted") or getattr(self.settings, role, None)
        }
        self.notes["columns"] = self.notes["columns"] | columns
        unwanted = {role: ("",) for role in ROLES if getattr(self.settings, role) == NO_COLUMN}
        return unwanted | {role: paths[name] for role, name in columns.items()}

    def _overridden(self, post: Post) -> Post:
        if post.source is None:
            return post
        values = {role: _look_up(post.source, keys) for role, keys in self.overrides.items()}
        if "id" in values:  # the platform vouches for its own ids only
            values |= {"revision": None, "identity": None}
        return post._replace(**values)

    def _unwrapped(self, record: Object) -> list[Any]:
        items = record.get(self.wrapper) if self.wrapper else None
        return items if isinstance(items, list) else [record]

    def _plain(self, record: Any) -> Post:
        values = {role: _look_up(record, keys) for role, keys in self.fields.items()}
        if values.get("text") is None and not self._has_null_text(record):
            values["problem"] = "no text field"
        elif not isinstance(values["text"], str | None):
            values |= {"problem": "no text field", "text": None}
        return Post(**values)

    def _has_null_text(self, record: Any) -> bool:
        return "text" in self.fields and _look_up(record, self.fields["text"], _ABSENT) is None

    def _bad(self, value: Any) -> Post:
        bad = value if isinstance(value, BadLine) else BadLine("not a JSON object", "")
        self.bad_lines, self.problem = self.bad_lines + 1, bad.problem
        # What is left of a platform's record may be a private post.
        return Post(problem=bad.problem, text=None if self.found else bad.content)


def _items(value: Any) -> Any:
    return value if isinstance(value, list) else (value,)


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _paths(records: list[Any]) -> dict[str, Keys]:
    found: dict[Keys, None] = {}

    def visit(fields: Object, above: Keys) -> None:
        for key, value in fields.items():
            if not isinstance(value, dict):
                found[(*above, key)] = None
            elif len(above) + 1 < DEPTH_SEARCHED:
                visit(value, (*above, key))

    for record in records:
        if isinstance(record, dict):
            visit(record, ())
    return {".".join(keys): keys for keys in found}


def _example(records: list[Object], keys: Keys) -> object:
    return next(filter(None, (_look_up(record, keys) for record in records)), None)


def _look_up(value: Any, keys: Keys, absent: object = None) -> Any:
    try:
        for key in keys:
            value = value[key]
    except (KeyError, TypeError):
        return absent
    return value
