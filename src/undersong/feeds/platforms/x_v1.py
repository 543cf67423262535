"""X's API v1.1: posts, search results, and the notices of its streams."""

from undersong.feeds.formats.json_fields import look_up
from undersong.feeds.platforms.post import NOT_A_POST, Object, Post, deletion, unescape

_NOTICES = frozenset(
    "delete limit scrub_geo status_withheld user_withheld disconnect warning tweet_edit drop "
    "undrop user_delete user_undelete user_protect user_unprotect user_suspend user_unsuspend "
    "direct_message".split()
)


def claims(record: Object) -> bool:
    if "id_str" in record:
        has_text = "text" in record or "full_text" in record
        return has_text and ("created_at" in record or "user" in record)
    if len(record) == 1:
        ((key, value),) = record.items()
        return isinstance(value, dict) and (key in _NOTICES or (key == "tweet" and claims(value)))
    return "message_create" in record or {"statuses", "search_metadata"} <= record.keys()


def posts(record: Object) -> list[Post]:
    if "id_str" in record:
        return [_post(record)]
    if "tweet" in record:  # as the archive wraps it
        return [_post(record["tweet"])]
    if "statuses" in record:
        return list(map(_post, record["statuses"])) or [NOT_A_POST]
    if status := record.get("delete", {}).get("status"):
        return [deletion(status.get("id_str") or status["id"])]
    return [NOT_A_POST]


def revision(post_id: str, first_id: str | None) -> tuple[int, str | None]:
    """An edit gets a new and higher id, and names the first one."""
    return (0, None) if first_id in (None, post_id) else (int(post_id) % 2**63, first_id)


def _post(tweet: Object) -> Post:
    user = tweet.get("user") or {}
    if not isinstance(user, dict):
        user = {"screen_name": user}
    reposted = tweet.get("retweeted_status")
    hidden = look_up(reposted, ("user", "protected")) if reposted else None
    if user.get("protected") is True or hidden is True or "recipient_id" in tweet:
        return NOT_A_POST
    return Post(
        tweet["id_str"],
        unescape(_full_text(reposted or tweet)),
        tweet.get("created_at"),
        user.get("id_str") or user.get("id") or user.get("screen_name"),
        *revision(tweet["id_str"], _first_id(tweet)),
        deleted_with=[reposted.get("id_str")] if reposted else None,
        source=tweet,
    )


def _full_text(tweet: Object) -> str:
    extended = tweet.get("extended_tweet")
    return (
        (extended and extended.get("full_text"))
        or tweet.get("full_text")
        or tweet.get("text")
        or ""
    )


def _first_id(tweet: Object) -> str | None:
    history = tweet.get("edit_history") or (tweet.get("edit_info") or {}).get("edit") or {}
    return history.get("initial_tweet_id") or history.get("initialTweetId")
