"""The neighbour graph, along which texts of one topic are drawn together."""

import numpy as np
import torch
from scipy import sparse

from undersong.models.grouping.vectors import scale_rows, unit

NEIGHBOURS = 12
TEXTS_PER_NEIGHBOUR = 20
"""A small corpus has small topics, which a text's neighbours must not outnumber."""
CANDIDATES = 48
WORD_SHARE = 0.2
ROWS_PER_BLOCK = 512


def neighbour_walk(vectors: np.ndarray, words: sparse.csr_array | None = None) -> sparse.csr_array:
    """Texts x texts: one step of a random walk between neighbours.

    Neighbours are near by cosine. Given unit TF-IDF rows, shared `words` decide among the nearest.
    """
    n_texts = len(vectors)
    neighbours = min(NEIGHBOURS, max(n_texts // TEXTS_PER_NEIGHBOUR, 2))
    points = torch.from_numpy(unit(vectors).astype(np.float32))
    chosen = []
    for start in range(0, n_texts, ROWS_PER_BLOCK):
        cosines = points[start : start + ROWS_PER_BLOCK] @ points.T
        cosines.diagonal(start).fill_(-2)
        closeness, candidates = (
            part.numpy() for part in cosines.topk(min(CANDIDATES, n_texts - 1))
        )
        if words is not None:
            own = words[start : start + ROWS_PER_BLOCK][
                np.repeat(np.arange(len(candidates)), candidates.shape[1])
            ]
            shared = (own * words[candidates.ravel()]).sum(axis=1).reshape(candidates.shape)
            closeness = (1 - WORD_SHARE) * closeness + WORD_SHARE * shared
        best = np.argsort(-closeness, axis=1, kind="stable")[:, :neighbours]
        chosen.append(np.take_along_axis(candidates, best, axis=1))
    targets = np.concatenate(chosen).ravel()
    starts = np.arange(0, len(targets) + 1, neighbours)
    edges = sparse.csr_array(
        (np.ones(len(targets), dtype=np.float32), targets, starts), (n_texts, n_texts)
    )
    both_ways = (edges + edges.T).tocsr()
    return scale_rows(both_ways, 1 / both_ways.sum(axis=1))


def smooth(vectors: np.ndarray, walk: sparse.csr_array, steps: int) -> np.ndarray:
    for _ in range(steps):
        vectors = walk @ vectors
    return unit(vectors)
