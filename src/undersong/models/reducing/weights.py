"""Texts as sparse rows of weights on their words."""

import numpy as np
from scipy import sparse

from undersong.models.grouping.vectors import unit_sparse


def inverse_frequencies(counts: sparse.csr_array) -> np.ndarray:
    texts_with = counts.sign().sum(axis=0)
    return (1 + np.log((1 + counts.shape[0]) / (1 + texts_with))).astype(np.float32)


def weigh_words(counts: sparse.csr_array, idf: np.ndarray | None) -> sparse.csr_array:
    """Unit rows of log-TF-IDF, or of plain counts without `idf`."""
    weights = counts.copy()
    if idf is not None:
        weights.data = (1 + np.log(counts.data)) * idf[counts.indices]
    return unit_sparse(weights)


def tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    return weigh_words(counts, inverse_frequencies(counts))
