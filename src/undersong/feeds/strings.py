"""A look at the bytes of Arrow's strings, which often shows that a costly step has no work."""

import numpy as np
import pyarrow as pa


def bounds(strings: pa.LargeStringArray) -> np.ndarray:
    """Where each string starts in the array's buffer, and where the last one ends."""
    return np.frombuffer(strings.buffers()[1], np.int64, len(strings) + 1, 8 * strings.offset)


def byte_values(strings: pa.LargeStringArray) -> np.ndarray:
    """Signed, so that those beyond ASCII are negative."""
    first, last = bounds(strings)[[0, -1]]
    return np.frombuffer(strings.buffers()[2] or b"", np.int8, last - first, first)
