"""Plain text from the markup that several platforms share."""

import html
import re

ESCAPES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&amp;": "&"}
# Platforms keep only a few tags, and escape every other "<".
_BREAK = re.compile(r"<(?:br|/p|/li|/blockquote|/pre|/h\d)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r'</?[A-Za-z](?:[^<>"]++|"[^"<]*+")*+>')


def unescape(text: str) -> str:
    """Only what X and Reddit escape: a browser would read the "&copy=1" of a link as "©=1"."""
    if "&" in text:
        for escape, character in ESCAPES.items():
            text = text.replace(escape, character)
    return text


def without_html(content: str) -> str:
    return html.unescape(_TAG.sub("", _BREAK.sub("\n", content))).strip()
