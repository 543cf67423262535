"""The neighbour graph, along which texts of one topic are drawn together."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from undersong.models.grouping.vectors import scale_rows, unit

if TYPE_CHECKING:  # it takes seconds to load, and a saved model that only labels needs no graph
    import torch

NEIGHBOURS = 12
"""More even out noise, and reach past the edge of a small topic."""
TEXTS_PER_NEIGHBOUR = 20
"""A small corpus has small topics, which a text's neighbours must not outnumber."""
CANDIDATES = 48
"""The nearest by meaning, among which shared words decide. More cost time."""
WORD_SHARE = 0.2
"""More favours neighbours in the same words over those of the same meaning."""
ROWS_PER_BLOCK = 512
"""Memory, against the number of matrix products."""
MAX_LINKED_TO = 25_000
"""Neighbours are sought among this many shuffled texts, so that more texts cost in proportion."""
WORD_NEIGHBOURS = 15


def neighbour_walk(vectors: np.ndarray, words: sparse.csr_array | None = None) -> sparse.csr_array:
    """Texts x texts: one step of a random walk between neighbours."""
    graph = neighbour_graph(vectors, words)
    return scale_rows(graph, 1 / graph.sum(axis=1))


def neighbour_graph(vectors: np.ndarray, words: sparse.csr_array | None = None) -> sparse.csr_array:
    """Texts x texts: how many of two texts count the other as a neighbour.

    Neighbours are near by cosine. Given unit TF-IDF rows, shared `words` decide among the nearest.
    """
    import torch

    n_texts = len(vectors)
    neighbours = _affordable(NEIGHBOURS, n_texts)
    points = torch.from_numpy(unit(vectors).astype(np.float32))
    chosen = []
    for start in range(0, n_texts, ROWS_PER_BLOCK):
        cosines = points[start : start + ROWS_PER_BLOCK] @ points[:MAX_LINKED_TO].T
        closeness, candidates = _nearest(cosines, start, min(CANDIDATES, n_texts - 1))
        if words is not None:
            own = words[start : start + ROWS_PER_BLOCK][
                np.repeat(np.arange(len(candidates)), candidates.shape[1])
            ]
            shared = (own * words[candidates.ravel()]).sum(axis=1).reshape(candidates.shape)
            closeness = (1 - WORD_SHARE) * closeness + WORD_SHARE * shared
        best = np.argsort(-closeness, axis=1, kind="stable")[:, :neighbours]
        chosen.append(np.take_along_axis(candidates, best, axis=1))
    targets = np.concatenate(chosen)
    edges = _edges(np.ones(targets.shape, dtype=np.float32), targets)
    return (edges + edges.T).tocsr()


def shared_word_graph(words: sparse.csr_array) -> sparse.csr_array:
    """Texts x texts: a heat kernel between neighbours by their unit TF-IDF rows alone."""
    import torch

    n_texts, others = words.shape[0], words[:MAX_LINKED_TO].T.tocsr()
    neighbours, blocks = _affordable(WORD_NEIGHBOURS, n_texts), []
    for start in range(0, n_texts, ROWS_PER_BLOCK):
        cosines = (words[start : start + ROWS_PER_BLOCK] @ others).toarray()
        blocks.append(_nearest(torch.from_numpy(cosines), start, neighbours))
    closeness, targets = map(np.concatenate, zip(*blocks, strict=True))
    edges = _edges(np.exp(closeness - 1), targets)
    return edges.maximum(edges.T)


def smooth(vectors: np.ndarray, walk: sparse.csr_array, steps: int) -> np.ndarray:
    for _ in range(steps):
        vectors = walk @ vectors
    return unit(vectors)


def _affordable(neighbours: int, n_texts: int) -> int:
    return min(neighbours, max(n_texts // TEXTS_PER_NEIGHBOUR, 2))


def _nearest(cosines: "torch.Tensor", start: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The highest cosines of a block of texts from `start` on, and which other texts have them."""
    cosines.diagonal(start).fill_(-2)
    closeness, texts = cosines.topk(count)
    return closeness.numpy(), texts.numpy()


def _edges(weights: np.ndarray, targets: np.ndarray) -> sparse.csr_array:
    n_texts, neighbours = targets.shape
    starts = np.arange(0, targets.size + 1, neighbours)
    return sparse.csr_array((weights.ravel(), targets.ravel(), starts), (n_texts, n_texts))
