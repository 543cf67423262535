"""Fit a table with a row per feature, so that a text's weighted sum of rows gives its target."""

from typing import Any

import numpy as np
from scipy import sparse

from undersong.core.threads import side_by_side

COLUMNS_AT_ONCE = 16
"""Few enough to stay in the processor's cache."""
VECTOR_PENALTY = 3.0
"""More shrinks the start that word vectors give, and leaves more to the texts."""


def fit_table(
    features: sparse.csr_array,
    word_vectors: np.ndarray | None,
    targets: np.ndarray,
    penalty: float,
    passes: int,
) -> tuple[np.ndarray, list[float]]:
    """Ridge regression, and its mean squared error after each pass.

    The first rows belong to the vocabulary. They start from the best linear map of its word
    vectors, so a word that these texts hardly use still behaves like the words near it.
    """
    table = np.zeros((features.shape[1], targets.shape[1]), dtype=np.float32)
    if word_vectors is not None:
        sums = features[:, : len(word_vectors)] @ word_vectors
        scatter = sums.T @ sums + VECTOR_PENALTY * np.eye(sums.shape[1], dtype=np.float32)
        table[: len(word_vectors)] = word_vectors @ np.linalg.solve(scatter, sums.T @ targets)
    return improve_table(table, features, targets, penalty, passes)


def improve_table(
    table: np.ndarray, features: sparse.csr_array, targets: np.ndarray, penalty: float, passes: int
) -> tuple[np.ndarray, list[float]]:
    """The same from any start, changes to which the penalty holds back."""
    used, residual = np.unique(features.indices), targets - features @ table
    features = features[:, used]
    transposed = features.T.tocsr()
    widths = range(COLUMNS_AT_ONCE, residual.shape[1], COLUMNS_AT_ONCE)
    solved = side_by_side(
        lambda columns: _ridge(features, transposed, columns.copy(), penalty, passes),
        np.hsplit(residual, widths),
    )
    changes, errors = zip(*solved, strict=True)
    table = table.copy()
    table[used] += np.hstack(changes)
    return table, (np.sum(errors, axis=0) / residual.size).tolist()


def rounded(table: np.ndarray) -> np.ndarray:
    """To what `packed` can hold in half the space."""
    return table.astype(np.float16).astype(np.float32)


def packed(value: Any) -> Any:
    is_table = isinstance(value, np.ndarray) and value.dtype == np.float32
    return value.astype(np.float16) if is_table and np.array_equal(value, rounded(value)) else value


def unpacked(value: Any) -> Any:
    is_packed = isinstance(value, np.ndarray) and value.dtype == np.float16
    return value.astype(np.float32) if is_packed else value


def _ridge(
    features: sparse.csr_array,
    transposed: sparse.csr_array,
    residual: np.ndarray,
    penalty: float,
    passes: int,
) -> tuple[np.ndarray, list[float]]:
    """Conjugate gradients, for all columns at once; nothing dense is texts x features."""
    direction = slope = transposed @ residual
    table, size, errors = np.zeros_like(direction), _dots(direction, direction), []
    for _ in range(passes):
        image = features @ direction
        # Once it has converged, rounding takes over: no step may be so long that the error rises.
        gain = np.minimum(size, 2 * _dots(slope, direction))
        step = gain / (_dots(image, image) + penalty * _dots(direction, direction))
        table += step * direction
        residual -= step * image
        slope = transposed @ residual - penalty * table
        size, previous = _dots(slope, slope), size
        direction = slope + size / previous * direction
        errors.append(float(np.vdot(residual, residual)))
    return table, errors


def _dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", first, second) + 1e-20
