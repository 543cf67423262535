"""JSON: a platform's own records, or any objects."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from undersong.core.errors import InputError
from undersong.feeds.columns import require_columns
from undersong.feeds.files.decoding import read_utf8
from undersong.feeds.files.locations import File
from undersong.feeds.formats.json_fields import Keys, Object, field_paths, getter
from undersong.feeds.formats.json_layout import Roles, find_lists
from undersong.feeds.formats.json_values import BadLine, split_values
from undersong.feeds.formats.records import as_table
from undersong.feeds.platforms import x_archive
from undersong.feeds.platforms.options import Options
from undersong.feeds.platforms.post import Post
from undersong.feeds.platforms.recognising import Recogniser
from undersong.settings.feed import FeedSettings

FIRST_VALUES = 5000  # more would show rare fields before any record is read, and take more memory
LATER_VALUES = 25  # more would outlive a garbage collection; fewer repeat each step's fixed cost
FIELDS_NOTED = 100  # more would tell wide files apart better, and lengthen every summary

Numbered = list[tuple[int, Any]]


def read(file: File, settings: FeedSettings, notes: dict[str, Any]) -> Iterator[pa.Table]:
    text = read_utf8(file, settings.encoding, notes)
    start = next(text, b"")
    if is_archive := x_archive.PREFIX.match(start):
        blocks = x_archive.read_values(file, start, text)
    else:
        blocks = split_values(chain([start], text))
    reader = _Reader(settings, notes)
    for values in blocks:
        rows = []
        while some := list(islice(values, LATER_VALUES if reader.lines else FIRST_VALUES)):
            rows += reader.rows(some)
        if rows:
            yield as_table(["line", *Post._fields[:-1]], rows)
    if platforms := ["x-archive"] if is_archive else list(reader.recogniser.platforms):
        notes["platforms"] = platforms
    elif reader.examples:
        require_columns(list(reader.examples), settings, reader.examples.values())
    if reader.bad_lines > reader.lines / 2:
        raise InputError(f"most of its rows are bad ({reader.problem}).")


class _Reader:
    """Each record is read by the platform that it is from, or else by its fields' names."""

    def __init__(self, settings: FeedSettings, notes: dict[str, Any]) -> None:
        self.settings, self.notes = settings, notes
        self.recogniser = Recogniser(settings.platform)
        self.roles, self.options = Roles(settings), Options(settings)
        self.lists: list[Keys] | None = None
        self.examples: dict[str, Any] = {}
        """A value of each plain field."""
        self.lines, self.bad_lines, self.problem = 0, 0, ""

    def rows(self, values: Numbered) -> list[tuple[Any, ...]]:
        """A line number, then a `Post` without its source."""
        self.lines += len(values)
        found = [(line, item) for line, value in values for item in self.recogniser.split(value)]
        if any(type(item) is not Post for _, item in found):
            found = self._with_plain_posts(found)
        self.options.learn([post.source for _, post in found if post.source])
        if self.options.columns or self.options.unwanted:
            self.notes["columns"] |= self.options.columns
            found = [(line, self.options.applied(post)) for line, post in found]
        return [(line, *post[:-1]) for line, post in found]

    def _with_plain_posts(self, found: Numbered) -> Numbered:
        if self.lists is None and (records := _objects(found)):
            self.lists = [] if self.recogniser.platforms else find_lists(records, self.settings)
        if self.lists:
            self.notes["list"] = ", ".join(map(".".join, self.lists))
            found = [(line, item) for line, outer in found for item in self._unwrapped(outer)]
        if self.recogniser.stated:
            found = [(line, self.recogniser.as_stated(item)) for line, item in found]
        if records := _objects(found):
            self._learn_fields(records)
        return [(line, item if type(item) is Post else self._plain(item)) for line, item in found]

    def _unwrapped(self, record: Any) -> list[Any]:
        held = (getter([keys])(record) for keys in self.lists or () if isinstance(record, dict))
        lists = [items for items in held if isinstance(items, list)]
        return self.recogniser.split(list(chain(*lists))) if lists else [record]

    def _learn_fields(self, records: list[Object]) -> None:
        paths = field_paths(records)
        self.roles.learn(paths)
        for name, keys in paths.items():
            is_noted = len(self.examples) < FIELDS_NOTED or name in self.roles.columns.values()
            if is_noted and name not in self.examples:
                self.examples[name] = next(filter(None, map(getter([keys]), records)), None)
        self.notes["columns"] |= self.roles.columns
        self.notes["header"] = list(self.examples)[:FIELDS_NOTED]

    def _plain(self, record: Any) -> Post:
        if not isinstance(record, dict):
            bad = record if isinstance(record, BadLine) else BadLine("not a JSON object", "")
            self.bad_lines, self.problem = self.bad_lines + 1, bad.problem
            # What is left of a platform's record may be a private post.
            may_be_private = self.recogniser.platforms or "visibility" in self.roles.columns
            return Post(problem=bad.problem, text=None if may_be_private else bad.content)
        values = {role: get(record) for role, get in self.roles.getters.items()}
        if not isinstance(text := values.get("text"), str):
            is_null = text is None and self.roles.columns.get("text") in field_paths([record])
            values |= {"text": None, "problem": None if is_null else "no text field"}
        return Post(**values)


def _objects(found: Numbered) -> list[Object]:
    return [item for _, item in found if type(item) is dict]
