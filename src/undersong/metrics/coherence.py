"""How well a topic's words belong together."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from undersong.core.corpus import Tokens

WINDOW = 10
EPSILON = 1e-12


def npmi(topics: Sequence[Sequence[str]], reference: Tokens) -> float:
    """gensim's `c_npmi`: the mean over topics and word pairs, in windows of ten words.

    A pair that never meets scores about -0.5. Words that `reference` lacks are left out, and a
    topic with fewer than two words in it scores -1.
    """
    present = {reference.words[word]: word for word in np.unique(reference.ids).tolist()}
    topic_ids = [[present[word] for word in topic if word in present] for topic in topics]
    windows = _windows(reference, [word for topic in topic_ids for word in topic])
    return float(
        np.mean([_topic_npmi(windows[:, ids]) if len(ids) > 1 else -1 for ids in topic_ids])
    )


def pairwise_wetc(top_vectors: Sequence[np.ndarray]) -> float | None:
    """The mean cosine between the vectors of a topic's top words."""
    units = [_unit(vectors) for vectors in top_vectors if len(vectors) > 1]
    scores = [(unit @ unit.T)[np.triu_indices(len(unit), 1)].mean() for unit in units]
    return float(np.mean(scores)) if scores else None


def centroid_wetc(top_vectors: Sequence[np.ndarray]) -> float | None:
    """The mean cosine between a topic's top words and their centroid: the centroid's length."""
    scores = [
        np.linalg.norm(_unit(vectors).mean(axis=0)) for vectors in top_vectors if len(vectors) > 1
    ]
    return float(np.mean(scores)) if scores else None


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), EPSILON)


def pair_npmi(together: np.ndarray) -> np.ndarray:
    """Words x words, from the share of windows that hold both; the diagonal has each word's own."""
    alone = together.diagonal()
    return np.log((together + EPSILON) / np.outer(alone, alone)) / -np.log(together + EPSILON)


def _topic_npmi(windows: sparse.csc_array) -> float:
    scores = pair_npmi((windows.T @ windows).toarray() / windows.shape[0])
    return float(scores[np.triu_indices(len(scores), 1)].mean())


def _windows(reference: Tokens, wanted: list[int]) -> sparse.csc_array:
    """Windows x words, true for the wanted words in each. A short text is one window."""
    window_counts = np.maximum(reference.lengths - WINDOW + 1, 1)
    first_window = np.cumsum(window_counts) - window_counts
    positions = np.flatnonzero(np.isin(reference.ids, wanted))
    words, rows = reference.ids[positions].astype(np.int64), reference.rows[positions]
    text_start = reference.offsets[rows]
    enters = np.maximum(positions - WINDOW + 1, text_start)
    # As in gensim, a word is gone as soon as any copy of it slides out of the window.
    stride = len(reference.ids)
    copies = np.sort(words * stride + positions)
    first_copy = copies[np.searchsorted(copies, words * stride + enters)] % max(stride, 1)
    spans = np.minimum(first_copy, text_start + window_counts[rows] - 1) - enters + 1
    starts = first_window[rows] + enters - text_start
    windows = np.arange(spans.sum()) + np.repeat(starts - (np.cumsum(spans) - spans), spans)
    shape = (window_counts.sum(), len(reference.words))
    counts = sparse.csc_array((np.ones(len(windows)), (windows, np.repeat(words, spans))), shape)
    return counts.sign()
