"""Weigh the words of a group of texts."""

import numpy as np
from scipy import sparse

from undersong.core.corpus import Tokens


def group_words(lemmas: Tokens, labels: np.ndarray, n_topics: int) -> np.ndarray:
    """Topics x vocabulary; rows sum to one. A word weighs more if it is frequent and particular."""
    present = lemmas.counts().sign()
    members = sparse.csr_array(
        (np.ones(len(labels), dtype=np.float32), (labels, np.arange(len(labels)))),
        (n_topics, len(labels)),
    )
    texts_with_word = (members @ present).toarray()
    inside = texts_with_word / np.maximum(members.sum(axis=1), 1)[:, None]
    overall = np.maximum(present.sum(axis=0), 1) / len(labels)
    weights = inside * np.log(np.maximum(inside / overall, 1.001))
    return (weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)).astype(np.float32)
