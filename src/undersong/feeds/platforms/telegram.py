"""Telegram Desktop's `result.json`, of one chat or of a whole account."""

import re

from undersong.feeds.formats.json_fields import Object, items_of
from undersong.feeds.platforms.declaring import Fields, Shape, at, edited_at, says, skip
from undersong.feeds.platforms.post import NOT_A_POST, Post

_PUBLIC = ("public_channel", "public_supergroup")
_PRIVATE = (
    "personal_chat bot_chat private_group private_supergroup private_channel saved_messages"
).split()

_written = at("text|poll.question")


def _text(message: Object) -> str:
    """A text with links or formatting is a list of its parts."""
    parts = items_of(_written(message) or "")
    return "".join(part if isinstance(part, str) else part["text"] for part in parts)


def _id(message: Object) -> str | None:
    """Each chat numbers its messages from 1."""
    chat = message.get("chat_id")
    return chat and f"telegram:{int(chat)}:{int(message['id'])}"


MESSAGE = Fields(
    id=_id,
    text=_text,
    time=at("date_unixtime|date"),  # `date` is in the zone of the computer that exported it
    author=at("from_id|from"),
    hidden=lambda message: message["type"] != "message",
    placeholder=re.compile(r"This (message|channel|group) (can|couldn)['’]t be displayed .{0,150}"),
    revision=edited_at("edited_unixtime"),
)


def _is_chat(chat: Object) -> bool:
    """Of any type: one that is not known to be public is private."""
    messages = (message for message in items_of(chat["messages"]) if isinstance(message, dict))
    return chat["type"] in (*_PUBLIC, *_PRIVATE) or any("date_unixtime" in m for m in messages)


def _chat(chat: Object) -> list[Post]:
    if chat["type"] not in _PUBLIC:
        return [NOT_A_POST] * len(chat["messages"])
    about = {"chat_id": chat.get("id"), "chat_name": chat.get("name")}
    return [MESSAGE.read(message | about) for message in chat["messages"]]


def _account(export: Object) -> list[Object]:
    return [*(at("chats.list")(export) or ()), *(at("left_chats.list")(export) or ())]


SHAPES = [
    Shape("type date_unixtime text|action", MESSAGE.read),
    Shape("type messages", _chat, when=_is_chat),
    Shape("about", _account, when=at("chats.list|left_chats.list|personal_information")),
    Shape("message_id chat", skip, when=says("chat.type", "private", "group")),  # as bots get them
]
