"""The content words that topics are described in, and their vectors."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Vocabulary:
    """One entry per lemma, commonest first."""

    lemmas: list[str]
    words: list[str]
    """How each lemma is shown to people."""

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def _index(self) -> dict[str | None, int]:
        return {lemma: position for position, lemma in enumerate(self.lemmas)}

    def ids(self, lemmas: Iterable[str | None]) -> np.ndarray:
        """Each lemma's position, or -1."""
        return np.array([self._index.get(lemma, -1) for lemma in lemmas], dtype=np.int32)


@dataclass(frozen=True)
class WordVectors:
    """One row per vocabulary word."""

    matrix: np.ndarray
    found: np.ndarray
    """False where the source lacks the word, and the row is filled in."""
