"""A text as TF-IDF weights on its lemmas, its words as written, and its word pairs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from undersong.core.corpus import Corpus, Tokens
from undersong.models.distilled.spelling import Spelling
from undersong.models.grouping.vectors import unit_sparse

MIN_USES = 2
BLOCK_WEIGHTS = (0.7, 0.7, 0.5)


@dataclass(frozen=True)
class Features:
    words: list[str]
    """Stop words too: "card not working" and "how does the card work" differ in little else."""
    pairs: np.ndarray
    idf: np.ndarray

    @classmethod
    def learn(cls, corpus: Corpus) -> Self:
        uses = np.bincount(corpus.words.ids, minlength=len(corpus.words.words))
        words = [
            corpus.words.words[word]
            for word in np.argsort(-uses, kind="stable")
            if uses[word] >= MIN_USES
        ]
        known = Spelling(words).read(corpus.words)
        pairs, pair_uses = np.unique(known.pairs()[1], return_counts=True)
        pairs = pairs[pair_uses >= MIN_USES]
        texts_with = np.concatenate(
            [block.sign().sum(axis=0) for block in _counts(corpus.lemmas, known, pairs)]
        )
        return cls(
            words, pairs, (1 + np.log((1 + len(corpus)) / (1 + texts_with))).astype(np.float32)
        )

    @cached_property
    def spelling(self) -> Spelling:
        return Spelling(self.words)

    def blocks(self, corpus: Corpus) -> list[sparse.csr_array]:
        """Lemmas, words and pairs, each as unit rows."""
        blocks, start = [], 0
        for block in _counts(corpus.lemmas, self.spelling.read(corpus.words), self.pairs):
            block.data = (1 + np.log(block.data)) * self.idf[start + block.indices]
            blocks.append(unit_sparse(block))
            start += block.shape[1]
        return blocks


def join(blocks: list[sparse.csr_array]) -> sparse.csr_array:
    weighted = [
        block * np.float32(weight) for block, weight in zip(blocks, BLOCK_WEIGHTS, strict=True)
    ]
    return sparse.hstack(weighted, format="csr")


def _counts(lemmas: Tokens, words: Tokens, pairs: np.ndarray) -> list[sparse.csr_array]:
    rows, found = words.pairs()
    columns = np.searchsorted(pairs, found)
    known = np.append(pairs, -1)[columns] == found
    ones = np.ones(known.sum(), dtype=np.float32)
    pair_counts = sparse.csr_array((ones, (rows[known], columns[known])), (len(words), len(pairs)))
    return [lemmas.counts(), words.counts(), pair_counts]
