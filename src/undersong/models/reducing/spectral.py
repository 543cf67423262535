"""The directions along which neighbours in a graph lie closest."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import aslinearoperator, eigsh

from undersong.models.grouping.vectors import one_hot, renumber

TOLERANCE = 1e-6
LEAST_VARIANCE = 1e-8


def eigenmap(graph: sparse.csr_array, size: int, seed: int) -> np.ndarray:
    """Texts x `size`: the solutions of L y = lambda D y after the constant one, smoothest first.

    Each has mean 0 and variance 1, with the texts weighed by their degree.
    """
    degrees = graph.sum(axis=1, dtype=np.float64)
    constant = np.sqrt(degrees / degrees.sum())[:, None]
    size = min(size, len(degrees) - 1)
    # Each piece of a graph that falls apart has lambda = 0. Lanczos would miss such repeats.
    n_pieces, piece_of = connected_components(graph, directed=False)
    pieces = one_hot(renumber(piece_of), n_pieces)
    largest = pieces[:, : min(n_pieces - 1, size)].toarray() * constant
    vectors = np.linalg.qr(np.hstack([constant, largest])).Q
    if missing := size - largest.shape[1]:
        scaling, found = sparse.diags_array(degrees**-0.5), aslinearoperator(vectors)
        others = aslinearoperator(scaling @ graph @ scaling) - 3 * found @ found.T
        start = np.random.default_rng(seed).normal(size=len(degrees))
        values, more = eigsh(others, missing, which="LA", v0=start, tol=TOLERANCE)
        vectors = np.hstack([vectors, more[:, np.argsort(-values)]])
    return (vectors[:, 1:] / constant).astype(np.float32)


def preserve_locality(
    graph: sparse.csr_array, features: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """The matrix and offset for which `features @ matrix - offset` best serves as `eigenmap`.

    They solve F'LF a = lambda F'DF a. Whitening first lets the features be linearly dependent.
    """
    degrees = graph.sum(axis=1, dtype=np.float64)
    mean = degrees @ features / degrees.sum()
    centred = features - mean
    variances, axes = np.linalg.eigh((centred.T * degrees) @ centred / degrees.sum())
    varies = variances >= min(LEAST_VARIANCE, variances.max())
    whitening = axes[:, varies] / np.sqrt(variances[varies].clip(LEAST_VARIANCE))
    agreement = whitening.T @ (centred.T @ (graph @ centred)) @ whitening
    matrix = whitening @ np.linalg.eigh(agreement).eigenvectors[:, ::-1][:, :size]
    return matrix, mean @ matrix
