"""How well groups agree with known labels."""

import warnings

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.stats import entropy
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.cluster import contingency_matrix, mutual_info_score


def agreement(labels: np.ndarray, groups: np.ndarray) -> dict[str, float]:
    return table_agreement(contingency_matrix(labels, groups))


def table_agreement(table: np.ndarray) -> dict[str, float]:
    """From labels x groups: accuracy under the best one-to-one matching, geometric NMI, purity."""
    spread = np.sqrt(entropy(table.sum(axis=0)) * entropy(table.sum(axis=1)))
    information = mutual_info_score(None, None, contingency=table)
    return {
        "accuracy": float(table[linear_sum_assignment(table, maximize=True)].sum() / table.sum()),
        "nmi": float(information / spread if spread else table.size == 1),
        "purity": float(table.max(axis=0).sum() / table.sum()),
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
