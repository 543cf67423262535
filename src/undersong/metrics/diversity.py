"""How much topics differ from each other. `top` is topics x word ids, heaviest first."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize

RBO_PERSISTENCE = 0.9


def unique_share(top: np.ndarray) -> float:
    return len(np.unique(top)) / top.size


def inverted_rbo(top: np.ndarray) -> float:
    """One minus the mean extrapolated rank-biased overlap (Webber et al. 2010, equation 23)."""
    n_topics, depth = top.shape
    overlap = np.zeros((n_topics, n_topics))
    for rank in range(1, depth + 1):
        rows = np.repeat(np.arange(n_topics), rank)
        prefix = sparse.csr_array((np.ones(len(rows)), (rows, top[:, :rank].ravel())))
        agreement = (prefix @ prefix.T).toarray() / rank
        overlap += (1 - RBO_PERSISTENCE) * RBO_PERSISTENCE ** (rank - 1) * agreement
    return 1 - _mean_over_pairs(overlap + RBO_PERSISTENCE**depth * agreement)


def mscd(word_weights: np.ndarray) -> float:
    """The root mean square of the cosines between topics' word weights. Lower is more diverse."""
    return float(np.sqrt(_mean_over_pairs(cosine_similarity(word_weights) ** 2)))


def centroid_distance(top_vectors: Sequence[np.ndarray]) -> float | None:
    """The mean cosine distance between the centroids of topics' unit word vectors."""
    centroids = [normalize(vectors).mean(axis=0) for vectors in top_vectors if len(vectors)]
    return 1 - _mean_over_pairs(cosine_similarity(centroids)) if len(centroids) > 1 else None


def _mean_over_pairs(square: np.ndarray) -> float:
    return float(square[np.triu_indices(len(square), 1)].mean())
