"""Read the wanted words from a GloVe, word2vec or fastText file, without holding the rest."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
from smart_open import open as open_compressed

from undersong.core.errors import InputError

FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")

Entries = Iterator[tuple[bytes, Callable[[], np.ndarray]]]
"""Each word with a way to parse its vector, which most words never need."""


def read_vectors(path: Path, wanted: Collection[str]) -> dict[str, np.ndarray]:
    """A word in lower case if the file has it so, else its first spelling in any case."""
    try:
        with open_compressed(path, "rb") as file:
            if file.read(4) == FASTTEXT_MAGIC:
                return _read_fasttext(path, wanted)
            file.seek(0)
            vectors: dict[str, np.ndarray] = {}
            for raw_word, parse in _entries(file):
                word = raw_word.decode(errors="replace")
                if word in wanted or (word.lower() in wanted and word.lower() not in vectors):
                    vectors[word.lower()] = parse()
            if not all(np.isfinite(vector).all() for vector in vectors.values()):
                raise ValueError("a vector is not finite")
            return vectors
    except (OSError, ValueError, EOFError) as error:
        raise InputError(
            f"{path} is not a whole GloVe, word2vec or fastText file ({error})."
        ) from error


def _read_fasttext(path: Path, wanted: Collection[str]) -> dict[str, np.ndarray]:
    from gensim.models.fasttext import load_facebook_vectors

    subword_vectors = load_facebook_vectors(str(path))
    return {word: subword_vectors[word] for word in wanted if word in subword_vectors}


def _entries(file: IO[bytes]) -> Entries:
    first = file.readline().removeprefix(b"\xef\xbb\xbf")
    fields = first.split()
    if len(fields) != 2 or not all(field.isdigit() for field in fields):
        return _text_entries(chain([first], file), len(fields) - 1, 0)
    count, size = map(int, fields)
    values = file.readline().split()[1:]
    file.seek(0)
    file.readline()
    if len(values) == size and not b"".join(values).strip(b"0123456789+-.eE"):
        return _text_entries(iter(file), size, count)
    return _binary_entries(file, count, size)


def _text_entries(lines: Iterator[bytes], size: int, promised: int) -> Entries:
    def parse(values: bytes) -> np.ndarray:
        vector = np.array(values.split(), dtype=np.float32)
        if len(vector) != size:
            raise ValueError("its rows differ in length")
        return vector

    if size < 1:
        raise ValueError("its first line holds no vector")
    for line in lines:
        promised -= 1
        word, _, values = line.partition(b" ")
        if values.rstrip().count(b" ") < size:  # some GloVe "words" hold spaces
            yield word, partial(parse, values)
    if promised > 0:
        raise EOFError("it is cut off")


def _binary_entries(file: IO[bytes], count: int, size: int) -> Entries:
    for _ in range(count):
        word = bytearray()
        while (byte := file.read(1)) not in (b" ", b""):
            word += byte
        values = file.read(4 * size)
        if len(values) < 4 * size:
            raise EOFError("it is cut off")
        yield bytes(word).lstrip(b"\n"), partial(np.frombuffer, values, "<f4")
