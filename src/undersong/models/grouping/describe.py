"""Weigh the words of each group of texts."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from undersong.core.corpus import Tokens
from undersong.core.topics import same_stem, top_word_ids
from undersong.models.grouping.vectors import group_sums

CANDIDATES = 50
BORROWED_TEXTS = 30
"""A small group has few words of its own, so it is filled out with the texts most like it."""
COMPANY_WEIGHT = 8
"""More prefers keywords that are written together to those that are frequent."""
TRUSTED_MEETINGS = 4
"""More asks for more meetings before two words count as going together."""
NEVER_MET = -0.5


def group_words(lemmas: Tokens, labels: np.ndarray, n_topics: int) -> np.ndarray:
    """Topics x vocabulary. A word weighs more if it is frequent in the group, rare outside it,
    and written together with the group's heavier words."""
    present = lemmas.counts().sign()
    overall = np.maximum(present.sum(axis=0), 1) / len(labels)
    uses = group_sums(present, labels, n_topics).toarray()
    sizes = np.bincount(labels, minlength=n_topics)[:, None]
    likeness = present @ (_salience(uses / np.maximum(sizes, 1), overall) / overall).T.astype(
        np.float32
    )
    borrowed = (present.T @ _shares(likeness, axis=0)).T
    weights = _salience((uses + BORROWED_TEXTS * borrowed) / (sizes + BORROWED_TEXTS), overall)
    by_word = present.tocsc()
    for row, candidates in zip(weights, top_word_ids(weights, CANDIDATES), strict=True):
        candidates = candidates[row[candidates] > 0]
        words = [lemmas.words[word] for word in candidates]
        order = _in_good_company(row[candidates], _company(by_word[:, candidates]), words)
        heaviest_first = row[candidates]
        row[candidates] = 0
        row[candidates[order]] = heaviest_first[: len(order)]
    return _shares(weights, axis=1).astype(np.float32)


def _salience(inside: np.ndarray, overall: np.ndarray) -> np.ndarray:
    return inside * np.sqrt(np.log(np.maximum(inside / overall, 1)))


def _shares(values: np.ndarray, axis: int) -> np.ndarray:
    return values / np.maximum(values.sum(axis=axis, keepdims=True), 1e-12)


def _company(present: sparse.csc_array) -> np.ndarray:
    """Words x words: the NPMI to expect in other texts, where a rare meeting may not recur."""
    meetings = (present.T @ present).toarray()
    together = np.maximum(meetings, 1) / (present.shape[0] + 1)
    npmi = np.log(together / np.outer(together.diagonal(), together.diagonal())) / -np.log(together)
    recurs = 1 - np.exp(-meetings / TRUSTED_MEETINGS)
    return recurs * npmi + (1 - recurs) * NEVER_MET


def _in_good_company(weights: np.ndarray, company: np.ndarray, words: Sequence[str]) -> list[int]:
    """Each next word is the best by its weight and by how it goes with those before it."""
    merit, order = np.log(weights), list[int]()
    while np.isfinite(merit).any():
        best = int(
            np.argmax(merit + COMPANY_WEIGHT * company[order].sum(axis=0) / max(len(order), 1))
        )
        merit[best] = -np.inf
        if not any(same_stem(words[best], words[earlier]) for earlier in order):
            order.append(best)
    return order
