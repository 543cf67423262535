"""Find the column that plays each role."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import Any

from undersong.core.errors import InputError
from undersong.settings.feed import NO_COLUMN, FeedSettings

# Best first, compared without case, spaces or punctuation. Listening tools' names come last.
USUAL_NAMES = {
    "text": "full_text text tweet_text post_text hit_sentence content body message tweet post "
    "comment review review_text caption description snippet opening_text mention_content "
    "sound_bite_text title headline subject summary sentence selftext raw_content text_original "
    "record.text comment_text",
    "id": "id_str id tweet_id post_id status_id message_id comment_id review_id ticket_id uri "
    "resource_id universal_message_id mention_id document_id",
    "time": "created_at created_utc tweet_created timestamp datetime published_at posted_at "
    "created_time created published date time published_date created_date post_date date_utc "
    "post_created post_created_date tweet_created_at tweet_time creation_time creation_date "
    "create_time create_time_iso date_created date_posted date_published publish_date "
    "publish_time published_time publication_date created_on posted_on timestamp_utc "
    "comment_date review_date indexed_at record.created_at snippet.published_at",
    "author": "author_id author user_id username screen_name user.screen_name author.username "
    "user handle name influencer author_name author_handle sender_screen_name "
    "extra_author_attributes.name",
    "label": "label",
    "deleted": "deleted is_deleted deleted_at",
}
# Only for files with ids: a made-up id is a hash of the author too, and must not change.
_MORE_AUTHORS = (
    "user.username author.handle account.acct author_display_name owner_username from_user_name "
    "user_screen_name from.name page_name"
)
ROLES = tuple(USUAL_NAMES)
_CLOCKS = {"date": "time", "postcreateddate": "postcreatedtime"}
_OF_MASTODON = {"uri", "url", "account", "accountacct", "spoilertext", "reblog"}
COLUMNS_NOTED, COLUMNS_SHOWN, CHARACTERS_SHOWN = 100, 40, 60
# Up to three words, and no long run of a script that is written without spaces.
_LIKE_A_NAME = re.compile(r"(?!.*[\u0e00-\uffff]{6})[\w.$:/()-]{0,40}(?: [\w()-]{1,20}){0,2}")


def match_columns(names: Sequence[str], settings: FeedSettings) -> dict[str, str]:
    """The name of the column for each role that has one. An option may list alternatives."""
    by_key = {_key(name): name for name in reversed(names)}
    matched: dict[str, str] = {}
    for role, usual in _USUAL_KEYS.items():
        if asked := getattr(settings, role):
            is_one_name = "," in by_key.get(_key(asked), "")
            wanted = [asked] if is_one_name else asked.strip(",").split(",")
            found = [name if name in names else by_key.get(_key(name)) for name in wanted]
        else:
            more = _MORE_AUTHORS.split() if role == "author" and "id" in matched else []
            found = [by_key.get(key) for key in chain(usual, map(_key, more))]
        if name := next(filter(None, found), None):
            matched[role] = name
    if (clock := _CLOCKS.get(_key(matched.get("time", "")), "-")) in by_key:
        matched["clock"] = by_key[clock]
    are_statuses = by_key.keys() >= {"content", "visibility"} and by_key.keys() & _OF_MASTODON
    if are_statuses and settings.platform in (None, "mastodon"):
        matched["visibility"] = by_key["visibility"]  # saved as a table, or with few fields
    return matched


def require_columns(
    names: Sequence[str], settings: FeedSettings, example: Iterable[object] = ()
) -> dict[str, str]:
    """`example` is a value of each column, to show beside its name."""
    matched = match_columns(names, settings)
    if "text" not in matched and {"id", "deleted"} <= set(matched):
        return matched  # a list of deletions
    for role in ROLES:
        asked = getattr(settings, role)
        is_needed = role == "text" or (role != "deleted" and asked not in (None, NO_COLUMN))
        if role not in matched and is_needed:
            missing = f"no column {asked!r}" if asked else "no column with a usual name for text"
            listed = _list(names, is_header=bool(matched))
            error = InputError(f"it has {missing}. Name one with --{role}; it has {listed}.")
            shown = [
                f"  {name[:CHARACTERS_SHOWN]!r}: {str(value)[:CHARACTERS_SHOWN]!r}"
                for name, value in zip(
                    names[:COLUMNS_SHOWN], chain(example, repeat("")), strict=False
                )
            ]
            error.sample = "\n".join(["A value from each column:", *shown]) if shown else ""
            raise error
    return matched


def note_columns(
    names: Sequence[str], settings: FeedSettings, notes: dict[str, Any], example: Iterable[object]
) -> None:
    """Of a table: the column for each role, and all names, to show when a feed changes them."""
    notes["columns"] = require_columns(names, settings, example)
    notes["header"] = _like_names(names)[:COLUMNS_NOTED]


def text_rank(name: str) -> int:
    """0 for the likeliest name of a text column, and for one that an option had to give."""
    return _USUAL_KEYS["text"].index(_key(name)) if _key(name) in _USUAL_KEYS["text"] else 0


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def _like_names(names: Sequence[str]) -> list[str]:
    """In a file with no header they are a post, which must not reach Prefect's database."""
    return [name for name in names if name.strip() and _LIKE_A_NAME.fullmatch(name.strip())]


def _list(names: Sequence[str], is_header: bool) -> str:
    safe = _like_names(names[:COLUMNS_SHOWN])
    shown = [repr(name) for name in safe if is_header or " " not in name.strip()]
    if others := len(names) - len(shown):
        shown.append(f"{others} that `undersong inspect` shows")
    return ", ".join(shown) or "no columns"


_USUAL_KEYS = {role: list(map(_key, usual.split())) for role, usual in USUAL_NAMES.items()}
