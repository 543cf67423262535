"""What is known about each text, and the group that its meaning, words and neighbours agree on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import entr

from undersong.models.grouping.graph import smooth
from undersong.models.grouping.vectors import group_means, group_sums, one_hot, unit

ROUNDS = 5
SHRINKAGE = 0.1
"""More distrusts directions in which groups happen to be tight, and nears a plain cosine."""
WORD_VOTE = 0.025
"""Beside a cosine that counts once. Small, since log probabilities add up over a text's words."""
NEIGHBOUR_VOTE = 0.45
"""More makes a text follow its neighbours against its own meaning and words."""
WORD_PRIOR = 0.1
"""More softens the penalty for a word that a group has never used."""
SMOOTHED_DIMENSIONS = 96
SMOOTHING_STEPS = 9
"""More steps tighten topics, and blur small ones into their neighbours."""


@dataclass(frozen=True)
class Evidence:
    vectors: np.ndarray
    """Centred, strongest dimension first."""
    lemmas: sparse.csr_array
    """Unit TF-IDF rows."""
    words: sparse.csr_array
    """One where a text holds a word."""
    near: sparse.csr_array
    """A random walk's step to a text's few nearest neighbours."""
    wide: sparse.csr_array
    """The same with more neighbours, which even out noise and reach past a small topic's edge."""

    def __len__(self) -> int:
        return len(self.vectors)

    @cached_property
    def smoothed(self) -> np.ndarray:
        """The vectors on which the cost of joining two groups is measured."""
        return smooth(self.vectors[:, :SMOOTHED_DIMENSIONS].copy(), self.wide, SMOOTHING_STEPS)

    def refine(
        self, labels: np.ndarray, leaning: np.ndarray | float = 0, rounds: int = ROUNDS
    ) -> np.ndarray:
        """`leaning` is added to the votes. No group is emptied."""
        for _ in range(rounds):
            votes = self.votes(labels)
            votes += leaning
            moved = votes.argmax(axis=1)
            while (emptied := np.bincount(moved, minlength=labels.max() + 1)[labels] == 0).any():
                moved[emptied] = labels[emptied]
            labels = moved
        return labels

    def votes(self, labels: np.ndarray) -> np.ndarray:
        """Texts x groups."""
        votes = self._by_meaning(labels)
        votes += WORD_VOTE * self._by_words(labels)
        neighbours = (self.near @ one_hot(labels, labels.max() + 1)).tocoo()
        votes[neighbours.coords] += NEIGHBOUR_VOTE * neighbours.data
        return votes

    def likeness(self, labels: np.ndarray, texts: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Groups x groups: the mean of their cosines in meaning and in wording, among `texts`."""
        sizes = np.bincount(labels)
        centres = unit(group_sums(self.vectors[texts], labels, len(sizes)))
        sums = group_sums(self.lemmas[texts], labels, len(sizes))
        shared = (sums @ sums.T).toarray()
        # What each text shares with itself would make a small group seem like no other.
        lengths = np.sqrt(np.maximum(shared.diagonal() - sizes + 1, 1))
        return (
            np.asarray(centres @ centres.T + (shared / np.outer(lengths, lengths)).clip(0, 1)) / 2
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
        sizes, means = np.bincount(labels), group_means(self.vectors, labels)
        within = self._scatter - (means.T * sizes) @ means
        within += (SHRINKAGE * self._scatter.diagonal().mean() + 1e-6) * np.eye(len(within))
        whitening = np.linalg.inv(np.linalg.cholesky(within)).T
        between = np.linalg.svd(means @ whitening, full_matrices=False).Vh[: max(len(sizes) - 1, 1)]
        projected = unit(self.vectors @ (whitening @ between.T).astype(np.float32))
        return projected @ unit(group_sums(projected, labels, len(sizes))).T

    def _by_words(self, labels: np.ndarray) -> np.ndarray:
        """Naive Bayes, in which no text vouches for itself."""
        uses = group_sums(self.words, labels, labels.max() + 1).T.toarray(order="C")
        overall = uses.sum(axis=1, keepdims=True)
        uses += WORD_PRIOR * (overall / overall.mean() + 1) / 2
        scores = self.words @ np.log(uses / uses.sum(axis=0))
        texts, words = self.words.nonzero()
        own = uses[words, labels[texts]]
        scores[np.arange(len(labels)), labels] += np.bincount(
            texts, np.log(1 - 1 / own), len(labels)
        )
        return scores
