"""What a model found, in words."""

from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from typing import Any, NewType, Self

import numpy as np

WORDS_IN_NAME = 3
OFF_TOPIC = "off_topic"
"""The status of a text that the model can read, and that fits none of its topics."""
MIN_STEM = 4

Row = NewType("Row", int)
"""A topic's position in one model. It means nothing in tomorrow's."""
TopicId = NewType("TopicId", int)
"""A topic's lasting id in the ledger."""
ShownId = NewType("ShownId", TopicId)
"""The `topic` that people see: its own id, or the one that analysts have merged it into."""
ThemeId = NewType("ThemeId", int)
"""A group of topics. Once a ledger has given it, it lasts as a topic's id does."""


@dataclass(frozen=True)
class Topics:
    word_weights: np.ndarray
    """Topics x vocabulary."""
    keywords: list[list[str]]
    ids: list[ShownId]
    """Of each row. Until a ledger has given them, they are the rows' own numbers."""
    names: list[str]
    sizes: list[int]
    """How many training texts each row has."""
    themes: list[ThemeId]
    theme_names: list[str]
    """Of each row's theme."""

    @classmethod
    def numbered(
        cls, word_weights: np.ndarray, keywords: list[list[str]], sizes: list[int] | None = None
    ) -> Self:
        """Each is a theme of its own."""
        rows, names = range(len(keywords)), list(map(name_from, keywords))
        ids, themes = [ShownId(TopicId(row)) for row in rows], list(map(ThemeId, rows))
        return cls(word_weights, keywords, ids, names, sizes or [1] * len(rows), themes, names)

    def description(self) -> dict[str, Any]:
        """All that is not an array."""
        return {name: value for name, value in vars(self).items() if name != "word_weights"}

    def name_by_theme(self) -> dict[ThemeId, str]:
        return dict(zip(self.themes, self.theme_names, strict=True))

    def __len__(self) -> int:
        return len(self.keywords)


def name_from(keywords: list[str]) -> str:
    return ", ".join(keywords[:WORDS_IN_NAME])


def top_word_ids(word_weights: np.ndarray, n: int) -> np.ndarray:
    """Topics x n, heaviest first. Of equal words, the commoner comes first."""
    top = np.empty((len(word_weights), min(n, word_weights.shape[1])), np.intp)
    for ids, row in zip(top, word_weights, strict=True):
        ids[:] = heaviest(row, n)
    return top


def heaviest(weights: np.ndarray, n: int) -> np.ndarray:
    """The start of a stable descending argsort, without sorting the rest."""
    if not 0 < n < len(weights):
        return np.argsort(-weights, kind="stable")[:n]
    limit = -np.partition(-weights, n - 1)[n - 1]
    above = np.flatnonzero(weights > limit)
    level = np.flatnonzero(~(weights > limit) & ~(weights < limit))[: n - len(above)]
    return np.concatenate([above[np.argsort(-weights[above], kind="stable")], level])


def same_stem(first: str, second: str) -> bool:
    """Forms that a dictionary keeps apart and a reader does not: book, booking; thank, thanks."""
    shared = sum(takewhile(bool, map(eq, first, second)))
    short, long = sorted([len(first), len(second)])
    has_ending = shared == short >= MIN_STEM and long - shared <= 3 and (first + second).isalpha()
    return has_ending or (shared >= 6 and short - shared <= 2)
