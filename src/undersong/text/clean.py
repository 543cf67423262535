"""Turn a social post into a plain sentence, with Arrow's string kernels."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from undersong.core.errors import InputError

_NOT_TEXTS = "Pass a list or a column of strings, such as `posts.text`."
# Only tags that format prose: `List<String>` and `<select>` are what a ticket is about.
_INLINE_TAG = r"(?i)</?(?:a|b|i|u|em|strong|span|font|code|sub|sup)(?:\s+[\w-]+=[^<>]*)?>"
_BLOCK_TAG = (
    r"(?i)</?(?:p|br|hr|div|ul|ol|li|h[1-6]|img|pre|blockquote|table|tbody|tr|td|th|html|body)"
    r"(?:\s+[\w-]+=[^<>]*)?\s*/?>|(?s:<!--.*?-->|<script\b.*?</script>|<style\b.*?</style>)"
)
_REPOST_PREFIX = r"(?i)^\s*(?:(?:RT|MT)\s*@[\w.@-]+:?\s*)+"
# A link ends at white space or, in scripts written without spaces, at the next character of prose.
_LINK = (
    r"(?i)(?:https?://|\bwww\.|\bpic\.twitter\.com/|\bt\.co/)"
    r"[^\s\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\x{3000}-\x{303F}]*"
)
_MENTION_OR_EMAIL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|@\w+(?:[.@-]\w+)*"
_EMOJI = r"[\p{So}\p{Co}\x{1F000}-\x{1FAFF}\x{FE0F}\x{20E3}\x{200B}\x{200D}\p{Cc}\p{Z}]"
_INVISIBLE = r"[\x{AD}\x{200E}\x{200F}\x{202A}-\x{202E}\x{2060}-\x{2069}\x{FEFF}]"
_ENTITY = re.compile(r"&(?:amp;)?#?\w+;")
_HASHTAG = re.compile(r"(?<![A-Za-z0-9&])#(\w+)")
_HASHTAG_JOINT = re.compile(r"_+|(?<=[a-z]{2})(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def clean(texts: Iterable[str | None]) -> pa.Array:
    """Posts without links, mentions, repost prefixes, markup or emoji; "" if nothing is left."""
    cleaned = _where(prose(as_column(texts)), "#", _each(_split_hashtags))
    cleaned = pc.utf8_trim_whitespace(pc.replace_substring_regex(cleaned, "  +", " "))
    return pc.if_else(pc.match_substring_regex(cleaned, r"[\pL\pN]"), cleaned, "")


def prose(posts: pa.Array) -> pa.Array:
    """What people wrote, with its hashtags still whole."""
    posts = _where(posts, "<", _strip_markup)
    posts = _where(posts, "&", _each(_decode_entities))
    posts = _where(posts, r"[^ -~]", _simplify_characters)
    posts = pc.replace_substring_regex(posts, f"{_REPOST_PREFIX}|{_LINK}", " ")
    return pc.replace_substring_regex(posts, _MENTION_OR_EMAIL, " ")


def as_column(texts: Iterable[str | None]) -> pa.Array:
    """One Arrow array of strings, with "" for a missing text."""
    if isinstance(texts, pd.Series) and isinstance(texts.dtype, pd.StringDtype):
        column = pa.array(texts)
    elif isinstance(texts, pa.Array | pa.ChunkedArray):
        column = texts
    elif isinstance(texts, Iterable) and not isinstance(texts, str | bytes | pd.DataFrame):
        column = pa.array(map(_as_utf8, texts), pa.large_string())
    else:
        raise InputError(_NOT_TEXTS)
    column = column.cast(pa.large_string()).fill_null("")
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def _as_utf8(text: object) -> bytes | None:
    if isinstance(text, str):
        return text.encode(errors="ignore")  # a post cut inside an emoji ends in half of one
    if isinstance(text, Iterable):
        raise InputError(_NOT_TEXTS)
    return None if pd.isna(text) else str(text).encode()


def _where(texts: pa.Array, pattern: str, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Spend a costly step only on the texts that need it."""
    matches = pc.match_substring_regex(texts, pattern)
    return pc.replace_with_mask(texts, matches, change(texts.filter(matches)))


def _each(change: Callable[[str], str]) -> Callable[[pa.Array], pa.Array]:
    return lambda texts: pa.array([change(text) for text in texts.to_pylist()], texts.type)


def _strip_markup(texts: pa.Array) -> pa.Array:
    texts = pc.replace_substring_regex(texts, _BLOCK_TAG, " ")
    return pc.replace_substring_regex(texts, _INLINE_TAG, "")


def _decode_entities(text: str) -> str:
    """Only whole ones: a browser would read the "&region" of a query as "®ion"."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0].replace("&amp;", "&")), text)


def _simplify_characters(texts: pa.Array) -> pa.Array:
    texts = pc.replace_substring_regex(texts, _EMOJI, " ")
    texts = pc.replace_substring_regex(texts, _INVISIBLE, "")
    return _each(lambda text: unicodedata.normalize("NFKC", text).replace("’", "'"))(texts)


def _split_hashtags(text: str) -> str:
    return _HASHTAG.sub(lambda tag: " " + _HASHTAG_JOINT.sub(" ", tag[1]), text)
