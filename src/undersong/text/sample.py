"""Choose the texts to train on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from undersong.core.corpus import Corpus, Tokens
from undersong.core.errors import TooFewPostsError
from undersong.core.vocabulary import Vocabulary
from undersong.text.clean import as_column
from undersong.text.language import find_languages
from undersong.text.lexicon import Lexicon
from undersong.text.tokens import tokenize
from undersong.text.vocabulary import build_corpus

MIN_TEXTS = 20
MAX_TRAINING_TEXTS = 100_000


@dataclass(frozen=True)
class Sample:
    """The distinct texts to train on, split into words and lemmatised."""

    languages: list[str]
    texts: list[str]
    words: Tokens
    lemmas: list[str | None]
    """The lemma of each of `words.words`; None for a stop word."""

    @classmethod
    def of(cls, texts: list[str], language: str) -> Self:
        require_texts(len(texts), MIN_TEXTS)
        languages = find_languages(texts, language)
        words = tokenize(texts)
        return cls(languages, texts, words, Lexicon(languages).lemmas(words.words))

    def corpus(self, vocabulary: Vocabulary) -> Corpus:
        """The texts that hold a vocabulary word."""
        corpus = build_corpus(self.texts, self.words, self.lemmas, vocabulary)
        usable = corpus.take(np.flatnonzero(corpus.lemmas.lengths))
        require_texts(len(usable), MIN_TEXTS)
        return usable


def draw_sample(cleaned: pa.Array, language: str) -> Sample:
    starts = range(0, len(cleaned), MAX_TRAINING_TEXTS)
    return Sample.of(training_texts(cleaned.slice(at, starts.step) for at in starts), language)


def require_texts(found: int, needed: int) -> None:
    if found < needed:
        raise TooFewPostsError(
            f"Too few posts: {found} distinct texts have words to learn from, and training needs "
            f"{MIN_TEXTS}, and at least one for each topic."
        )


def training_texts(
    parts: Iterable[pa.Array | pa.ChunkedArray], limit: int = MAX_TRAINING_TEXTS
) -> list[str]:
    """Of the distinct cleaned texts, those with the lowest hashes, in that order.

    The order is a shuffle that ignores row order, so any prefix is a fair sample.
    """
    texts, hashes = pa.array([], pa.large_string()), np.empty(0, np.uint64)
    for part in map(as_column, parts):
        part = part.filter(pc.not_equal(part, ""))
        more = pd.util.hash_array(part.to_numpy(zero_copy_only=False), categorize=False)
        hashes, first = np.unique(np.concatenate([hashes, more]), return_index=True)
        texts, hashes = pa.concat_arrays([texts, part]).take(first[:limit]), hashes[:limit]
    return list(texts.to_pylist())
