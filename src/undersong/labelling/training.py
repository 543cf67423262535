"""From a sample to a `Labeller`: the steps that `TopicModel` and the flows share."""

from dataclasses import replace

from undersong.core.settings import ModelSettings
from undersong.core.topics import Topics
from undersong.core.vocabulary import Vocabulary, WordVectors
from undersong.embeddings.encoder import SentenceEncoder, choose_encoder
from undersong.embeddings.sources import load_vectors
from undersong.labelling.keywords import choose_keywords
from undersong.labelling.labeller import Labeller
from undersong.models import catalog
from undersong.models.grouping.describe import group_words
from undersong.text.lexicon import Lexicon
from undersong.text.sample import Sample, require_texts


def embed_words(sample: Sample, vocabulary: Vocabulary, settings: ModelSettings) -> WordVectors:
    lemmas = sample.corpus(vocabulary).lemmas
    return load_vectors(settings, vocabulary, lemmas, _encoder(sample, settings))


def needs_vectors(settings: ModelSettings) -> bool:
    return catalog.entry(settings.model).has_word_table and settings.embeddings != "scratch"


def train(
    sample: Sample, vocabulary: Vocabulary, vectors: WordVectors | None, settings: ModelSettings
) -> Labeller:
    corpus = sample.corpus(vocabulary)
    if isinstance(settings.n_topics, int):
        require_texts(len(corpus), settings.n_topics)
    encoder = _encoder(sample, settings)
    model = catalog.create(settings, encoder)
    model.fit(corpus, vectors if needs_vectors(settings) else None)
    weights = model.transform(corpus)
    labels = weights.argmax(axis=1)
    word_weights = model.topic_words()
    if word_weights is None:
        word_weights = group_words(corpus.lemmas, labels, weights.shape[1])
    lexicon = Lexicon(sample.languages)
    keywords = choose_keywords(word_weights, corpus, vocabulary.ids(sample.lemmas), labels)
    topics = Topics(word_weights, keywords)
    return Labeller(replace(settings, encoder=encoder.name), lexicon, vocabulary, model, topics)


def _encoder(sample: Sample, settings: ModelSettings) -> SentenceEncoder:
    return SentenceEncoder(choose_encoder(settings.encoder, sample.languages), settings.device)
