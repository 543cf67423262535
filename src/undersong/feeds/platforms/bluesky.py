"""Bluesky: the answers of its API, and the events of Jetstream v1 and v2."""

from undersong.feeds.formats.json_fields import Object
from undersong.feeds.platforms.declaring import Fields, Shape, at, says, skip, starts
from undersong.feeds.platforms.post import NOT_A_POST, Post, closure, deletion

_POSTS = "app.bsky.feed.post"
_V2 = "network.bsky.jetstream."
_LISTS = "posts|feed|records|notifications|messages|convos|logs"
_OF_A_PAGE = "cursor hitsTotal seenAt priority uri cid"

# The names with underscores are those of the Python client.
_record, _author = at("record|value"), at("did|author.did")
_start, _end = at("index.byteStart|index.byte_start"), at("index.byteEnd|index.byte_end")
_is_closed = says("account.status", "deleted", "deactivated", "suspended", "takendown")
_is_gone = says("account.status", "deleted")


def _text(view: Object) -> str:
    """With whole links: apps show `example.com/a-lo...`, and keep the address in a facet."""
    record = _record(view)
    if not record.get("facets"):
        return record["text"]
    text = record["text"].encode(errors="surrogatepass")
    links = [
        (int(float(_start(facet))), int(float(_end(facet))), feature["uri"].encode())
        for facet in record["facets"]
        for feature in facet["features"]
        if "uri" in feature
    ]
    for start, end, link in sorted(links, reverse=True):
        shown = text[start:end].removesuffix("…".encode()).rstrip(b".")
        if b"." in shown and shown in link:  # other links are words of the post
            text = text[:start] + link + text[end:]
    return text.decode(errors="surrogatepass")


def _account(view: Object) -> str:
    return _author(view) or view["uri"].split("/")[2]


def _revision(commit: Object) -> int:
    """A `rev` is a time, in digits and letters that sort. Its last two name the clock."""
    return 1 + int(commit.get("rev", "0")[:11], 36) if commit.get("operation") == "update" else 0


VIEW = Fields(
    id=at("uri"),
    text=_text,
    # `createdAt` is whatever the client says, so it counts only where no server gives a time.
    time=at("time_us|time|indexedAt|indexed_at|value.createdAt|value.created_at|record.createdAt"),
    author=_account,
    hidden=lambda view: f"/{_POSTS}/" not in view["uri"],
    revision=_revision,
    names=lambda view: (_account(view),),
)


def _event(event: Object) -> Post:
    """v1 nests a commit in its event, and v2 gives their fields together."""
    commit = event.get("commit") or event
    if commit.get("collection") != _POSTS:
        until = None if _is_gone(event) else VIEW.time(event)
        return closure(event["did"], until) if _is_closed(event) else NOT_A_POST
    uri = f"at://{event['did']}/{_POSTS}/{commit['rkey']}"
    if commit["operation"] == "delete":
        return deletion(uri)
    return VIEW.read({**event, **commit, "uri": uri})


def _threaded(item: Object) -> list[Object]:
    """An item of a thread that comes as a flat list."""
    return [item["value"]["post"]] if "post" in item["value"] else []


_has_address = starts("uri", "at://")
SHAPES = [
    Shape("uri record", VIEW.read, when=_has_address),
    Shape("uri depth value", _threaded, when=_has_address),
    Shape("uri value", VIEW.read, when=_has_address),
    Shape("uri notFound|not_found", lambda gone: deletion(gone["uri"]), when=_has_address),
    Shape("uri blocked|detached", skip, when=_has_address),
    Shape("did time_us", _event),
    Shape("$type payload", lambda sent: _event(sent["payload"]), when=starts("payload.$type", _V2)),
    Shape("$type", _event, when=starts("$type", _V2)),
    Shape("$type", skip, when=starts("$type", "chat.bsky.")),
    Shape("rev sender sentAt|sent_at", skip),
    Shape(_LISTS, skip, others=_OF_A_PAGE, when=says(_LISTS, []), outermost=True),
]
