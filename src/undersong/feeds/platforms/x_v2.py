"""X's API v2 and twarc: pages, stream lines, flattened posts and compliance events."""

from undersong.feeds.platforms.post import NOT_A_POST, Object, Post, deletion, unescape
from undersong.feeds.platforms.x_v1 import revision

_OF_A_POST = frozenset(
    "edit_history_tweet_ids referenced_tweets note_tweet public_metrics __twarc "
    "dm_conversation_id".split()
)
_OF_A_PAGE = frozenset(["includes", "matching_rules", "__twarc"])
_OF_A_BATCH_RESULT = frozenset(["id", "action", "reason", "created_at", "redacted_at"])


def claims(record: Object) -> bool:
    data = record.get("data")
    if data is None:
        return _is_post(record) or _is_batch_result(record) or _is_empty_page(record)
    first = data[0] if isinstance(data, list) and data else data
    return (
        not _OF_A_PAGE.isdisjoint(record)
        or _counts_results(record)
        or (isinstance(first, dict) and (_is_post(first) or _is_event(first)))
    )


def posts(record: Object) -> list[Post]:
    if "id" in record:
        return [_item(record, {}, set())]
    data = record.get("data") or []
    includes = record.get("includes") or {}
    tweets = {tweet["id"]: tweet for tweet in includes.get("tweets", ())}
    protected = {user["id"] for user in includes.get("users", ()) if user.get("protected")}
    items = data if isinstance(data, list) else [data]
    return [_item(item, tweets, protected) for item in items] or [NOT_A_POST]


def _item(item: Object, included: dict[str, Object], protected: set[str]) -> Post:
    if "delete" in item:
        return deletion(item["delete"]["tweet"]["id"])
    if "text" not in item:
        if _is_batch_result(item) and item["action"] == "delete":
            return deletion(item["id"])
        is_other = _is_event(item) or _is_batch_result(item) or "username" in item
        return NOT_A_POST if is_other or "event_type" in item else Post(problem="no text field")
    whole, reposted = item, None
    for reference in item.get("referenced_tweets") or ():
        if reference.get("type") == "retweeted":
            reposted = reference["id"]
            # Flattening puts the original in the reference. A page may lack it.
            whole = reference if "text" in reference else included.get(reposted, item)
    author_id, is_protected = _author(item, protected)
    is_message = "dm_conversation_id" in item or "event_type" in item
    if is_message or is_protected or (reposted and _author(whole, protected)[1]):
        return NOT_A_POST
    note = whole.get("note_tweet")
    history = item.get("edit_history_tweet_ids")
    return Post(
        item["id"],
        unescape((note and note.get("text")) or whole["text"] or ""),
        item.get("created_at"),
        author_id,
        *revision(item["id"], history[0] if history else None),
        deleted_with=reposted and [reposted],
        source=item,
    )


def _author(item: Object, protected: set[str]) -> tuple[str | None, bool]:
    """The account's id, and whether it is protected."""
    author = item.get("author")
    author = author if isinstance(author, dict) else {"id": author}
    author_id = item.get("author_id") or author.get("id")
    return author_id, author_id in protected or bool(author.get("protected"))


def _is_post(item: Object) -> bool:
    is_marked = not _OF_A_POST.isdisjoint(item) or item.get("event_type") == "MessageCreate"
    return is_marked and "id" in item and "text" in item


def _is_event(item: Object) -> bool:
    return len(item) == 1 and any(isinstance(v, dict) and "event_at" in v for v in item.values())


def _is_batch_result(item: Object) -> bool:
    return "action" in item and "reason" in item and item.keys() <= _OF_A_BATCH_RESULT


def _is_empty_page(record: Object) -> bool:
    is_bare = record.keys() <= {"errors", "meta", "__twarc"}
    return is_bare and (_counts_results(record) or isinstance(record.get("errors"), list))


def _counts_results(record: Object) -> bool:
    return isinstance(meta := record.get("meta"), dict) and "result_count" in meta
