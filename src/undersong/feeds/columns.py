"""Find the column that plays each role."""

import re
from collections.abc import Sequence

from undersong.core.errors import InputError
from undersong.feeds.settings import NO_COLUMN, FeedSettings

# Best first, compared without case, spaces or punctuation.
USUAL_NAMES = {
    "text": "full_text text tweet_text post_text hit_sentence content body message tweet post "
    "comment review review_text caption description title headline subject summary sentence",
    "id": "id_str id tweet_id post_id status_id message_id comment_id review_id ticket_id uri",
    "time": "created_at created_utc tweet_created timestamp datetime published_at posted_at "
    "created_time created published date time",
    "author": "author_id author user_id username screen_name user.screen_name author.username "
    "user handle name",
    "label": "label",
    "deleted": "deleted is_deleted deleted_at",
}
# Up to three words, and no long run of a script that is written without spaces.
_LIKE_A_NAME = re.compile(r"(?!.*[\u0e00-\uffff]{6})[\w.$:/()-]{0,40}(?: [\w()-]{1,20}){0,2}")
ROLES = tuple(USUAL_NAMES)


def match_columns(names: Sequence[str], settings: FeedSettings) -> dict[str, str]:
    """The name of the column for each role that has one."""
    by_key = {_key(name): name for name in reversed(names)}
    matched = {}
    for role, usual in USUAL_NAMES.items():
        asked = getattr(settings, role)
        if asked in names:
            matched[role] = asked
        elif found := [
            key for key in map(_key, [asked] if asked else usual.split()) if key in by_key
        ]:
            matched[role] = by_key[found[0]]
    return matched


def require_columns(names: Sequence[str], settings: FeedSettings) -> dict[str, str]:
    matched = match_columns(names, settings)
    if "text" not in matched and {"id", "deleted"} <= set(matched):
        return matched  # a list of deletions
    for role in ROLES:
        asked = getattr(settings, role)
        is_needed = role == "text" or (role != "deleted" and asked not in (None, NO_COLUMN))
        if role not in matched and is_needed:
            missing = f"no column {asked!r}" if asked else "no column with a usual name for text"
            raise InputError(f"it has {missing}. Name one with --{role}; it has {_list(names)}.")
    return matched


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _list(names: Sequence[str]) -> str:
    # In a file with no header these are a post, which must not reach Prefect's database.
    shown = [
        repr(name) if _LIKE_A_NAME.fullmatch(name.strip()) else "(not a name)"
        for name in names[:40]
    ]
    return ", ".join(shown) or "no columns"
