"""Synthetic records in the shapes that each platform documents."""

import json

ISO, TWITTER, EPOCH = "2026-03-02T09:15:00.000Z", "Mon Mar 02 09:15:00 +0000 2026", 1772442900
SECRET = "for your eyes only"


def v1(number, text, **fields):
    user = {"id_str": "7", "screen_name": "ann"}
    return {
        "id": 1.9e18,
        "id_str": str(number),
        "created_at": TWITTER,
        "text": text,
        "user": user,
    } | fields


def v2(number, text, *earlier, **fields):
    history = list(map(str, [*earlier, number]))
    return {
        "id": str(number),
        "text": text,
        "created_at": ISO,
        "author_id": "7",
        "edit_history_tweet_ids": history,
    } | fields


def status(number, content, **fields):
    uri = f"https://a.example/users/ann/statuses/{number}"
    return {
        "id": f"10{number}",
        "uri": uri,
        "created_at": ISO,
        "content": content,
        "visibility": "public",
        "account": {"acct": "ann"},
    } | fields


def event(name, payload):
    return {
        "stream": ["public"],
        "event": name,
        "payload": payload if isinstance(payload, str) else json.dumps(payload),
    }


def commit(
    key, text=None, operation="create", collection="app.bsky.feed.post", rev="3kaaaaaaaaa2a"
):
    record = {"record": {"text": text, "createdAt": "1999-01-01T00:00:00Z"}} if text else {}
    return {"rev": rev, "operation": operation, "collection": collection, "rkey": key} | record


def jetstream_v1(commit, did="did:example:ann"):
    return {"did": did, "time_us": EPOCH * 10**6, "kind": "commit", "commit": commit}


def jetstream_v2(commit, did="did:example:ann"):
    kind = "network.bsky.jetstream.subscribeEvents#commit"
    return {"$type": "message", "payload": {"$type": kind, "did": did, "time": ISO} | commit}


def reddit(key, **fields):
    return {"id": key, "author": "ann", "created_utc": EPOCH, "subreddit": "air"} | fields


def view(key, text, did="did:example:ann", **fields):
    return {
        "uri": f"at://{did}/app.bsky.feed.post/{key}",
        "cid": "bafy",
        "author": {"did": did, "handle": "ann.example", "description": "a profile"},
        "record": {"text": text, "createdAt": "1999-01-01T00:00:00Z"},
        "indexedAt": ISO,
    } | fields


def message(number, text, **fields):
    return {
        "id": number,
        "type": "message",
        "date": "2026-03-02T11:15:00",
        "date_unixtime": str(EPOCH),
        "from": "Ann",
        "from_id": "user7",
        "text": text,
    } | fields


def chat(number, *messages, kind="public_channel"):
    return {"name": "News", "type": kind, "id": number, "messages": list(messages)}


def comment(key, text, **fields):
    snippet = {
        "textDisplay": text,
        "authorDisplayName": "@ann",
        "authorChannelId": {"value": "UC7"},
        "publishedAt": ISO,
        "updatedAt": ISO,
    }
    return {"kind": "youtube#comment", "id": key, "snippet": snippet | fields}


def thread(top, *replies, public=True):
    return {
        "kind": "youtube#commentThread",
        "id": top["id"],
        "snippet": {"topLevelComment": top, "isPublic": public},
        "replies": {"comments": list(replies)},
    }


def activity(key, content, to="https://www.w3.org/ns/activitystreams#Public", **fields):
    note = {"id": f"https://a.example/{key}", "type": "Note", "published": ISO, "to": [to]}
    note |= {"content": content} | fields
    return {"type": "Create", "actor": "https://a.example/users/ann", "to": [to], "object": note}
