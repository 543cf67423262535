"""What a model found, in words."""

from dataclasses import dataclass

import numpy as np

WORDS_IN_NAME = 3


@dataclass(frozen=True)
class Topics:
    word_weights: np.ndarray
    """Topics x vocabulary."""
    keywords: list[list[str]]

    def __len__(self) -> int:
        return len(self.keywords)

    @property
    def names(self) -> list[str]:
        return [", ".join(keywords[:WORDS_IN_NAME]) for keywords in self.keywords]


def top_word_ids(word_weights: np.ndarray, n: int) -> np.ndarray:
    """Topics x n, heaviest first."""
    return np.argsort(-word_weights, axis=1, kind="stable")[:, :n]
