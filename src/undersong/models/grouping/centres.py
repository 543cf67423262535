"""k-means, and the one rule by which its centres weigh a text."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from undersong.models.grouping.vectors import group_sums, principal_components

TEMPERATURE = 0.1
"""Lower gives the nearest centre more of the weight. It never changes a text's topic."""
SEARCH_DIMENSIONS = 64
MAX_STARTS = 20
START_BUDGET = 8_000_000
"""Texts x topics x starts. With few topics, one unlucky start costs the most."""


def kmeans_labels(points: Any, count: int, seed: int, **search: Any) -> np.ndarray:
    """Equal points may leave some of the groups empty, which is no cause for a warning."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return KMeans(count, random_state=seed, **search).fit_predict(points)


def find_centres(points: Any, n_topics: int, seed: int) -> np.ndarray:
    """The means of the tightest groups that several starts find among dense or sparse rows."""
    if sparse.issparse(points):
        indices, offsets = sparse.safely_cast_index_arrays(points)  # scikit-learn takes 32 bits
        sketch = sparse.csr_array((points.data, indices, offsets), points.shape)
    else:
        sketch = principal_components(points, max(SEARCH_DIMENSIONS, n_topics))
    starts = np.clip(START_BUDGET // (points.shape[0] * n_topics), 1, MAX_STARTS)
    labels = kmeans_labels(sketch, n_topics, seed, n_init=starts)
    sums = group_sums(points, labels, n_topics)
    sizes = np.bincount(labels, minlength=n_topics).clip(1)[:, None]
    return ((sums.toarray() if sparse.issparse(sums) else sums) / sizes).astype(np.float32)


def weigh_by_centres(points: Any, centres: np.ndarray) -> np.ndarray:
    """Texts x topics; the nearest centre weighs most."""
    closeness = 2 * points @ centres.T - (centres**2).sum(axis=1)
    return softmax(closeness / TEMPERATURE, axis=1)
