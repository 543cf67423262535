"""What a model found, in words."""

from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from typing import Self

import numpy as np

WORDS_IN_NAME = 3


@dataclass(frozen=True)
class Topics:
    word_weights: np.ndarray
    """Topics x vocabulary."""
    keywords: list[list[str]]
    ids: list[int]
    """What each row is called outside the model. Rows that analysts have merged share an id."""
    names: list[str]

    @classmethod
    def numbered(cls, word_weights: np.ndarray, keywords: list[list[str]]) -> Self:
        return cls(
            word_weights, keywords, list(range(len(keywords))), list(map(name_from, keywords))
        )

    def __len__(self) -> int:
        return len(self.keywords)


def name_from(keywords: list[str]) -> str:
    return ", ".join(keywords[:WORDS_IN_NAME])


def top_word_ids(word_weights: np.ndarray, n: int) -> np.ndarray:
    """Topics x n, heaviest first."""
    return np.argsort(-word_weights, axis=1, kind="stable")[:, :n]


def same_stem(first: str, second: str) -> bool:
    """Forms that a dictionary keeps apart and a reader does not: book, booking; thank, thanks."""
    shared = sum(takewhile(bool, map(eq, first, second)))
    short, long = sorted([len(first), len(second)])
    has_ending = shared == short >= 4 and long - shared <= 3 and (first + second).isalpha()
    return has_ending or (shared >= 6 and short - shared <= 2)
