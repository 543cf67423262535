"""Where the topic vectors and the background start. The encoder always starts at random."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from undersong.core.corpus import Tokens
from undersong.models.learning.word_table import unit_rows

MAX_TEXTS = 20_000
SMOOTHING_STEPS = 1
TOPIC_LENGTH = 10.0
RESTARTS = 1


def text_features(lemmas: Tokens, table: np.ndarray) -> np.ndarray:
    """Mean word vectors of the first texts, blended with those of texts that share their words."""
    counts = lemmas.counts()[:MAX_TEXTS]
    features = unit_rows(counts @ table)
    for _ in range(SMOOTHING_STEPS):
        company = unit_rows(counts.T @ (features - features.mean(axis=0)))
        features = unit_rows(counts @ company)
    return features


def first_groups(features: np.ndarray, n_topics: int, seed: int) -> np.ndarray:
    kmeans = KMeans(min(n_topics, len(features)), n_init=RESTARTS, max_iter=30, random_state=seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # an empty group starts at random
        return kmeans.fit_predict(features)


def topic_vectors(
    lemmas: Tokens, table: np.ndarray, groups: np.ndarray, n_topics: int
) -> np.ndarray:
    """The direction in which each group's words differ from the rest; zero for an empty group."""
    texts = unit_rows(lemmas.counts()[: len(groups)] @ table)
    members = sparse.eye_array(n_topics, format="csc")[:, groups]
    return TOPIC_LENGTH * unit_rows(members @ (texts - texts.mean(axis=0)))


def log_frequencies(lemmas: Tokens) -> np.ndarray:
    uses = np.bincount(lemmas.ids, minlength=len(lemmas.words)) + 0.5
    return np.log(uses / uses.sum())
