"""Platforms' posts saved as tables: the columns that tell more about a post than its roles do."""

import re
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from undersong.feeds.platforms import mastodon, reddit
from undersong.feeds.platforms.markup import ESCAPES
from undersong.feeds.schema import TEXT, WITHDRAWN
from undersong.settings.feed import NO_COLUMN, FeedSettings

# Names are compared in lower case, with only their letters and dots.
_MASTODON = r"(.*\.)?(uri|url|account\..*|acct|spoilertext|reblog.*|favouritescount|sensitive)"
_REDDIT = r"(data\.)?(selftext|subreddit.*|linkid|createdutc)"
_X = r".*(screenname|username|statusid|tweetid|authorid|conversationid|idstr)"
# For each kind of column: its name, and that of another column by which the platform shows.
_KINDS = {
    "visibility": (r"((status|reblog)\.)*visibility", _MASTODON),
    "protected": (r"(retweet(edstatus|edtweet)?\.?)?((user|author)\.?)?(is)?protected", _X),
    "community": (r"(data\.)?subreddittype", ""),
    "message": (r"(data\.)?wascomment|dmconversationid|messagecreate\.senderid", ""),
    "reposted": (
        r"(referencedtweets\.)?(retweet(ed)?|repost(ed)?|reblog)\.?(of|status|tweet|post)?\.?"
        r"(id|idstr|uri)|(retweet|repost|reblog)of",
        "",
    ),
    "removed": (r"meta\.wasdeletedlater", ""),
    "reddit": (r"(data\.)?(title|selftext|body)", _REDDIT),
}
_TRUE = r"t|true|y|yes|1|1\.0|wahr|vrai|verdadero"
# The values by which a column of each kind says that its post is not public.
_PRIVATE = {
    "visibility": "|".join(mastodon.PRIVATE),
    "protected": _TRUE,
    "community": "|".join(reddit.PRIVATE),
    "message": rf"{_TRUE}|false|\d[\d-]*",
}

Cells = dict[str, pa.Array]


def columns_to_read(
    names: Sequence[str], roles: dict[str, str], settings: FeedSettings
) -> dict[str, str]:
    """Those of the roles, and the telling ones under keys such as `protected:user.protected`.

    The keys `submission` and `twarc` tell `as_posted` how the table's text was written.
    """
    if settings.platform == NO_COLUMN or "text" not in roles:
        return roles
    keys = {re.sub(r"[^a-z.]", "", name.lower()): name for name in names}

    def has(pattern: str) -> bool:
        return not pattern or any(re.fullmatch(pattern, key) for key in keys)

    telling = {
        f"{kind}:{key.removeprefix('data.')}": name
        for kind, (pattern, sign) in _KINDS.items()
        for key, name in keys.items()
        if re.fullmatch(pattern, key) and has(sign)
    }
    if not settings.text and {"reddit:title", "reddit:selftext"} <= telling.keys():
        telling["submission"] = telling["reddit:selftext"]
    if has(r"twarc\..*|referencedtweets\.(retweeted|quoted|repliedto)\.id") or (
        has(r"author\.username") and has(r"conversationid|authorid|publicmetrics\..*")
    ):
        telling["twarc"] = roles["text"]
    return roles | telling


def may_be_private(columns: Iterable[str]) -> bool:
    return any(key.partition(":")[0] in _PRIVATE for key in columns)


def of_kind(cells: Cells, kind: str) -> list[pa.Array]:
    return [column for key, column in cells.items() if key.partition(":")[0] == kind]


def are_private(cells: Cells) -> pa.Array:
    return _any_match(cells, _PRIVATE)


def as_posted(cells: Cells, text: pa.Array, ids: pa.Array) -> pa.Array:
    """The text that the platform's own JSON would give."""
    if "twarc" in cells:  # twarc-csv escapes line breaks, so a text that has one is not its work
        unescaped = pc.replace_substring(text, r"\n", "\n")
        text = pc.if_else(pc.match_substring(text, "\n"), text, unescaped)
    if "submission" in cells:
        title, body = (cells[key].fill_null("") for key in ("reddit:title", "submission"))
        whole = pc.binary_join_element_wise(title, body, pa.scalar("\n\n", TEXT))
        whole = pc.if_else(pc.equal(body, ""), title, whole)
        for escape, character in ESCAPES.items():
            whole = pc.replace_substring(whole, escape, character)
        is_partial = pc.or_(pc.equal(text, title), pc.equal(text, ""))  # a comment is neither
        # A made-up id is a hash of the text, so a row without an id must keep the text it had.
        text = pc.if_else(pc.and_(is_partial, ids.is_valid()), whole, text)
    gone = _any_match(cells, {"reddit": reddit.REMOVAL.pattern, "removed": _TRUE})
    return pc.if_else(gone, pa.scalar(WITHDRAWN, TEXT), text) if gone.true_count else text


def _any_match(cells: Cells, patterns: dict[str, str]) -> pa.Array:
    found = pa.repeat(False, len(cells["line"]))
    for kind, pattern in patterns.items():
        for column in of_kind(cells, kind):
            matches = pc.match_substring_regex(column, rf'(?i)^[\s"]*({pattern})[\s"]*$')
            found = pc.or_(found, matches.fill_null(False))
    return found
