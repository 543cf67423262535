"""What a network knows before training. Its encoder's layers always start at random."""

import numpy as np
from scipy import sparse

from undersong.core.corpus import Tokens
from undersong.models.grouping.centres import kmeans_labels
from undersong.models.grouping.vectors import unit
from undersong.models.learning.word_table import random_vectors

MAX_TEXTS_TO_GROUP = 20_000
RESTART_BUDGET = 150_000
"""Texts x topics x restarts. With few topics, one unlucky start costs the most."""
ROUNDS = 2
PRIOR_USES = 3
"""A word's company is shrunk as if it had this many more uses, in average texts."""
LEAST_FOCUS = 0.05
JITTER = 0.05
"""Keeps any two topics from starting at the same place."""


class Survey:
    """A first look at the corpus, which describes each word by the texts that it is used in."""

    focus: np.ndarray
    """How alike each word's texts are: low for "use", high for "excel", and one on average."""
    features: np.ndarray
    """For the first texts, the company that their words keep."""

    def __init__(self, lemmas: Tokens, table: np.ndarray) -> None:
        counts = lemmas.counts()
        uses = counts.sum(axis=0)[:, None] + PRIOR_USES
        features = unit(counts @ table)
        self._mean_vectors = (features - features.mean(axis=0))[:MAX_TEXTS_TO_GROUP]
        for _ in range(ROUNDS):
            company = counts.T @ (features - features.mean(axis=0)) / uses
            focus = np.linalg.norm(company, axis=1) + LEAST_FOCUS
            features = unit(counts @ (company * focus[:, None]))
        self.features = features[:MAX_TEXTS_TO_GROUP]
        self.focus = focus / focus[lemmas.ids].mean()

    def groups(self, n_topics: int, seed: int) -> np.ndarray:
        n_texts = len(self.features)
        restarts = np.clip(RESTART_BUDGET // (n_texts * n_topics), 1, 10)
        count = min(n_topics, n_texts)
        return kmeans_labels(self.features, count, seed, n_init=restarts, max_iter=30)

    def directions(self, groups: np.ndarray, n_topics: int) -> np.ndarray:
        """Where each group's words lie in the table, seen from the others; random if empty."""
        members = sparse.eye_array(n_topics, format="csc")[:, groups]
        centres = unit(members @ self._mean_vectors)
        return unit(centres + JITTER * random_vectors(*centres.shape))


def log_frequencies(lemmas: Tokens) -> np.ndarray:
    uses = np.bincount(lemmas.ids, minlength=len(lemmas.words)) + 0.5
    return np.log(uses / uses.sum())
