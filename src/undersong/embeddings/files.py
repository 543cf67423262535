"""Read the wanted words from a GloVe, word2vec or fastText file, without holding the rest."""

import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from undersong.core.errors import InputError
from undersong.core.progress import log
from undersong.embeddings import fasttext
from undersong.feeds.files.decoding import decompressed

LONGEST_LINE = 2**20

Entries = Iterator[tuple[bytes, Callable[[], np.ndarray]]]
"""Each word with a way to parse its vector, which most words never need."""


def read_vectors(path: Path, wanted: Collection[str]) -> dict[str, np.ndarray]:
    """A word in lower case if the file has it so, else its first spelling in any case."""
    try:
        with ExitStack() as opened:
            file = _unpacked(path, opened)
            read = fasttext.read_fasttext if _starts(file, fasttext.MAGIC) else _read_table
            vectors = read(file, wanted)
            file.read(2)  # a checksum is only tested at the end
        if not all(np.isfinite(vector).all() for vector in vectors.values()):
            raise ValueError("a vector is not finite")
    except Exception as error:  # each compression library has errors of its own
        raise InputError(
            f"{path} is not a whole GloVe, word2vec or fastText file ({error})."
        ) from error
    return vectors


def _unpacked(path: Path, opened: ExitStack) -> IO[bytes]:
    file: IO[bytes] = opened.enter_context(path.open("rb"))
    if _starts(file, b"PK\x03\x04"):
        archive = opened.enter_context(zipfile.ZipFile(file))
        # Beside it lie notes, or the same words with fewer dimensions.
        largest = max(archive.infolist(), key=lambda member: member.file_size)
        log.info("  reading %s, the largest file in %s", largest.filename, path.name)
        file = opened.enter_context(archive.open(largest))
    return opened.enter_context(decompressed(file))


def _starts(file: IO[bytes], start: bytes) -> bool:
    found = file.read(len(start))
    file.seek(0)
    return found == start


def _read_table(file: IO[bytes], wanted: Collection[str]) -> dict[str, np.ndarray]:
    vectors: dict[str, np.ndarray] = {}
    for raw_word, parse in _entries(file):
        word = raw_word.decode(errors="replace")
        if word in wanted or (word.lower() in wanted and word.lower() not in vectors):
            vectors[word.lower()] = parse()
    return vectors


def _entries(file: IO[bytes]) -> Entries:
    first = file.readline(LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
    fields = first.split()
    if len(fields) != 2 or not all(field.isdigit() for field in fields):
        if not _are_numbers(fields[1:]):
            raise ValueError("its first line is not a word and its numbers")
        return _text_entries(chain([first], file), len(fields) - 1, 0)
    count, size = map(int, fields)
    values = file.readline(LONGEST_LINE).split()[1:]
    file.seek(0)
    file.readline()
    if len(values) == size and _are_numbers(values):
        return _text_entries(iter(file), size, count)
    return _binary_entries(file, count, size)


def _are_numbers(fields: list[bytes]) -> bool:
    return bool(fields) and not b"".join(fields).strip(b"0123456789+-.eE")


def _text_entries(lines: Iterator[bytes], size: int, promised: int) -> Entries:
    def parse(values: bytes) -> np.ndarray:
        vector = np.array(values.split(), dtype=np.float32)
        if len(vector) != size:
            raise ValueError("its rows differ in length")
        return vector

    values = b""
    for line in filter(bytes.strip, lines):
        promised -= 1
        word, _, values = line.partition(b" ")
        if values.rstrip().count(b" ") < size:  # some GloVe "words" hold spaces
            yield word, partial(parse, values)
    if promised > 0 or len(values.split()) < size:
        raise EOFError("it is cut off")


def _binary_entries(file: IO[bytes], count: int, size: int) -> Entries:
    for _ in range(count):
        word = fasttext.read_word(file, b" ").lstrip(b"\n")
        yield word, partial(np.frombuffer, fasttext.read_exactly(file, 4 * size), "<f4")
