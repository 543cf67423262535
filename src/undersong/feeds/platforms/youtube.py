"""YouTube's comments, from `commentThreads.list` and `comments.list`."""

from undersong.feeds.formats.json_fields import Object
from undersong.feeds.platforms.declaring import Fields, Shape, at, edited_at, says, skip
from undersong.feeds.platforms.markup import without_html
from undersong.feeds.platforms.post import Post, deletion

_PAGES = ("youtube#commentThreadListResponse", "youtube#commentListResponse")

SNIPPET = Fields(
    id=at("id"),
    text=lambda snippet: snippet.get("textOriginal") or without_html(snippet["textDisplay"]),
    time=at("publishedAt"),
    author=at("authorChannelId.value|authorChannelId|authorDisplayName"),
    hidden=says("moderationStatus", "heldForReview", "likelySpam", "rejected"),
    revision=edited_at("updatedAt"),
)


def _comment(comment: Object) -> Post:
    if comment["snippet"].get("moderationStatus") == "rejected":
        return deletion(comment["id"])
    return SNIPPET.read(comment | comment["snippet"])


SHAPES = [
    Shape("textOriginal|textDisplay publishedAt", SNIPPET.read),
    Shape("snippet", _comment, when=at("snippet.textOriginal|snippet.textDisplay")),
    Shape("snippet", skip, when=says("snippet.isPublic", False)),
    Shape("kind", lambda page: page.get("items", ()), when=says("kind", *_PAGES)),
]
