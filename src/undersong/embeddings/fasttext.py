"""Read words from fastText's binary model as a stream. Its subwords cover unseen words too."""

import struct
from collections.abc import Collection
from typing import IO

import numpy as np

MAGIC = (793712314).to_bytes(4, "little")


def read_fasttext(file: IO[bytes], wanted: Collection[str]) -> dict[str, np.ndarray]:
    """gensim's reader holds all gigabytes, needs a plain file, and can hang on a cut-off one."""
    from gensim.models.fasttext import ft_ngram_hashes

    size, buckets, shortest, longest, entries, words, pruned = _unpack(file, "<8xi28x3i12x2i12xq")
    if pruned > 0:
        raise ValueError("it is quantised")
    known = {}
    for row in range(entries):
        if (word := read_word(file, b"\0").decode(errors="replace")) in wanted and row < words:
            known[word] = [row]
        read_exactly(file, 9)  # its count and kind
    if _unpack(file, "<?2q") != (False, words + buckets, size):
        raise ValueError("it is quantised or damaged")
    rows = {}
    for word in wanted:
        subwords = ft_ngram_hashes(word, shortest, longest, buckets) if buckets else []
        rows[word] = known.get(word, []) + [words + bucket for bucket in subwords]
    start, vectors = file.tell(), {}
    for row in sorted(set().union(*rows.values())):
        file.seek(start + 4 * size * row)
        vectors[row] = np.frombuffer(read_exactly(file, 4 * size), "<f4")
    file.seek(start + 4 * size * (words + buckets))
    _, outputs, _ = _unpack(file, "<?2q")  # of no use here, except that a whole file has them
    file.seek(file.tell() + 4 * size * outputs - 1)
    read_exactly(file, 1)
    return {word: np.mean([vectors[row] for row in own], 0) for word, own in rows.items() if own}


def read_exactly(file: IO[bytes], count: int) -> bytes:
    if len(content := file.read(count)) < count:
        raise EOFError("it is cut off")
    return content


def read_word(file: IO[bytes], end: bytes) -> bytes:
    return b"".join(iter(lambda: read_exactly(file, 1), end))


def _unpack(file: IO[bytes], layout: str) -> tuple[int, ...]:
    return struct.unpack(layout, read_exactly(file, struct.calcsize(layout)))
