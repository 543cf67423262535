"""Texts as flat arrays of word ids. Memory follows the number of tokens."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

HELD_OUT_SHARE = 0.05
MAX_HELD_OUT = 2000


@dataclass(frozen=True)
class Tokens:
    """Text `i` is `ids[offsets[i]:offsets[i + 1]]`, in its own word order; ids index `words`."""

    ids: np.ndarray
    offsets: np.ndarray
    words: Sequence[str]

    @classmethod
    def from_lengths(cls, ids: np.ndarray, lengths: np.ndarray, words: Sequence[str]) -> Self:
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        return cls(ids.astype(np.int32), offsets.astype(np.int64), words)

    @classmethod
    def from_lists(cls, texts: Iterable[Sequence[str]]) -> Self:
        index: dict[str, int] = {}
        ids, lengths = [], []
        for text in texts:
            ids += [index.setdefault(word, len(index)) for word in text]
            lengths.append(len(text))
        return cls.from_lengths(np.array(ids), np.array(lengths), list(index))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def rows(self) -> np.ndarray:
        """The text that each token belongs to."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def to_lists(self) -> list[list[str]]:
        flat = np.array(self.words, dtype=object)[self.ids].tolist()
        return [flat[start:end] for start, end in zip(self.offsets, self.offsets[1:], strict=False)]

    def counts(self) -> sparse.csr_array:
        """Texts x words."""
        ones = np.ones(len(self.ids), dtype=np.float32)
        shape = (len(self), len(self.words))
        counts = sparse.csr_array((ones, self.ids, self.offsets), shape=shape, copy=True)
        counts.sum_duplicates()
        return counts

    def take(self, rows: np.ndarray) -> Self:
        lengths = self.lengths[rows]
        shift = self.offsets[rows] - (np.cumsum(lengths) - lengths)
        positions = np.arange(lengths.sum()) + np.repeat(shift, lengths)
        return self.from_lengths(self.ids[positions], lengths, self.words)

    def expand(self, readings: "Tokens") -> "Tokens":
        """Replace word `i` by the words of `readings`' text `i`."""
        expanded = readings.take(self.ids)
        return Tokens(expanded.ids, expanded.offsets[self.offsets], readings.words)

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The text of each two adjacent words, and their code: `first * len(words) + second`."""
        rows = self.rows
        adjacent = rows[1:] == rows[:-1]
        codes = self.ids[:-1].astype(np.int64) * len(self.words) + self.ids[1:]
        return rows[1:][adjacent], codes[adjacent]

    def keep(self, mask: np.ndarray) -> Self:
        """Only the tokens where `mask` holds."""
        kept_before = np.concatenate([[0], np.cumsum(mask)])
        return type(self)(self.ids[mask], kept_before[self.offsets], self.words)

    def first(self, n_words: int) -> Self:
        """Each text up to this many words."""
        return self.keep(np.arange(len(self.ids)) - self.offsets[self.rows] < n_words)

    def recode(self, new_ids: np.ndarray, words: Sequence[str]) -> Self:
        """Give word `i` the id `new_ids[i]` among `words`, dropping it where that is negative."""
        ids = new_ids.astype(np.int32)[self.ids]
        return type(self)(ids, self.offsets, words).keep(ids >= 0)


@dataclass(frozen=True)
class Corpus:
    """The same texts at three depths of processing; each model reads the one it needs."""

    texts: Sequence[str]
    """Cleaned sentences."""
    words: Tokens
    """Every word as written, in lower case, stop words included; the feed's own in pieces."""
    lemmas: Tokens
    """Content words; the ids are the vocabulary's."""
    entries: np.ndarray
    """The vocabulary's id for each of `words.words`, or -1."""

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: np.ndarray) -> "Corpus":
        texts = [self.texts[row] for row in rows.tolist()]
        return Corpus(texts, self.words.take(rows), self.lemmas.take(rows), self.entries)

    def split(self) -> tuple["Corpus", "Corpus"]:
        """Texts to learn from, and the tail that is held out for early stopping and perplexity."""
        held_out = min(max(int(HELD_OUT_SHARE * len(self)), 2), MAX_HELD_OUT)
        rows = np.arange(len(self))
        return self.take(rows[:-held_out]), self.take(rows[-held_out:])
