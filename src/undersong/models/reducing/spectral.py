"""The directions along which neighbours in a graph lie closest."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import aslinearoperator, eigsh

TOLERANCE = 1e-8
"""Lanczos finds the repeated eigenvalues of a graph that falls apart only if it keeps going."""
LEAST_VARIANCE = 1e-8


def eigenmap(graph: sparse.csr_array, size: int, seed: int) -> np.ndarray:
    """Texts x `size`: the solutions of L y = lambda D y after the constant one, smoothest first.

    Each has mean 0 and variance 1, with the texts weighed by their degree.
    """
    degrees = graph.sum(axis=1, dtype=np.float64)
    scaling = sparse.diags_array(degrees**-0.5)
    constant = np.sqrt(degrees / degrees.sum())[:, None]
    # Moved to the far end of the spectrum: in a graph that falls apart, it need not come first.
    without_constant = aslinearoperator(scaling @ graph @ scaling) - 3 * (
        aslinearoperator(constant) @ aslinearoperator(constant.T)
    )
    start = np.random.default_rng(seed).normal(size=len(degrees))
    size = min(size, len(degrees) - 1)
    values, vectors = eigsh(without_constant, size, which="LA", v0=start, tol=TOLERANCE)
    return (vectors[:, np.argsort(-values)] / constant).astype(np.float32)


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
