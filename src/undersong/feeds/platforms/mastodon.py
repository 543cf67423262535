"""Mastodon: statuses from the API, events from its stream, and an account's `outbox.json`."""

import html
import re

from undersong.feeds.formats.json_values import parse
from undersong.feeds.platforms.post import NOT_A_POST, Object, Post, deletion

_PUBLIC = ("public", "unlisted", None)
_OF_A_STATUS = frozenset(["uri", "visibility", "account", "reblog"])
_EVERYONE = "https://www.w3.org/ns/activitystreams#Public"
# Servers keep only a few tags, and escape every other "<".
_BREAK = re.compile(r"<(?:br|/p|/li|/blockquote|/pre|/h\d)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r'</?[A-Za-z](?:[^<>"]++|"[^"<]*+")*+>')


def claims(record: Object) -> bool:
    if "content" in record:
        return len(_OF_A_STATUS.intersection(record)) > 1 and (
            "uri" in record or "reblog" in record
        )
    is_event = "event" in record and record.keys() <= {"stream", "event", "payload"}
    return (is_event and _is_from_stream(record)) or "orderedItems" in record


def posts(record: Object) -> list[Post]:
    if "orderedItems" in record:
        return list(map(_activity, record["orderedItems"])) or [NOT_A_POST]
    if "content" in record:
        return [_status(record)]
    payload = record.get("payload", "")
    if record["event"] == "delete":
        return [deletion(_alias(payload))]
    if record["event"] in ("update", "status.update"):
        return [_status(parse(payload) if isinstance(payload, str) else payload)]
    return [NOT_A_POST]


def _is_from_stream(event: Object) -> bool:
    payload = event.get("payload")
    return (
        "stream" in event
        or isinstance(payload, str)
        or (isinstance(payload, dict) and claims(payload))
    )


def _status(status: Object) -> Post:
    boosted = status.get("reblog")
    shown = boosted or status
    if status.get("visibility") not in _PUBLIC or shown.get("visibility") not in _PUBLIC:
        return NOT_A_POST
    account = status.get("account")
    author = account.get("acct") if isinstance(account, dict) else account
    if author and "@" not in author and (server := status["uri"].split("/")[2:3]):
        author = f"{author}@{server[0]}"  # as every other server names the account
    return Post(
        status["uri"],
        _plain_text(shown["content"]),
        status.get("created_at"),
        author,
        _revision(shown.get("edited_at")),
        deleted_with=[_alias(s["id"]) for s in (status, boosted or {}) if "id" in s]
        + ([boosted["uri"]] if boosted and "uri" in boosted else []),
        source=status,
    )


def _activity(activity: Object) -> Post:
    note = activity.get("object")
    if not isinstance(note, dict) or _EVERYONE not in [*note.get("to", ()), *note.get("cc", ())]:
        return NOT_A_POST  # a boost here is only a link
    text, revision = _plain_text(note.get("content")), _revision(note.get("updated"))
    return Post(
        note["id"], text, note.get("published"), activity.get("actor"), revision, source=note
    )


def _alias(local_id: str) -> str:
    """The stream names a deleted status by the id that its server gave it, not by its `uri`."""
    return f"mastodon:{local_id}"


def _revision(edited_at: str | None) -> int:
    return int(re.sub(r"\D", "", edited_at)[:14]) if edited_at else 0


def _plain_text(content: str | None) -> str:
    return html.unescape(_TAG.sub("", _BREAK.sub("\n", content or ""))).strip()
