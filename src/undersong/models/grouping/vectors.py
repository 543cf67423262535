"""Small operations on rows of vectors."""

from typing import Any

import numpy as np
from scipy import sparse


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)


def unit_sparse(rows: sparse.csr_array) -> sparse.csr_array:
    return scale_rows(rows, 1 / np.maximum(np.sqrt((rows * rows).sum(axis=1)), 1e-9))


def scale_rows(rows: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    data = rows.data * np.repeat(factors, np.diff(rows.indptr)).astype(np.float32)
    return sparse.csr_array((data, rows.indices, rows.indptr), rows.shape)


def principal_components(rows: np.ndarray, count: int) -> np.ndarray:
    """The centred rows along their strongest directions, strongest first."""
    centred = rows - rows.mean(axis=0)
    directions = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :count]
    return centred @ np.ascontiguousarray(directions)


def group_means(rows: np.ndarray, labels: np.ndarray, n_groups: int = 0) -> np.ndarray:
    sizes = np.bincount(labels, minlength=n_groups).clip(1).astype(np.float32)
    return np.asarray(group_sums(rows, labels, len(sizes)) / sizes[:, None])


def group_sums(rows: Any, labels: np.ndarray, n_groups: int) -> Any:
    """Groups x columns, as dense or sparse as `rows`."""
    return one_hot(labels, n_groups).T.tocsr() @ rows


def one_hot(labels: np.ndarray, n_groups: int) -> sparse.csr_array:
    ones = np.ones(len(labels), dtype=np.float32)
    return sparse.csr_array((ones, labels, np.arange(len(labels) + 1)), (len(labels), n_groups))


def renumber(labels: np.ndarray) -> np.ndarray:
    """Number the groups from 0, largest first."""
    _, groups, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-sizes, kind="stable"))[groups]
