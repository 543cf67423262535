"""What a model found, in words."""

from dataclasses import dataclass
from os.path import commonprefix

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


def same_stem(first: str, second: str) -> bool:
    """Forms that a dictionary keeps apart and a reader does not: book, booking; thank, thanks."""
    shared = len(commonprefix([first, second]))
    short, long = sorted([len(first), len(second)])
    has_ending = shared == short >= 4 and long - shared <= 3 and (first + second).isalpha()
    return has_ending or (shared >= 6 and short - shared <= 2)
