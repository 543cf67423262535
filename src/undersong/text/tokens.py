"""Split cleaned texts into words."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from icu4py.breakers import WordBreaker

from undersong.core.corpus import Tokens

_WORD = regex.compile(
    r"""
    (?<![\w.]) \.net\b
    | \w+ (?:\.(?:net|js)\b | (?:\+\+|\#)(?!\w) | (?:['&]\w+)*)
    """,
    regex.VERBOSE,
)
UNSPACED_SCRIPT = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
)


def tokenize(texts: Sequence[str] | pa.Array) -> Tokens:
    """Lower-case words in order. Arrow splits at spaces; Python sees each distinct piece once."""
    pieces = pc.ascii_split_whitespace(pc.utf8_lower(pa.array(texts, pa.large_string())))
    encoded = pc.ascii_rtrim(pieces.flatten(), '.,!?:;)"').dictionary_encode()
    distinct = encoded.dictionary.to_pylist()
    as_pieces = Tokens(encoded.indices.to_numpy(), np.asarray(pieces.offsets), distinct)
    return as_pieces.expand(Tokens.from_lists(map(_words, distinct)))


def _words(piece: str) -> list[str]:
    if piece.isascii():
        return [piece] if piece.isalnum() else _WORD.findall(piece)
    if UNSPACED_SCRIPT.search(piece):
        return [word for run in _WORD.findall(piece) for word in _segment(run)]
    return _WORD.findall(piece)


def _segment(run: str) -> list[str]:
    """ICU's dictionaries find the words in scripts that are written without spaces."""
    if not UNSPACED_SCRIPT.search(run):
        return [run]
    return [word for word in WordBreaker(run, "und") if _WORD.match(word)]
