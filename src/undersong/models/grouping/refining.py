"""Move each text to the group that its meaning, its words and its neighbours agree on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import entr

from undersong.models.grouping.vectors import group_sums, one_hot, unit

ROUNDS = 5
SHRINKAGE = 0.1
"""More distrusts directions in which groups happen to be tight, and nears a plain cosine."""
WORD_VOTE = 0.06
"""Beside a cosine that counts once. Small, since log probabilities add up over a text's words."""
NEIGHBOUR_VOTE = 0.35
"""More makes a text follow its neighbours against its own meaning and words."""
WORD_PRIOR = 0.1
"""More softens the penalty for a word that a group has never used."""


@dataclass(frozen=True)
class Evidence:
    """What is known about each text."""

    vectors: np.ndarray
    """Centred, strongest dimension first."""
    words: sparse.csr_array
    """One where a text holds a vocabulary word."""
    walk: sparse.csr_array

    def refine(self, labels: np.ndarray, stay: np.ndarray | float = 0) -> np.ndarray:
        """`stay` is added to the votes. No group is emptied."""
        for _ in range(ROUNDS):
            moved = (self.votes(labels) + stay).argmax(axis=1)
            while (emptied := np.bincount(moved, minlength=labels.max() + 1)[labels] == 0).any():
                moved[emptied] = labels[emptied]
            labels = moved
        return labels

    def votes(self, labels: np.ndarray) -> np.ndarray:
        """Texts x groups."""
        neighbours = (self.walk @ one_hot(labels, labels.max() + 1)).toarray()
        return (
            self._by_meaning(labels)
            + WORD_VOTE * self._by_words(labels)
            + NEIGHBOUR_VOTE * neighbours
        )

    def clarity(self, labels: np.ndarray) -> float:
        """What the groups tell about the words, per bit that it takes to name a group."""
        joint = group_sums(self.words, labels, labels.max() + 1) / self.words.sum()
        groups, words = entr(joint.sum(axis=1)).sum(), entr(joint.sum(axis=0)).sum()
        return float((groups + words - entr(joint.data).sum()) / max(groups, 1e-9))

    @cached_property
    def _scatter(self) -> np.ndarray:
        return self.vectors.T.astype(np.float64) @ self.vectors

    def _by_meaning(self, labels: np.ndarray) -> np.ndarray:
        """The cosine to each group in discriminant space, where groups differ and texts do not."""
        sizes = np.bincount(labels)
        means = group_sums(self.vectors, labels, len(sizes)) / sizes[:, None]
        within = self._scatter - (means.T * sizes) @ means
        within += (SHRINKAGE * self._scatter.diagonal().mean() + 1e-6) * np.eye(len(within))
        whitening = np.linalg.inv(np.linalg.cholesky(within)).T
        between = np.linalg.svd(means @ whitening, full_matrices=False).Vh[: max(len(sizes) - 1, 1)]
        projected = unit(self.vectors @ (whitening @ between.T).astype(np.float32))
        return projected @ unit(group_sums(projected, labels, len(sizes))).T

    def _by_words(self, labels: np.ndarray) -> np.ndarray:
        """Naive Bayes, in which no text vouches for itself."""
        uses = group_sums(self.words, labels, labels.max() + 1).T.toarray()
        overall = uses.sum(axis=1, keepdims=True)
        uses += WORD_PRIOR * (overall / overall.mean() + 1) / 2
        scores = self.words @ np.log(uses / uses.sum(axis=0))
        texts, words = self.words.nonzero()
        own = uses[words, labels[texts]]
        scores[np.arange(len(labels)), labels] += np.bincount(
            texts, np.log(1 - 1 / own), len(labels)
        )
        return scores
