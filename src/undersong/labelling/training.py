"""The steps from cleaned posts to a `Labeller`, which `TopicModel` and the flows share."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from undersong.core.corpus import Corpus, Tokens
from undersong.core.errors import InputError
from undersong.core.settings import ModelSettings
from undersong.core.topics import Topics
from undersong.core.vocabulary import Vocabulary, WordVectors
from undersong.embeddings.encoder import SentenceEncoder, choose_encoder
from undersong.embeddings.sources import load_vectors
from undersong.labelling.keywords import choose_keywords
from undersong.labelling.labeller import Labeller
from undersong.models import catalog
from undersong.models.grouping.describe import group_words
from undersong.text.language import find_languages
from undersong.text.lexicon import Lexicon
from undersong.text.sample import training_texts
from undersong.text.tokens import tokenize
from undersong.text.vocabulary import build_corpus

MIN_TEXTS = 20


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
        _require_texts(len(usable), MIN_TEXTS)
        return usable

    def encoder(self, settings: ModelSettings) -> SentenceEncoder:
        return SentenceEncoder(choose_encoder(settings.encoder, self.languages), settings.device)


def draw_sample(cleaned: pa.Array | pa.ChunkedArray, language: str) -> Sample:
    texts = training_texts(cleaned)
    _require_texts(len(texts), MIN_TEXTS)
    languages = find_languages(texts, language)
    words = tokenize(texts)
    return Sample(languages, texts, words, Lexicon(languages).lemmas(words.words))


def embed_words(sample: Sample, vocabulary: Vocabulary, settings: ModelSettings) -> WordVectors:
    lemmas = sample.corpus(vocabulary).lemmas
    return load_vectors(settings, vocabulary, lemmas, sample.encoder(settings))


def needs_vectors(settings: ModelSettings) -> bool:
    return catalog.entry(settings.model).has_word_table and settings.embeddings != "scratch"


def train(
    sample: Sample, vocabulary: Vocabulary, vectors: WordVectors | None, settings: ModelSettings
) -> Labeller:
    corpus = sample.corpus(vocabulary)
    if isinstance(settings.n_topics, int):
        _require_texts(len(corpus), settings.n_topics)
    encoder = sample.encoder(settings)
    model = catalog.create(settings, encoder)
    model.fit(corpus, vectors if needs_vectors(settings) else None)
    weights = model.transform(corpus)
    labels = weights.argmax(axis=1)
    word_weights = model.topic_words()
    if word_weights is None:
        word_weights = group_words(corpus.lemmas, labels, weights.shape[1])
    lexicon = Lexicon(sample.languages)
    topics = Topics(word_weights, choose_keywords(word_weights, corpus, labels))
    return Labeller(replace(settings, encoder=encoder.name), lexicon, vocabulary, model, topics)


def _require_texts(found: int, needed: int) -> None:
    if found < needed:
        raise InputError(
            f"Too few posts: {found} distinct texts have words to learn from, and training needs "
            f"{MIN_TEXTS}, and at least one for each topic."
        )
