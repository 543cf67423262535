"""The word table that gives a text its topic."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from undersong.models.distilled.table import fit_table, improve_table, rounded
from undersong.models.grouping.vectors import unit

CODE_LENGTH = 128
"""More topics than this share the table's columns, so that its size does not grow with them."""
PENALTY = 0.15
"""More trusts single words less, and fits the groups less closely."""


@dataclass(frozen=True)
class Lesson:
    """Texts, and the topic that each should get."""

    features: sparse.csr_array
    rows: np.ndarray
    strengths: np.ndarray
    """The score that each should have for its topic."""

    def __getitem__(self, texts: np.ndarray) -> Self:
        return type(self)(self.features[texts], self.rows[texts], self.strengths[texts])

    def targets(self, codes: np.ndarray) -> np.ndarray:
        return np.asarray(self.strengths[:, None] * codes[self.rows])


@dataclass(frozen=True)
class Placing:
    table: np.ndarray
    """Features x columns: a text's weighted sum of rows is near its topic's code."""
    codes: np.ndarray
    """Topics x columns."""

    @classmethod
    def learn(
        cls, lesson: Lesson, word_vectors: np.ndarray | None, centres: np.ndarray, passes: int
    ) -> tuple[Self, list[float]]:
        """And its error after each pass. `centres` has a vector for each topic."""
        codes = np.eye(len(centres), dtype=np.float32)
        if len(centres) > CODE_LENGTH:  # only topics that are alike then have codes that are alike
            codes = unit(np.linalg.svd(unit(centres)).U[:, :CODE_LENGTH])
        table, errors = fit_table(
            lesson.features, word_vectors, lesson.targets(codes), PENALTY, passes
        )
        return cls(table, codes), errors

    def taught(self, lesson: Lesson, passes: int) -> tuple[Self, list[float]]:
        targets = lesson.targets(self.codes)
        table, errors = improve_table(self.table, lesson.features, targets, PENALTY, passes)
        return type(self)(rounded(table), self.codes), errors

    def scores(self, features: sparse.csr_array) -> np.ndarray:
        """Texts x topics."""
        return np.asarray(features @ self.table @ self.codes.T)
