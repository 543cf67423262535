"""Arrow's strings. A look at their bytes often shows that a costly step has no work."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# What databases, pandas and spreadsheets write where there is no value.
_PLACEHOLDERS = r"NULL null NA N/A n/a #N/A <NA> NaT NaN nan None \N".split()


def bounds(strings: pa.LargeStringArray) -> np.ndarray:
    """Where each string starts in the array's buffer, and where the last one ends."""
    return np.frombuffer(strings.buffers()[1], np.int64, len(strings) + 1, 8 * strings.offset)


def byte_values(strings: pa.LargeStringArray) -> np.ndarray:
    """Signed, so that those beyond ASCII are negative."""
    first, last = bounds(strings)[[0, -1]]
    return np.frombuffer(strings.buffers()[2] or b"", np.int8, last - first, first)


def without_placeholders(strings: pa.LargeStringArray) -> pa.LargeStringArray:
    if np.diff(bounds(strings)).min() > max(map(len, _PLACEHOLDERS)):
        return strings
    return pc.if_else(pc.is_in(strings, pa.array(_PLACEHOLDERS, strings.type)), None, strings)
