"""The neighbour graph, along which texts of one topic are drawn together."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from undersong.core.threads import side_by_side
from undersong.models.grouping.vectors import scale_rows, unit

NEIGHBOURS = 12
"""More even out noise, and reach past the edge of a small topic."""
TEXTS_PER_NEIGHBOUR = 20
"""A small corpus has small topics, which a text's neighbours must not outnumber."""
CANDIDATES = 48
"""The nearest by meaning, among which shared words decide. More cost time."""
WORD_SHARE = 0.2
"""More favours neighbours in the same words over those of the same meaning."""
ROWS_PER_BLOCK = 256
"""Memory, against the number of matrix products."""
MAX_LINKED_TO = 25_000
"""Neighbours are sought among this many shuffled texts, so that more texts cost in proportion."""
WORD_NEIGHBOURS = 15
STACKS = 16


def neighbour_walk(vectors: np.ndarray) -> sparse.csr_array:
    return as_walk(neighbour_graph(vectors))


def neighbour_graph(vectors: np.ndarray, words: sparse.csr_array | None = None) -> sparse.csr_array:
    """Texts x texts: how many of two texts count the other as a neighbour."""
    return linking(nearest(vectors, words), NEIGHBOURS)


def shared_word_graph(words: sparse.csr_array) -> sparse.csr_array:
    """Texts x texts: a heat kernel between neighbours by their unit TF-IDF rows alone."""
    others, n_texts = words[:MAX_LINKED_TO].T.tocsr(), words.shape[0]
    count = _affordable(WORD_NEIGHBOURS, n_texts)
    closeness, targets = _closest(lambda rows: (words[rows] @ others).toarray(), n_texts, count)
    edges = _edges(np.exp(closeness - 1), targets)
    return edges.maximum(edges.T)


def nearest(
    vectors: np.ndarray, words: sparse.csr_array | None, word_share: float = WORD_SHARE
) -> np.ndarray:
    """Each text's nearest others, in order: by cosine, and by shared unit TF-IDF `words`."""
    points = unit(vectors).astype(np.float32)
    others, count = points[:MAX_LINKED_TO].T, min(CANDIDATES, len(points) - 1)
    cosines, texts = _closest(lambda rows: points[rows] @ others, len(points), count)
    if words is None:
        return texts
    shared = np.stack(list(side_by_side(lambda its: (words * words[its]).sum(axis=1), texts.T)), 1)
    order = np.argsort(-(1 - word_share) * cosines - word_share * shared, axis=1, kind="stable")
    return np.take_along_axis(texts, order, axis=1)


def linking(candidates: np.ndarray, neighbours: int) -> sparse.csr_array:
    """Texts x texts: a link from each text to its first candidates, and back."""
    targets = candidates[:, : _affordable(neighbours, len(candidates))]
    edges = _edges(np.ones(targets.shape, dtype=np.float32), targets)
    return (edges + edges.T).tocsr()


def as_walk(graph: sparse.csr_array) -> sparse.csr_array:
    """Texts x texts: one step of a random walk between neighbours."""
    return scale_rows(graph, 1 / graph.sum(axis=1))


def smooth(vectors: np.ndarray, walk: sparse.csr_array, steps: int) -> np.ndarray:
    for _ in range(steps):
        vectors = walk @ vectors
    return unit(vectors)


def _affordable(neighbours: int, n_texts: int) -> int:
    return min(neighbours, max(n_texts // TEXTS_PER_NEIGHBOUR, 2))


def _closest(
    cosines_of: Callable[[slice], np.ndarray], n_texts: int, count: int
) -> tuple[np.ndarray, np.ndarray]:
    def of_block(start: int) -> tuple[np.ndarray, np.ndarray]:
        cosines = cosines_of(slice(start, start + ROWS_PER_BLOCK))
        np.fill_diagonal(cosines[:, start:], -2)
        texts = _holding_largest(cosines, count)
        order = np.argsort(-np.take_along_axis(cosines, texts, axis=1), axis=1)[:, :count]
        texts = np.take_along_axis(texts, order, axis=1)
        return np.take_along_axis(cosines, texts, axis=1), texts

    blocks = side_by_side(of_block, range(0, n_texts, ROWS_PER_BLOCK))
    closeness, texts = map(np.concatenate, zip(*blocks, strict=True))
    return closeness, texts


def _holding_largest(values: np.ndarray, count: int) -> np.ndarray:
    """Some columns for each row, among which are its `count` largest.

    The columns are stacked, and those are in the stacks with the largest tops: far fewer to sort.
    """
    rows, columns = values.shape
    if (width := columns // STACKS) <= count:
        return np.broadcast_to(np.arange(columns), values.shape)
    tops = values[:, : width * STACKS].reshape(rows, STACKS, width).max(axis=1)
    stacks = np.argpartition(tops, -count, axis=1)[:, -count:, None] + width * np.arange(STACKS)
    rest = np.tile(np.arange(width * STACKS, columns), (rows, 1))
    return np.hstack([stacks.reshape(rows, -1), rest])


def _edges(weights: np.ndarray, targets: np.ndarray) -> sparse.csr_array:
    n_texts, neighbours = targets.shape
    starts = np.arange(0, targets.size + 1, neighbours)
    return sparse.csr_array((weights.ravel(), targets.ravel(), starts), (n_texts, n_texts))
