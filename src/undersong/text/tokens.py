"""Split cleaned texts into words."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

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
MAX_PIECES = 4
"""Of one of the feed's own words."""


class Joiner:
    """Puts the feed's own words together again, where ICU has broken them into pieces."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words = set(words)
        self._beginnings = {word[:2] for word in self.words}

    def add(self, word: str) -> None:
        self.words.add(word)
        self._beginnings.add(word[:2])

    def join(self, pieces: list[str]) -> list[str]:
        """From the left, the longest run of pieces that spells a word wins."""
        joined: list[str] = []
        done = 0
        for start, (piece, following) in enumerate(pairwise(pieces)):
            if start >= done and (piece + following)[:2] in self._beginnings:
                for end in range(min(start + MAX_PIECES, len(pieces)), start + 1, -1):
                    if (word := "".join(pieces[start:end])) in self.words:
                        joined += [*pieces[done:start], word]
                        done = end
                        break
        return joined + pieces[done:]


def tokenize(texts: Sequence[str] | pa.Array, own_words: Iterable[str] = ()) -> Tokens:
    """Lower-case words in order. Arrow splits at spaces; Python sees each distinct piece once."""
    pieces = pc.ascii_split_whitespace(pc.utf8_lower(pa.array(texts, pa.large_string())))
    encoded = pc.ascii_rtrim(pieces.flatten(), '.,!?:;)"').dictionary_encode()
    distinct, joiner = encoded.dictionary.to_pylist(), Joiner(own_words)
    as_pieces = Tokens(encoded.indices.to_numpy(), np.asarray(pieces.offsets), distinct)
    return as_pieces.expand(Tokens.from_lists(_words(piece, joiner) for piece in distinct))


def unspaced_runs(texts: Sequence[str]) -> Tokens:
    """ICU's pieces of each distinct stretch of such a script, between spaces or punctuation."""
    unspaced = (text.lower() for text in texts if not text.isascii())
    runs = (run for text in filter(UNSPACED_SCRIPT.search, unspaced) for run in _WORD.findall(text))
    return Tokens.from_lists(map(_segment, filter(UNSPACED_SCRIPT.search, dict.fromkeys(runs))))


def _words(piece: str, joiner: Joiner) -> list[str]:
    if piece.isascii():
        return [piece] if piece.isalnum() else _WORD.findall(piece)
    if UNSPACED_SCRIPT.search(piece):
        return [word for run in _WORD.findall(piece) for word in joiner.join(_segment(run))]
    return _WORD.findall(piece)


def _segment(run: str) -> list[str]:
    """ICU's dictionaries find the words in scripts that are written without spaces."""
    if not UNSPACED_SCRIPT.search(run):
        return [run]
    return [word for word in WordBreaker(run, "und") if _WORD.match(word)]
