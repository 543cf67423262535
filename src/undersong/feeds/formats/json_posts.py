"""JSON: a platform's own records, or any objects."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import pyarrow as pa

from undersong.core.errors import InputError
from undersong.feeds.columns import ROLES, match_columns, require_columns, text_rank
from undersong.feeds.files.decoding import read_utf8
from undersong.feeds.files.locations import File
from undersong.feeds.formats.json_fields import Keys, field_paths, first_value, look_up
from undersong.feeds.formats.json_values import BadLine, Values, split_values
from undersong.feeds.formats.records import as_table
from undersong.feeds.platforms import PLATFORMS, x_archive
from undersong.feeds.platforms.post import Object, Post
from undersong.settings.feed import NO_COLUMN, FeedSettings

RECORDS_SEARCHED, BLOCKS_SEARCHED = 5000, 16
_ABSENT = object()
_USUAL_LISTS = ("data", "results", "items", "records", "rows", "posts", "tweets", "statuses")
_PRIVATE_LIST = re.compile(r"(?i)direct|private|^dms?(_|$)")
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError)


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
        records = [item for value in head[:RECORDS_SEARCHED] for item in _items(value)]
        self.lists = self._find_lists(self._unclaimed(records))
        records = [item for record in records for item in self._unwrapped(record)]
        claimed = (post for record in records for post in self._claimed(record) or ())
        self.overrides = self._overrides([post for post in claimed if post.source])
        self.fields = self._plain_fields(self._unclaimed(records))

    def records(self, values: Values) -> Iterator[tuple[Any, ...]]:
        """A line number, then a `Post` without its source."""
        for line, value in values:
            self.lines += 1
            for outer in _items(value):
                for record in self._unwrapped(outer):
                    if (posts := self._claimed(record)) is None:
                        posts = [self._plain(record)]
                    elif self.overrides:
                        posts = list(map(self._overridden, posts))
                    for post in posts:
                        yield (line, *post[:-1])

    def _claimed(self, record: Any) -> list[Post] | None:
        for name, platform in self.platforms.items() if isinstance(record, dict) else ():
            if self.settings.platform or platform.claims(record):
                if name not in self.found:
                    self.found.append(name)
                    self.platforms = {name: platform} | self.platforms  # asked first from now on
                    self.notes.setdefault("platforms", []).append(name)
                try:
                    return platform.posts(record)
                except _MALFORMED:
                    return [Post(problem=f"not a whole {name} record")]
        return None

    def _unclaimed(self, records: list[Any]) -> list[Object]:
        return [r for r in records if isinstance(r, dict) and self._claimed(r) is None]

    def _find_lists(self, records: list[Object]) -> list[Keys]:
        """Those that hold the posts, as in `{"count": 2, "results": [...]}`."""
        if self.found or not records:
            return []
        lists = {
            keys: items
            for keys in field_paths(records[:1]).values()
            if _is_list_of_objects(items := look_up(records[0], keys))
            and (len(keys) == 1 or keys[-1] in _USUAL_LISTS)
            and not _PRIVATE_LIST.search(keys[-1])
        }
        if not lists:
            return []
        columns = {keys: self._columns_of(items) for keys, items in lists.items()}
        best = max(lists, key=lambda keys: ("text" in columns[keys], -len(keys), len(lists[keys])))
        outer, inner = self._columns_of(records), columns[best]
        # A post may have a list too, as of its replies or its hashtags.
        if "text" in outer:
            is_fuller = len(records) == 1 and len(inner) > len(outer)
            is_likelier = "text" in inner and text_rank(inner["text"]) < text_rank(outer["text"])
            wraps = is_likelier and (is_fuller or best[-1] in _USUAL_LISTS)
        elif len(records) == 1:
            wraps = len(inner) >= len(outer) or ("text" in inner and best[-1] in _USUAL_LISTS)
        else:
            wraps = len(inner) > max(len(outer), 1)
        if not wraps:
            return []
        alike = (keys for keys in lists if "text" in inner and columns[keys] == inner)
        found = [keys for keys in alike if keys[:-1] == best[:-1]] or [best]
        self.notes["list"] = ", ".join(map(".".join, found))
        return found

    def _columns_of(self, records: list[Object]) -> dict[str, str]:
        return match_columns(list(field_paths(records[:RECORDS_SEARCHED])), self.settings)

    def _unwrapped(self, record: Any) -> Any:
        if not self.lists:
            return (record,)
        lists = [items for keys in self.lists if isinstance(items := look_up(record, keys), list)]
        return chain(*lists) if lists else (record,)

    def _plain_fields(self, records: list[Object]) -> dict[str, Keys]:
        paths = field_paths(records[:RECORDS_SEARCHED])
        if self.found or not records:
            columns = match_columns(list(paths), self.settings)
        else:
            example = (first_value(records, keys) for keys in paths.values())
            columns = require_columns(list(paths), self.settings, example)
        self.notes["columns"] |= columns
        return {role: paths[name] for role, name in columns.items() if role in Post._fields}

    def _overrides(self, posts: list[Post]) -> dict[str, Keys]:
        """A platform knows its own text, id, time and author, but options may name others."""
        paths = field_paths([post.source for post in posts])
        open_roles = ["label", "deleted"]
        if {"x-v1", "x-v2"} & set(self.found):  # scrapers keep its shape, and rename these
            open_roles += [r for r in ("time", "author") if not any(getattr(p, r) for p in posts)]
        columns = {
            role: name
            for role, name in match_columns(list(paths), self.settings).items()
            if role in open_roles or getattr(self.settings, role, None)
        }
        self.notes["columns"] |= columns
        unwanted = {role: ("",) for role in ROLES if getattr(self.settings, role) == NO_COLUMN}
        return unwanted | {role: paths[name] for role, name in columns.items()}

    def _overridden(self, post: Post) -> Post:
        if post.source is None:
            return post
        values = {role: look_up(post.source, keys) for role, keys in self.overrides.items()}
        if "id" in values:  # the platform vouches for its own ids only
            values |= {"revision": None, "identity": None}
        return post._replace(**values)

    def _plain(self, record: Any) -> Post:
        if not isinstance(record, dict):
            bad = record if isinstance(record, BadLine) else BadLine("not a JSON object", "")
            self.bad_lines, self.problem = self.bad_lines + 1, bad.problem
            # What is left of a platform's record may be a private post.
            may_be_private = self.found or "visibility" in self.fields
            return Post(problem=bad.problem, text=None if may_be_private else bad.content)
        values = {role: look_up(record, keys) for role, keys in self.fields.items()}
        if not isinstance(values.get("text"), str):
            keys = self.fields.get("text")
            if not keys or look_up(record, keys, _ABSENT) is not None:
                values |= {"problem": "no text field", "text": None}
        return Post(**values)


def _items(value: Any) -> Any:
    return value if isinstance(value, list) else (value,)


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)
