"""How well groups agree with known labels."""

import warnings

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.cluster import (
    contingency_matrix,
    mutual_info_score,
    normalized_mutual_info_score,
)


def agreement(labels: np.ndarray, groups: np.ndarray) -> dict[str, float]:
    """Accuracy under the best one-to-one matching, geometric NMI, and purity."""
    table = contingency_matrix(labels, groups)
    return {
        "accuracy": float(table[linear_sum_assignment(table, maximize=True)].sum() / len(labels)),
        "nmi": float(normalized_mutual_info_score(labels, groups, average_method="geometric")),
        "purity": float(table.max(axis=0).sum() / len(labels)),
    }


def word_information(present: sparse.csr_array, groups: np.ndarray) -> float:
    """The mutual information between a word of a text and the text's group, in nats."""
    texts, words = present.nonzero()
    return float(mutual_info_score(groups[texts], words)) if len(texts) else 0


def kmeans_groups(features: np.ndarray, seed: int) -> np.ndarray:
    """As many groups as topics: the usual way to cluster by weights that are not probabilities."""
    kmeans = KMeans(min(features.shape), n_init=3, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # if it collapsed
        return kmeans.fit_predict(features)
