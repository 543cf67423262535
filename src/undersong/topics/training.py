"""The one fitting sequence. `fit` runs it in memory, and the flows run each step as a stage."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from undersong.core.corpus import Corpus
from undersong.core.device import is_accelerated
from undersong.core.model import Model, Resumable, Start
from undersong.core.topics import Topics
from undersong.core.vocabulary import Vocabulary, WordVectors
from undersong.embeddings.encoder import SentenceEncoder, choose_encoder
from undersong.embeddings.sources import load_vectors
from undersong.models import catalog
from undersong.models.grouping.describe import group_words
from undersong.settings.model import ModelSettings
from undersong.text.clean import as_column
from undersong.text.sample import Sample, draw_sample, require_texts
from undersong.topics.keywords import choose_keywords
from undersong.topics.labeller import Labeller, membership
from undersong.topics.themes import with_themes

TEXTS_AT_ONCE = 25_000
TAUGHT_SHARE = 0.05
"""A rarer language has its lemmas and stop words, but no say in the choice of encoder."""


@dataclass(frozen=True)
class Earlier:
    """A model to carry on from, and the cleaned texts that are new since it was trained."""

    labeller: Labeller
    new_texts: set[str]

    def start_for(self, corpus: Corpus) -> Start:
        is_new = np.array([text in self.new_texts for text in corpus.texts])
        return Start(self.labeller.place(as_column(corpus.texts))[0], is_new)


def fit(posts: pa.Array, cleaned: pa.Array, settings: ModelSettings) -> Labeller:
    with_vectors = _has_pretrained_table(settings)
    sample = draw_sample(cleaned, settings.language, posts)
    encoder = encoder_for(sample, settings)
    return train(sample, *choose_words(sample, settings, encoder, with_vectors), settings, encoder)


def encoder_for(sample: Sample, settings: ModelSettings) -> SentenceEncoder:
    shares = sample.language_shares
    languages = [code for code in shares if shares[code] >= min(TAUGHT_SHARE, max(shares.values()))]
    return SentenceEncoder(choose_encoder(settings.encoder, languages), settings.device)


def choose_words(
    sample: Sample, settings: ModelSettings, encoder: SentenceEncoder, with_vectors: bool
) -> tuple[Vocabulary, WordVectors]:
    vocabulary = sample.vocabulary()
    if with_vectors:
        lemmas = sample.corpus(vocabulary).lemmas
        return vocabulary, load_vectors(settings, vocabulary, lemmas, encoder)
    none = np.zeros(len(vocabulary), bool)
    return vocabulary, WordVectors(none[:, None].astype(np.float32), none)


def has_vectors_to_score(settings: ModelSettings) -> bool:
    """Some metrics need word vectors, but those alone are not worth fetching an encoder for."""
    return settings.vectors != "encoder" or not catalog.entry(settings.model).is_self_contained


def train(
    sample: Sample,
    vocabulary: Vocabulary,
    vectors: WordVectors,
    settings: ModelSettings,
    encoder: SentenceEncoder,
    earlier: Earlier | None = None,
) -> Labeller:
    is_accelerated(settings.device)  # refuses one that is not there, whatever the model
    corpus = sample.corpus(vocabulary)
    if isinstance(settings.n_topics, int):
        require_texts(len(corpus), settings.n_topics)
    model = catalog.create(settings, encoder)
    table = vectors if _has_pretrained_table(settings) else None
    if earlier and isinstance(model, Resumable):
        model.resume(corpus, table, earlier.start_for(corpus))
    else:
        model.fit(corpus, table)
    corpus, labels = _members(model, corpus)
    word_weights = model.topic_words()
    if word_weights is None:
        n_topics = model.transform(corpus.take(np.arange(1))).shape[1]
        word_weights = group_words(corpus.lemmas, labels, n_topics)
    sizes = np.bincount(labels, minlength=len(word_weights)).tolist()
    keywords = choose_keywords(word_weights, corpus, labels, sample.hashtags_in(corpus))
    topics = with_themes(Topics.numbered(word_weights, keywords, sizes), model.themes())
    settings = replace(settings, encoder=encoder.name)
    return Labeller(settings, sample.lexicon, vocabulary, model, topics)


def _members(model: Model, corpus: Corpus) -> tuple[Corpus, np.ndarray]:
    """The texts that have a topic, and its row."""
    chunks = np.array_split(np.arange(len(corpus)), -(-len(corpus) // TEXTS_AT_ONCE))
    rows = np.concatenate([membership(model, corpus.take(chunk))[0] for chunk in chunks])
    return corpus.take(np.flatnonzero(rows >= 0)), rows[rows >= 0]


def _has_pretrained_table(settings: ModelSettings) -> bool:
    return catalog.entry(settings.model).has_word_table and settings.embeddings != "scratch"
