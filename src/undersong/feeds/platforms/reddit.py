"""Reddit's comments and submissions, from dumps or from the API's listings."""

from undersong.feeds.platforms.post import NOT_A_POST, Object, Post, unescape

_GONE = ("[deleted]", "[removed]", "[deleted by user]", "[ Removed by Reddit ]")


def claims(record: Object) -> bool:
    if "created_utc" in record:
        is_comment = "subreddit" in record or "link_id" in record or "was_comment" in record
        return "selftext" in record or ("body" in record and is_comment)
    return record.get("kind") in ("Listing", "t1", "t3", "t4") and "data" in record


def posts(record: Object) -> list[Post]:
    if "created_utc" in record and not record.get("replies"):
        return [_post(record)]
    found, waiting = [], [record]
    while waiting:
        thing = waiting.pop()
        if thing.get("kind") == "Listing":
            waiting += reversed(thing["data"]["children"])
        elif "created_utc" in thing:
            found.append(_post(thing))
            waiting += [thing["replies"]] if isinstance(thing.get("replies"), dict) else []
        elif thing["kind"] in ("t1", "t3"):
            waiting.append(thing["data"])
        else:
            found.append(NOT_A_POST)
    return found or [NOT_A_POST]


def _post(thing: Object) -> Post:
    if "was_comment" in thing or thing.get("subreddit_type") == "private":
        return NOT_A_POST  # `was_comment` marks what is in an inbox
    if "selftext" in thing:
        kind, parts = "t3", [thing.get("title"), thing["selftext"]]
    else:
        kind, parts = "t1", [thing["body"]]
    is_gone = parts[0] in _GONE or parts[-1] in _GONE
    author, edited, post_id = thing.get("author"), thing.get("edited"), thing.get("id")
    return Post(
        post_id,
        _GONE[0] if is_gone else unescape("\n\n".join(filter(None, parts))),
        thing["created_utc"],
        None if author in _GONE else author,
        _revision(edited),
        post_id and f"{kind}_{post_id}",  # comments and submissions are numbered apart
        source=thing,
    )


def _revision(edited: object) -> int:
    """A time, or in old dumps only whether there was an edit."""
    if not edited:
        return 0
    seconds = str(edited).partition(".")[0]
    return int(seconds[:18]) if seconds.isdecimal() else int(edited is True)
