"""Choose the texts to train on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from undersong.core.corpus import Corpus, Tokens
from undersong.core.errors import TooFewPostsError
from undersong.core.vocabulary import Vocabulary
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

    def corpus(self, vocabulary: Vocabulary) -> Corpus:
        """The texts that hold a vocabulary word."""
        corpus = build_corpus(self.texts, self.words, self.lemmas, vocabulary)
        usable = corpus.take(np.flatnonzero(corpus.lemmas.lengths))
        require_texts(len(usable), MIN_TEXTS)
        return usable


def draw_sample(cleaned: pa.Array | pa.ChunkedArray, language: str) -> Sample:
    texts = training_texts(cleaned)
    require_texts(len(texts), MIN_TEXTS)
    languages = find_languages(texts, language)
    words = tokenize(texts)
    return Sample(languages, texts, words, Lexicon(languages).lemmas(words.words))


def require_texts(found: int, needed: int) -> None:
    if found < needed:
        raise TooFewPostsError(
            f"Too few posts: {found} distinct texts have words to learn from, and training needs "
            f"{MIN_TEXTS}, and at least one for each topic."
        )


def training_texts(cleaned: pa.Array | pa.ChunkedArray) -> list[str]:
    """Each distinct text once, ordered by its hash.

    The order is a shuffle that ignores row order, so any prefix is a fair sample.
    """
    distinct = pc.unique(cleaned)
    distinct = distinct.filter(pc.not_equal(distinct, ""))
    step = MAX_TRAINING_TEXTS
    hashes = [
        pd.util.hash_array(
            distinct[start : start + step].to_numpy(zero_copy_only=False), categorize=False
        )
        for start in range(0, len(distinct) + 1, step)
    ]
    return distinct.take(np.argsort(np.concatenate(hashes))[:MAX_TRAINING_TEXTS]).to_pylist()
