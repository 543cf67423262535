"""64-bit hashes of Arrow columns, to compare rows without holding them. Never stored."""

import numpy as np
import pyarrow as pa

from undersong.feeds.schema import TEXT
from undersong.feeds.strings import bounds, byte_values

ROWS_PER_STEP = 8192  # small enough for the processor's cache
SHORT = 128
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
    starts = bounds(strings) - bounds(strings)[0]
    padded = byte_values(strings).tobytes() + bytes(8)
    word_at = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    lengths = np.diff(starts)
    sums = lengths.astype(np.uint64)
    if 0 < lengths.min() == lengths.max() <= SHORT:  # as most ids are: no word needs looking up
        length = int(lengths[0])
        for place in range(0, length, 8):
            words = (
                word_at[place::length][: len(strings)] & _FIRST_BYTES[min(length - place, 8) % 8]
            )
            sums += _mix(words + np.uint64((place + 1) * int(_ODD) % 2**64))
        return _mix(sums)
    counts = np.maximum((lengths + 7) >> 3, 1)
    ends = np.cumsum(counts)
    places = 8 * (np.arange(ends[-1]) - np.repeat(ends - counts, counts))
    words = word_at[places + np.repeat(starts[:-1], counts)]
    words[ends - 1] &= _FIRST_BYTES[lengths & 7]
    words += (places.view(np.uint64) + 1) * _ODD
    return _mix(sums + np.add.reduceat(_mix(words), ends - counts)) * (lengths > 0)


def _mix(words: np.ndarray) -> np.ndarray:
    """The last step of SplitMix64, in place."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    words ^= words >> np.uint64(31)
    return words
