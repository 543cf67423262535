"""Synthetic corpora with planted topics, and an encoder that knows those topics."""

import zlib
from dataclasses import dataclass

import numpy as np
import pytest

from undersong.core.corpus import Corpus, Tokens
from undersong.core.vocabulary import WordVectors
from undersong.models import catalog
from undersong.settings.model import ModelSettings

THEMES = [
    "apple banana cherry grape lemon mango melon peach pear plum berry orange",
    "guitar piano violin drum flute trumpet cello banjo harp organ tuba clarinet",
    "rain snow storm thunder fog hail wind frost drizzle cloud sleet breeze",
    "tiger zebra camel otter rabbit horse monkey panda wolf badger moose lion",
]
EVERYDAY = "thing time people day way year"
WORDS = " ".join([*THEMES, EVERYDAY]).split()
THEME_OF = {word: theme for theme, words in enumerate(THEMES) for word in words.split()}
DIMENSIONS = 48


def _random_vector(name):
    return np.random.default_rng(zlib.crc32(name.encode())).normal(size=DIMENSIONS)


def encode(texts):
    """A word's vector is part its theme's and mostly its own; a text's is the sum of its words'."""
    vectors = np.zeros((len(texts), DIMENSIONS))
    for row, text in enumerate(texts):
        for word in text.split():
            vectors[row] += _random_vector(word) + 0.7 * _random_vector(str(THEME_OF.get(word)))
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-9)).astype(np.float32)


@dataclass(frozen=True)
class Planted:
    corpus: Corpus
    labels: np.ndarray
    n_topics = len(THEMES)
    theme_of = THEME_OF
    vectors = WordVectors(encode(WORDS), np.ones(len(WORDS), dtype=bool))

    @staticmethod
    def corpus_of(texts):
        split = [text.split() for text in texts]
        ids = np.array([WORDS.index(word) for words in split for word in words])
        tokens = Tokens.from_lengths(ids, np.array([len(words) for words in split]), WORDS)
        return Corpus(list(texts), tokens, tokens, np.arange(len(tokens.words)))

    def create(self, name, **settings):
        return catalog.create(ModelSettings(name, **{"n_topics": self.n_topics} | settings), encode)

    def fit(self, name, **settings):
        model = self.create(name, **settings)
        pretrained = catalog.entry(name).has_word_table and settings.get("embeddings") != "scratch"
        model.fit(self.corpus, self.vectors if pretrained else None)
        return model


def _plant(n_texts):
    random = np.random.default_rng(n_texts)
    texts = {}
    while len(texts) < n_texts:
        theme = len(texts) % len(THEMES)
        words = [
            *random.choice(THEMES[theme].split(), random.integers(3, 9)),
            *random.choice(EVERYDAY.split(), random.integers(0, 3)),
        ]
        texts[" ".join(random.permutation(words))] = theme
    return Planted(Planted.corpus_of(texts), np.array(list(texts.values())))


@pytest.fixture(scope="session")
def plant():
    return _plant


@pytest.fixture(scope="session")
def planted():
    return _plant(400)


@pytest.fixture(scope="session")
def small():
    return _plant(60)
