"""Bluesky's Jetstream: v1 nests a commit in its event, and v2 puts both in a `payload`."""

from undersong.feeds.platforms.post import NOT_A_POST, Object, Post, deletion

_POSTS = "app.bsky.feed.post"
_V2_TYPE = "network.bsky.jetstream."


def claims(record: Object) -> bool:
    if "time_us" in record:
        return "did" in record
    event = record.get("payload", record)
    return isinstance(event, dict) and "$type" in event and str(event["$type"]).startswith(_V2_TYPE)


def posts(record: Object) -> list[Post]:
    event = record.get("payload", record)
    commit = event.get("commit") or event
    if commit.get("collection") != _POSTS:
        is_closed = (event.get("account") or {}).get("status") == "deleted"
        return [deletion(event["did"]) if is_closed else NOT_A_POST]
    account = event["did"]
    uri = f"at://{account}/{_POSTS}/{commit['rkey']}"
    if commit["operation"] == "delete":
        return [deletion(uri)]
    # A `rev` is a time, in digits and letters that sort. Its last two name the clock.
    revision = 1 + int(commit.get("rev", "0")[:11], 36) if commit["operation"] == "update" else 0
    post = commit["record"]
    # `createdAt` is whatever the client says, so the time is when the stream saw the post.
    time = event.get("time_us") or event.get("time")
    return [Post(uri, post["text"], time, account, revision, deleted_with=[account], source=record)]
