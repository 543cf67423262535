"""Learn a feed's own words in scripts without spaces: the names and coinages that ICU breaks up.

A run of pieces is a word if the pieces are mostly written together (cohesion), and many different
things come before and after it (freedom). A part of a longer name has no freedom at one edge.
"""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
import regex

from undersong.core.corpus import Tokens
from undersong.text.tokens import MAX_PIECES, Joiner, unspaced_runs

MIN_USES = 4
MIN_COHESION = 0.4
"""The NPMI across the run's weakest joint."""
MIN_FREEDOM = 1.0
"""The entropy of what stands at the less varied edge, in nats: about three neighbours."""
# Hiragana are endings and particles, and digits and Latin letters are words as they stand.
_JOINABLE = regex.compile(r"[\p{Han}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+")
_FRAGMENT = regex.compile(r"\p{Han}|(?:(?!\p{Han})\X){1,2}")


def learn_own_words(texts: Sequence[str], stop_words: Collection[str]) -> set[str]:
    joiner = Joiner()
    for pieces in _wordlike_runs(unspaced_runs(texts)):
        if _is_broken(joiner.join(pieces), stop_words):
            joiner.add("".join(pieces))
    return joiner.words


def _wordlike_runs(pieces: Tokens) -> Iterator[list[str]]:
    """Those that are common, cohesive and free, shortest first."""
    ids, total = pieces.ids.astype(np.int64), len(pieces.ids)
    joinable = np.array([bool(_JOINABLE.fullmatch(piece)) for piece in pieces.words], bool)[ids]
    room = pieces.offsets[1:][pieces.rows] - np.arange(total)
    # For each length, how often the feed writes the run that starts at each place.
    uses = {1: np.bincount(ids)[ids]}
    starts, runs = np.flatnonzero(joinable), ids[joinable]
    for length in range(2, MAX_PIECES + 1):
        last = np.minimum(starts + length - 1, total - 1)
        fits = (room[starts] >= length) & joinable[last]
        codes, starts = (runs * len(pieces.words) + ids[last])[fits], starts[fits]
        _, first, runs, counts = np.unique(
            codes, return_index=True, return_inverse=True, return_counts=True
        )
        uses[length] = np.zeros(total, np.int64)
        uses[length][starts] = counts[runs]
        at = starts[first]
        halves = [uses[cut][at] * uses[length - cut][at + cut] for cut in range(1, length)]
        cohesion = np.log(counts * total / np.max(halves, axis=0)) / np.log(total / counts)
        before, after = (_variety(runs, side) for side in _neighbours(pieces, starts, length))
        is_free = np.minimum(before, after) >= MIN_FREEDOM
        for start in at[(counts >= MIN_USES) & (cohesion >= MIN_COHESION) & is_free]:
            yield [pieces.words[piece] for piece in ids[start : start + length]]


def _is_broken(parts: list[str], stop_words: Collection[str]) -> bool:
    """Two whole words make a phrase, and so does one with a stop word.

    Among fragments a stop word is harmless, since names use the same characters for their sound.
    """
    whole = sum(not _FRAGMENT.fullmatch(part) for part in parts)
    stops = sum(part in stop_words for part in parts)
    return stops < len(parts) if whole == 0 else whole == 1 and stops == 0


def _neighbours(pieces: Tokens, starts: np.ndarray, length: int) -> list[np.ndarray]:
    """The piece before each run, and the one after.

    Each break in the text counts as a new neighbour, and all numbers as the same one.
    """
    is_number = np.array([piece.isdigit() for piece in pieces.words], bool)[pieces.ids]
    ids = np.append(np.where(is_number, len(pieces.words), pieces.ids), -1)
    rows = np.append(pieces.rows, -1)
    breaks = len(pieces.words) + 1 + starts
    return [
        np.where(rows[at] == rows[starts], ids[at], breaks) for at in (starts - 1, starts + length)
    ]


def _variety(runs: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """For each distinct run, the entropy of its neighbours."""
    stride = neighbours.max(initial=0) + 1
    codes, counts = np.unique(runs * stride + neighbours, return_counts=True)
    shares = counts / np.bincount(runs)[codes // stride]
    return np.bincount(codes // stride, -shares * np.log(shares))
