"""The archive that X gives an account's owner: v1.1 posts, in files of JavaScript."""

import re
from collections.abc import Iterator
from datetime import datetime
from email.utils import parsedate_to_datetime
from itertools import chain

from undersong.core.errors import InputError
from undersong.feeds.files.decoding import read_utf8
from undersong.feeds.files.locations import File
from undersong.feeds.formats.json_fields import Object
from undersong.feeds.formats.json_values import Values, split_values
from undersong.feeds.platforms.declaring import MALFORMED
from undersong.feeds.platforms.markup import unescape

PREFIX = re.compile(
    rb"\s*(?:window\.YTD\.(\w+)\.part\d+|window\.(__THAR)_CONFIG|Grailbird\.data\.(tweets)_\w+)\s*="
)
_WITH_POSTS = ("tweet", "tweets", "community_tweet", "deleted_tweet", "deleted_tweets")
_CHARACTERS_COMPARED = 20  # more would trip over links, and fewer mix up the posts of one second


def read_values(file: File, start: bytes, text: Iterator[bytes]) -> Iterator[Values]:
    """Nothing from the other files, such as that of direct messages."""
    content = b"".join(PREFIX.findall(start.lstrip()[:200])[0]).decode()
    if content not in _WITH_POSTS:
        return
    long_posts = _long_posts(file.with_name("note-tweet.js"))
    for values in _values(start, text):
        if content.startswith("deleted"):
            yield ((line, {"delete": {"status": _tweet(value)}}) for line, value in values)
        else:
            yield ((line, _completed(_tweet(value), long_posts)) for line, value in values)


def _values(start: bytes, text: Iterator[bytes]) -> Iterator[Values]:
    return split_values(chain([PREFIX.sub(b"", start, count=1)], text))


def _tweet(value: Object) -> Object:
    return value.get("tweet", value) if isinstance(value, dict) else value


def _long_posts(file: File) -> dict[int, list[str]]:
    """By the second at which they were written: the archive gives them ids of another kind."""
    if not file.exists():
        return {}
    text = read_utf8(file, "utf-8", {})
    texts: dict[int, list[str]] = {}
    try:
        for _, value in chain.from_iterable(_values(next(text, b""), text)):
            note = value["noteTweet"]
            second = int(datetime.fromisoformat(note["createdAt"]).timestamp())
            texts.setdefault(second, []).append(note["core"]["text"])
    except MALFORMED:
        raise InputError(f"its long posts, in {file.name}, are cut off or damaged.") from None
    return texts


def _completed(tweet: Object, long_posts: dict[int, list[str]]) -> Object:
    try:
        if not long_posts or "…" not in tweet["full_text"]:
            return tweet
        second = int(parsedate_to_datetime(tweet["created_at"]).timestamp())
    except MALFORMED:
        return tweet
    for text in (text for step in (0, -1, 1) for text in long_posts.get(second + step, ())):
        if unescape(text)[:_CHARACTERS_COMPARED] in unescape(tweet["full_text"]):
            return tweet | {"full_text": text}
    return tweet
