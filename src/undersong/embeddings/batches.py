"""Give texts to a network in batches that need no padding."""

from collections.abc import Iterator, Sequence

import numpy as np

from undersong.core.progress import track

MAX_PIECES = 128
"""Of a text. The rest is not read."""


def equal_lengths(lengths: Sequence[int], pieces_per_batch: int) -> list[np.ndarray]:
    """Rows of texts that have the same number of word pieces."""
    each, batches = np.array(lengths), []
    for length in np.unique(each):
        rows = np.flatnonzero(each == length)
        batches += np.array_split(
            rows, min(-(-len(rows) * max(length, 1) // pieces_per_batch), len(rows))
        )
    return batches


def in_order(batches: list[np.ndarray], vectors: Iterator[np.ndarray]) -> np.ndarray:
    """From the vectors of each batch to those of each text."""
    done = np.concatenate([it for _, it in zip(track(batches, "embedding"), vectors, strict=True)])
    return done[np.argsort(np.concatenate(batches))]
