"""A text as TF-IDF weights on its lemmas, its words as written, and its word pairs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from undersong.core.corpus import Corpus
from undersong.models.distilled.spelling import Spelling
from undersong.models.reducing.weights import inverse_frequencies, weigh_words

MIN_USES = 2
"""A form or pair that is used once would grow the table, and only describe its own text."""
MAX_PAIRS = 40_000
BLOCK_WEIGHTS = (0.7, 0.7, 0.5)
"""Lemmas, words as written, and pairs. The ridge penalty holds a lighter block back more."""


@dataclass(frozen=True)
class Features:
    words: list[str]
    """Stop words too: "card not working" and "how does the card work" differ in little else."""
    entries: np.ndarray
    """Each word's place in the vocabulary, or -1."""
    pairs: np.ndarray
    idf: np.ndarray

    @classmethod
    def learn(cls, corpus: Corpus) -> Self:
        uses = np.bincount(corpus.words.ids, minlength=len(corpus.words.words))
        common = np.argsort(-uses, kind="stable")[: np.sum(uses >= MIN_USES)]
        words = [corpus.words.words[word] for word in common]
        pairs, pair_uses = np.unique(
            Spelling(words).read(corpus.words)[0].pairs()[1], return_counts=True
        )
        kept = np.argsort(-pair_uses, kind="stable")[
            : min(np.sum(pair_uses >= MIN_USES), MAX_PAIRS)
        ]
        unweighted = cls(words, corpus.entries[common], np.sort(pairs[kept]), np.empty(0))
        idf = np.concatenate([inverse_frequencies(block) for block in unweighted._counts(corpus)])
        return replace(unweighted, idf=idf)

    def blocks(self, corpus: Corpus) -> list[sparse.csr_array]:
        """Lemmas, words and pairs, each as unit rows."""
        counts = self._counts(corpus)
        ends = np.cumsum([block.shape[1] for block in counts])
        return list(map(weigh_words, counts, np.split(self.idf, ends[:-1])))

    def have_lemmas(self, corpus: Corpus) -> np.ndarray:
        """Which texts hold a vocabulary word, if only misspelt."""
        found = corpus.lemmas.lengths > 0
        if len(doubtful := np.flatnonzero(~found)):
            found[doubtful] = self._counts(corpus.take(doubtful))[0].sum(axis=1) > 0
        return found

    @cached_property
    def _spelling(self) -> Spelling:
        return Spelling(self.words)

    def _counts(self, corpus: Corpus) -> list[sparse.csr_array]:
        words, guesses = self._spelling.read(corpus.words)
        guessed_lemmas = guesses.recode(self.entries, corpus.lemmas.words)
        rows, codes = words.pairs()
        columns = np.searchsorted(self.pairs, codes)
        known = np.append(self.pairs, -1)[columns] == codes
        ones, shape = np.ones(known.sum(), dtype=np.float32), (len(words), len(self.pairs))
        pairs = sparse.csr_array((ones, (rows[known], columns[known])), shape)
        return [corpus.lemmas.counts().maximum(guessed_lemmas.counts()), words.counts(), pairs]


def join(blocks: list[sparse.csr_array]) -> sparse.csr_array:
    weighted = [
        block * np.float32(weight) for block, weight in zip(blocks, BLOCK_WEIGHTS, strict=True)
    ]
    return sparse.hstack(weighted, format="csr")
