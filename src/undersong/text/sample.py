"""Choose the texts to train on."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from undersong.core.corpus import Corpus, Tokens
from undersong.core.errors import TooFewPostsError
from undersong.core.vocabulary import Vocabulary
from undersong.text.clean import as_column
from undersong.text.hashtags import Hashtags, find_hashtags
from undersong.text.language import find_languages
from undersong.text.lexicon import Lexicon
from undersong.text.own_words import learn_own_words
from undersong.text.stop_words import choose_stop_words, usual_stop_words
from undersong.text.tokens import tokenize
from undersong.text.vocabulary import MIN_USES, build_corpus, build_vocabulary

MIN_TEXTS = 20
MAX_TRAINING_TEXTS = 100_000


@dataclass(frozen=True)
class Sample:
    """The distinct texts to train on, split into words and lemmatised."""

    language_shares: dict[str, float]
    lexicon: Lexicon
    texts: list[str]
    hashtags: list[str]
    """Of each text, as written, with spaces between."""
    words: Tokens
    lemmas: list[str | None]
    """The lemma of each of `words.words`; None for a stop word."""

    @classmethod
    def of(cls, texts: list[str], hashtags: list[str], language: str) -> Self:
        require_texts(len(texts), MIN_TEXTS)
        languages = list(shares := find_languages(texts, language))
        own_words = learn_own_words(texts, set().union(*map(usual_stop_words, languages)))
        words = tokenize(texts, own_words)
        lexicon = Lexicon(languages, choose_stop_words(languages, words.words), own_words)
        lexicon = lexicon.with_own_lemmas(words)
        return cls(shares, lexicon, texts, hashtags, words, lexicon.lemmas(words.words))

    def vocabulary(self) -> Vocabulary:
        shares = np.array(list(self.language_shares.values()))
        is_minority = (MIN_USES * shares <= shares.max())[self.lexicon.word_languages(self.words)]
        minority_lemmas = set(compress(self.lemmas, is_minority))
        return build_vocabulary(self.lexicon.content(self.words), self.lemmas, minority_lemmas)

    def corpus(self, vocabulary: Vocabulary) -> Corpus:
        """The texts that hold a vocabulary word."""
        corpus = build_corpus(self.texts, self.words, self.lemmas, vocabulary, self.lexicon)
        usable = corpus.take(np.flatnonzero(corpus.lemmas.lengths))
        require_texts(len(usable), MIN_TEXTS)
        return usable

    def hashtags_in(self, corpus: Corpus) -> Hashtags:
        written = dict(zip(self.texts, self.hashtags, strict=True))
        return Hashtags.of(corpus, (written[text] for text in corpus.texts), self.lexicon)


def draw_sample(cleaned: pa.Array, language: str, posts: pa.Array | None = None) -> Sample:
    """`posts` are the same texts before cleaning, which still have their hashtags."""
    starts = range(0, len(cleaned), MAX_TRAINING_TEXTS)
    texts = training_texts(cleaned.slice(at, starts.step) for at in starts)
    hashtags = find_hashtags(texts, [] if posts is None else [(posts, cleaned)])
    return Sample.of(texts, hashtags, language)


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
