"""Weigh the words of each group of texts."""

import numpy as np
from scipy import sparse

from undersong.core.corpus import Tokens
from undersong.core.topics import same_stem, top_word_ids
from undersong.models.grouping.vectors import group_sums

CANDIDATES = 40
COMPANY_WEIGHT = 5.0


def group_words(lemmas: Tokens, labels: np.ndarray, n_topics: int) -> np.ndarray:
    """Topics x vocabulary. A word weighs more if it is frequent in the group, rare outside it,
    and written together with the group's other words."""
    present = lemmas.counts().sign()
    sizes = np.maximum(np.bincount(labels, minlength=n_topics), 1)
    inside = group_sums(present, labels, n_topics).toarray() / sizes[:, None]
    overall = np.maximum(present.sum(axis=0), 1) / len(labels)
    weights = inside * np.log(np.maximum(inside / overall, 1.001))
    by_word = present.tocsc()
    for row, candidates in zip(weights, top_word_ids(weights, CANDIDATES), strict=True):
        row[candidates] *= np.exp(
            COMPANY_WEIGHT * _company(by_word[:, candidates], row[candidates])
        )
        kept: list[str] = []
        for word in candidates[np.argsort(-row[candidates], kind="stable")]:
            if any(same_stem(lemmas.words[word], other) for other in kept):
                row[word] = 0
            else:
                kept.append(lemmas.words[word])
    return (weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)).astype(np.float32)


def _company(present: sparse.csc_array, weights: np.ndarray) -> np.ndarray:
    """How strongly each word goes with the others, heavy ones above all: from 0 to 1."""
    together = (present.T @ present).toarray()
    shares = np.maximum(together - 1, 0) / (present.shape[0] + 1)  # one meeting may be chance
    alone = np.maximum(together.diagonal(), 1) / present.shape[0]
    with np.errstate(divide="ignore", invalid="ignore"):
        npmi = np.where(shares > 0, np.log(shares / np.outer(alone, alone)) / -np.log(shares), -0.5)
    others = np.sqrt(weights + 1e-12) * (1 - np.eye(len(weights)))
    return (npmi * others).sum(axis=1) / np.maximum(others.sum(axis=1), 1e-12) + 0.5
