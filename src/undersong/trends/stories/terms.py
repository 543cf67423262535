"""A post's terms, as hashes: its content words, their adjacent pairs, and its hashtags."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import regex
from scipy import sparse

from undersong.core.corpus import Tokens
from undersong.text.clean import as_column, clean
from undersong.text.lexicon import Lexicon

HASHTAG = regex.compile(r"(?<![A-Za-z0-9&/])#(\w*\p{L}\w*)")
_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class TermSets:
    """Post `i` holds `terms[offsets[i]:offsets[i + 1]]`, each once."""

    terms: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_arrow(cls, column: pa.ChunkedArray) -> Self:
        lists = column.combine_chunks()
        offsets = np.asarray(lists.offsets)
        return cls(np.asarray(lists.flatten()), offsets - offsets[0])

    @classmethod
    def of(cls, sets: Sequence[Iterable[int]]) -> Self:
        return cls.from_arrow(pa.chunked_array([list(map(list, sets))], pa.list_(pa.int64())))

    def to_arrow(self) -> pa.Array:
        return pa.LargeListArray.from_arrays(self.offsets, self.terms)

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.offsets)

    def among(self, known: pd.Index) -> sparse.csr_array:
        """Posts x `known` terms, with a one where a post holds a term."""
        columns = known.get_indexer(self.terms)
        is_known = columns >= 0
        offsets = np.concatenate([[0], np.cumsum(is_known)])[self.offsets]
        shape = (len(self.sizes), len(known))
        return sparse.csr_array((np.ones(offsets[-1]), columns[is_known], offsets), shape)

    def fold(self, combine: np.ufunc, salt: int) -> np.ndarray:
        """Each post's terms, hashed anew and combined. Zero for a post with none."""
        folded, has_terms = np.zeros(len(self.sizes), np.int64), self.sizes > 0
        folded[has_terms] = combine.reduceat(mix(self.terms, salt), self.offsets[:-1][has_terms])
        return folded


def hashes(texts: Sequence[str] | np.ndarray) -> np.ndarray:
    return _shortened(pd.util.hash_array(np.asarray(texts, dtype=object), categorize=False))


def mix(first: np.ndarray, second: np.ndarray | int) -> np.ndarray:
    """The hash of two numbers, in this order."""
    joined = first.astype(np.uint64) * _ODD + np.asarray(second).astype(np.uint64)
    return _shortened(pd.util.hash_array(joined))


def find_terms(
    texts: pa.ChunkedArray, cleaned: pa.ChunkedArray, lexicon: Lexicon
) -> tuple[TermSets, TermSets]:
    """Each post's terms, and those that are its wording: words outside hashtags."""
    words, tags = lexicon.content(lexicon.tokenize(as_column(cleaned))), _hashtags(as_column(texts))
    in_tags = tags.expand(lexicon.tokenize(clean(f"#{tag}" for tag in tags.words)))
    spellings = [words.words, [tag.lower() for tag in tags.words], in_tags.words]
    lemmas = [lexicon.lemmas(some) for some in spellings]
    ids, distinct = pd.factorize(np.array([it for some in lemmas for it in some], dtype=object))
    new_ids = np.split(ids, np.cumsum([len(some) for some in lemmas[:-1]]))
    words, tags, in_tags = (
        tokens.recode(new, distinct)
        for tokens, new in zip([words, tags, in_tags], new_ids, strict=True)
    )
    singles = hashes(distinct)
    rows, codes = words.pairs()
    pair_ids, codes = pd.factorize(codes)
    pairs = mix(singles[codes // max(len(singles), 1)], singles[codes % max(len(singles), 1)])
    held_pairs = sparse.csr_array((np.ones(len(rows)), (rows, pair_ids)), (len(words), len(pairs)))
    counts = words.counts()
    held = sparse.hstack([counts + tags.counts(), held_pairs], format="csr")
    wording = counts > in_tags.counts()
    return (
        TermSets(np.concatenate([singles, pairs])[held.indices], held.indptr),
        TermSets(singles[wording.indices], wording.indptr),
    )


def _hashtags(texts: pa.Array) -> Tokens:
    """From the raw texts, since cleaning splits a hashtag into words."""
    has_any = np.asarray(pc.match_substring(texts, "#"))
    found = Tokens.from_lists(map(HASHTAG.findall, texts.filter(has_any).to_pylist()))
    lengths = np.zeros(len(texts), np.int64)
    lengths[has_any] = found.lengths
    return Tokens.from_lengths(found.ids, lengths, found.words)


def _shortened(values: np.ndarray) -> np.ndarray:
    """To 53 bits, which every reader of JSON keeps whole."""
    return (values >> np.uint64(11)).astype(np.int64)
