"""Find the platforms' records in JSON, however a page, an envelope or a tool has wrapped them."""

import re
from functools import lru_cache
from typing import Any

from undersong.feeds.formats.json_fields import Object, nested
from undersong.feeds.formats.json_layout import PRIVATE_LIST
from undersong.feeds.platforms import PLATFORMS
from undersong.feeds.platforms.declaring import MALFORMED, Shape
from undersong.feeds.platforms.post import NOT_A_POST, Post

CONTEXT = re.compile(r"(?i)quot|embed|pinned|retweet|repost|reblog|includes|reply_?to|^reply$")
"""Names an object that is shown beside a post, and was not asked for."""

Found = list[Post | Object]
"""Posts, and the objects of unknown shape that were listed among them."""


class Recogniser:
    def __init__(self, stated: str | None) -> None:
        self.stated = stated if stated in PLATFORMS else None
        self.platforms: dict[str, None] = {}
        """Those seen so far, in order."""

    def split(self, value: Any) -> list[Any]:
        """The posts of a value. What no platform knows stays as it is."""
        try:
            if type(value) is dict:
                return self._find(value) or [value]
            if type(value) is list:
                return [found for item in value for found in self.split(item)]
        except RecursionError:
            return [Post(problem="nested too deeply")]
        return [value]

    def as_stated(self, record: Any) -> Any:
        """A record that lacks the marks of the platform that an option names."""
        if not self.stated or type(record) is not dict:
            return record
        post = self._read(record, self.stated, PLATFORMS[self.stated][0])[0]
        is_empty = isinstance(post, Post) and post.text == ""
        return Post(problem=f"not a whole {self.stated} record") if is_empty else post

    def _find(self, record: Object, outermost: bool = True) -> Found:
        """Nothing if it is no platform's record, and holds none."""
        shapes = _marked(tuple(record))
        if shapes is None:
            return self._find(nested(record), outermost)
        for platform, shape, first_mark in shapes:
            if record.get(first_mark, True) is None:  # saved from a table, with a null in each gap
                return self._find(nested(record), outermost)
            if (outermost or not shape.outermost) and (not shape.when or shape.when(record)):
                return self._read(record, platform, shape)
        found: Found = []
        context: Found = []
        for key, value in record.items():
            if isinstance(value, dict):
                (context if CONTEXT.search(key) else found).extend(self._find(value, False))
            elif isinstance(value, list) and not PRIVATE_LIST.search(key):
                found += self._in_list(value)
        if len(found) == 1 and isinstance(post := found[0], Post) and post.source:
            return [post._replace(source=record | post.source)]  # an envelope may hold its label
        return found or ([NOT_A_POST] if NOT_A_POST in context else [])

    def _read(self, record: Object, platform: str, shape: Shape) -> Found:
        self.platforms[platform] = None
        try:
            if isinstance(held := shape.read(record), Post):
                return [held]
            found: Found = []
            for item in held:
                found += [item] if isinstance(item, Post) else self._find(item) or [item]
        except MALFORMED:
            return [Post(problem=f"not a whole {platform} record")]
        return found or [NOT_A_POST]

    def _in_list(self, values: list[Any]) -> Found:
        found: Found = []
        is_known = False
        for value in values:
            if isinstance(value, dict | list):
                held = self._find(value, False) if isinstance(value, dict) else self._in_list(value)
                found += held or ([value] if isinstance(value, dict) else [])
                is_known = is_known or bool(held)
        return found if is_known else []


@lru_cache(maxsize=1024)  # a file has few layouts, unless its keys are ids
def _marked(keys: tuple[str, ...]) -> list[tuple[str, Shape, str]] | None:
    """The shapes that a record with these keys may have. None if it has been flattened."""
    if any("." in key for key in keys):
        return None
    shapes = ((platform, shape) for platform in PLATFORMS for shape in PLATFORMS[platform])
    return [
        (name, shape, shape.marks.split()[0]) for name, shape in shapes if shape.fits(set(keys))
    ]
