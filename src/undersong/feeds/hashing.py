"""64-bit hashes of Arrow columns, to compare rows without holding them. Never stored."""

import numpy as np
import pyarrow as pa

from undersong.feeds.schema import TEXT

ROWS_PER_STEP = 8192  # small enough for the processor's cache
_ODD = np.uint64(0x9E3779B97F4A7C15)
_FIRST_BYTES = np.array([2 ** (8 * (count or 8)) - 1 for count in range(8)], np.uint64)


def hash_rows(*columns: pa.ChunkedArray) -> np.ndarray:
    """Columns hold strings or times. A missing string hashes as an empty one."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        hashes *= _ODD
        if pa.types.is_timestamp(column.type):
            hashes += _mix(column.to_numpy().view(np.uint64).copy())
        elif column.null_count < len(column):
            strings = column.cast(TEXT).fill_null("").chunks
            hashes += np.concatenate(
                [
                    _hash_strings(chunk[start : start + ROWS_PER_STEP])
                    for chunk in strings
                    for start in range(0, len(chunk), ROWS_PER_STEP)
                ]
            )
    return hashes


def _hash_strings(strings: pa.Array) -> np.ndarray:
    """Each string is cut into words of 8 bytes, which are mixed with their places and summed."""
    _, offsets, data = strings.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset)
    padded = data[bounds[0] : bounds[-1]].to_pybytes() + bytes(8)
    word_at = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    lengths = np.diff(bounds)
    counts = np.maximum((lengths + 7) >> 3, 1)
    ends = np.cumsum(counts)
    places = 8 * (np.arange(ends[-1]) - np.repeat(ends - counts, counts))
    words = word_at[places + np.repeat(bounds[:-1] - bounds[0], counts)]
    words[ends - 1] &= _FIRST_BYTES[lengths & 7]
    words += (places.view(np.uint64) + 1) * _ODD
    sums = np.add.reduceat(_mix(words), ends - counts) + lengths.view(np.uint64)
    return _mix(sums) * (lengths > 0)


def _mix(words: np.ndarray) -> np.ndarray:
    """The last step of SplitMix64, in place."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    words ^= words >> np.uint64(31)
    return words
