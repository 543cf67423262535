"""Texts as sparse rows of weights on their words."""

import numpy as np
from scipy import sparse

from undersong.core.corpus import Tokens
from undersong.models.grouping.vectors import unit_sparse


def inverse_frequencies(lemmas: Tokens) -> np.ndarray:
    texts_with = lemmas.counts().sign().sum(axis=0)
    return (1 + np.log((1 + len(lemmas)) / (1 + texts_with))).astype(np.float32)


def weigh_words(lemmas: Tokens, idf: np.ndarray | None) -> sparse.csr_array:
    """Unit rows of log-TF-IDF, or of plain counts without `idf`."""
    counts = lemmas.counts()
    if idf is not None:
        counts.data = (1 + np.log(counts.data)) * idf[counts.indices]
    return unit_sparse(counts)
