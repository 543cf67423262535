"""Sentence vectors for a bounded number of posts, measured from the feed's ordinary post."""

from collections.abc import Sequence
from datetime import date
from typing import Self

import numpy as np
from sklearn.preprocessing import normalize

from undersong.core.model import Encoder
from undersong.trends.stories.index import Index
from undersong.trends.table import BASELINE_DAYS

ORDINARY_POSTS = 64
MAX_CHARACTERS = 300
_ORDINARY = f"""
SELECT row FROM posts WHERE day < $day AND day >= $day - {BASELINE_DAYS} AND len(terms) > 0
ORDER BY key LIMIT {ORDINARY_POSTS}
"""


class Meaning:
    """What all of a feed's posts share, such as its subject, makes no two of them alike."""

    def __init__(self, encode: Encoder, ordinary: Sequence[str]) -> None:
        self.encode = encode
        self.known: dict[str, np.ndarray] = {}
        self.origin = self._encoded(ordinary).mean(axis=0)

    @classmethod
    def before(cls, day: date, index: Index, encode: Encoder) -> Self:
        rows = np.asarray(index.query(_ORDINARY, day=day)["row"])
        return cls(encode, index.read(rows, "cleaned"))

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        return normalize(self._encoded(texts) - self.origin)

    def _encoded(self, texts: Sequence[str]) -> np.ndarray:
        if new := [text for text in dict.fromkeys(texts) if text not in self.known]:
            vectors = self.encode([text[:MAX_CHARACTERS] for text in new])
            self.known.update(zip(new, vectors, strict=True))
        return np.array([self.known[text] for text in texts])


def coherence(vectors: np.ndarray) -> float:
    """The mean cosine between two of these posts."""
    total, count = vectors.sum(axis=0), len(vectors)
    return float((total @ total - count) / (count * (count - 1)))
