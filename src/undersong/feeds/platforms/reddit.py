"""Reddit's comments and submissions, from dumps or from the API's listings."""

import re

from undersong.feeds.formats.json_fields import Object
from undersong.feeds.platforms.declaring import Fields, Shape, at, edited_at, says
from undersong.feeds.platforms.markup import unescape
from undersong.feeds.platforms.post import Post
from undersong.feeds.schema import WITHDRAWN

REMOVAL = re.compile(r"(?i)\\?\[ ?(deleted|removed)( by (user|reddit|moderator)\b.*)? ?\\?\]")
_MEDIA = re.compile(r"!\[(?:gif|img|video)\]\([^()]*\)")
_LINK = re.compile(r"\[([^\[\]]*)\]\((?:https?://|/)(?:[^()\s]|\([^()\s]*\))*\)")

PRIVATE = ("private", "employees_only", "gold_only")
_author = at("author")


def _is_comment(thing: Object) -> bool:
    return thing.get("selftext") is None


def _is_removed(thing: Object) -> bool:
    """Arctic Shift's dumps say in `_meta` what a second look found, and keep the first's marks."""
    second = thing.get("_meta") or {}
    is_marked = thing.get("removed_by_category") and not second.get("was_initially_deleted")
    return bool(is_marked or second.get("was_deleted_later"))


def _text(thing: Object) -> str:
    parts = [thing["body"]] if _is_comment(thing) else [thing.get("title"), thing["selftext"]]
    written = [part for part in parts if part]
    if _is_removed(thing) or any(map(REMOVAL.fullmatch, written)):
        return WITHDRAWN
    text = unescape("\n\n".join(written))
    return _LINK.sub(r"\1", _MEDIA.sub("", text)).strip() if "](" in text else text


def _full_name(thing: Object) -> str | None:
    """Comments and submissions are numbered apart."""
    return thing.get("id") and f"{'t1' if _is_comment(thing) else 't3'}_{thing['id']}"


THING = Fields(
    id=at("id"),
    text=_text,
    time=at("created_utc"),
    author=lambda thing: None if (author := _author(thing)) == WITHDRAWN else author,
    # `was_comment` marks what is in an inbox.
    hidden=lambda thing: "was_comment" in thing or thing.get("subreddit_type") in PRIVATE,
    placeholder=re.compile(r"\[unavailable\]"),
    revision=edited_at("edited"),
    identity=_full_name,
    names=lambda thing: (parent,) if (parent := thing.get("crosspost_parent")) else (),
)


def _with_replies(thing: Object) -> Post | list[Post | Object]:
    replies = thing.get("replies")
    return [THING.read(thing), replies] if isinstance(replies, dict) else THING.read(thing)


def _listed(thing: Object) -> list[Object]:
    if thing["kind"] == "Listing":
        return thing["data"]["children"]
    return [thing["data"]] if thing["kind"] in ("t1", "t3") else []


SHAPES = [
    Shape("body created_utc subreddit|link_id|was_comment", _with_replies),
    Shape("selftext created_utc", THING.read),
    Shape("kind data", _listed, when=says("kind", "Listing", "more", "t1", "t2", "t3", "t4", "t5")),
]
