"""Mastodon: statuses from the API, events from its stream, and ActivityPub as in `outbox.json`."""

import re

from undersong.feeds.formats.json_fields import Object, items_of
from undersong.feeds.formats.json_values import parse
from undersong.feeds.platforms.declaring import Fields, Shape, at, edited_at, says, skip, starts
from undersong.feeds.platforms.markup import without_html
from undersong.feeds.platforms.post import NOT_A_POST, Post, deletion

_PUBLIC, PRIVATE = ("public", "unlisted", None), ("private", "direct", "limited")
_EVERYONE = ("https://www.w3.org/ns/activitystreams#Public", "as:Public", "Public")
# "RE:" and a link, which stand for a quoted post where an app cannot show it.
_QUOTE = re.compile(r'<\w+ class="quote-inline">(?:<br ?/?>|\s)*\w+: (?:</span>)?<a .{0,999}?</a>')
_CUSTOM_EMOJI = re.compile(r"(?<![\w:])(?::\w{2,}:)+(?![\w:]) ?", re.ASCII)

_is_event = starts(
    "event", *"update delete status. notification conversation announcement filters_".split()
)
_acct, _account = at("account.acct|account"), at("account.uri")
_is_suspended = at("account.suspended")
_actor = at("attributedTo.id|attributedTo")


def _text(post: Object) -> str:
    """With its content warning, which often names the subject."""
    content = post.get("content") or ""
    if summary := post.get("summary"):
        content = f"{summary}<br><br>{content}"
    text = without_html(_QUOTE.sub("", content) if "quote-inline" in content else content)
    if warning := post.get("spoiler_text"):
        text = f"{warning}\n\n{text}"
    return (_CUSTOM_EMOJI.sub("", text) if ":" in text else text).strip()


def _author(status: Object) -> object:
    """As every server but its own names the account."""
    author, server = _acct(status), status["uri"].split("/")[2:3]
    is_local = isinstance(author, str) and "@" not in author
    return f"{author}@{server[0]}" if is_local and server else author


def _names(status: Object) -> tuple[str, ...]:
    """The stream names a deleted status by the id that its server gave it, not by its `uri`."""
    alias = (f"mastodon:{status['id']}",) if "id" in status else ()
    return (*alias, account) if (account := _account(status)) else alias


STATUS = Fields(
    id=at("uri"),
    text=_text,
    time=at("created_at"),
    author=_author,
    hidden=lambda status: status.get("visibility") not in _PUBLIC or _is_suspended(status),
    revision=edited_at("reblog.edited_at|edited_at"),
    names=_names,
    original=at("reblog"),
)


def _is_for_everyone(note: Object) -> bool:
    return any(to in _EVERYONE for to in (*items_of(note.get("to")), *items_of(note.get("cc"))))


NOTE = Fields(
    id=at("id"),
    text=_text,
    time=at("published"),
    author=_actor,
    hidden=lambda note: not _is_for_everyone(note),
    revision=edited_at("updated"),
    names=lambda note: (actor,) if (actor := _actor(note)) else (),
)


def _activity(activity: Object) -> Post:
    """A boost or a like is only a link, and so is each item of `likes.json`."""
    if not isinstance(activity, dict):
        return NOT_A_POST
    if activity.get("type") in ("Delete", "Undo"):
        return deletion(at("object.id|object")(activity))
    note, actor = activity.get("object", activity), {"attributedTo": activity.get("actor")}
    return NOTE.read(actor | note) if isinstance(note, dict) else NOT_A_POST


def _event(event: Object) -> list[Post | Object]:
    payload = event.get("payload", "")
    if event["event"] == "delete" and isinstance(payload, str | int):
        return [deletion(f"mastodon:{payload}")]
    if event["event"] in ("update", "status.update", "notification"):
        return [parse(payload) if isinstance(payload, str) else payload]
    return []


def _is_bare_notification(notification: Object) -> bool:
    """As of a new follower. One with a status is found like any other wrapper."""
    return at("account.acct")(notification) and not at("status|content|text")(notification)


SHAPES = [
    Shape("content uri visibility|account|reblog", STATUS.read),
    Shape("content reblog visibility|account", STATUS.read),
    Shape("content visibility account|url|spoiler_text", skip, when=says("visibility", *PRIVATE)),
    Shape("scheduled_at params", skip, when=at("params.text")),
    Shape("event stream", _event, when=_is_event),
    Shape("event payload", _event, others="", when=_is_event),
    Shape("type account created_at", skip, when=_is_bare_notification),
    Shape("accounts statuses hashtags|notification_groups", at("statuses")),
    Shape("ancestors descendants", skip, when=lambda thread: not any(thread.values())),
    Shape("orderedItems", lambda collection: map(_activity, collection["orderedItems"])),
    Shape("type actor object @context|to|cc", _activity),
    Shape("type attributedTo content", NOTE.read),
    Shape("type preferredUsername", skip),
]
