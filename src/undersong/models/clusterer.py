"""The shape of STC2 and its baselines: turn each text into a vector, then run k-means."""

from abc import ABC, abstractmethod
from dataclasses import asdict, replace

import numpy as np
from scipy import sparse

from undersong.core.corpus import Corpus, Tokens
from undersong.core.model import State
from undersong.core.vocabulary import WordVectors
from undersong.models.base import BaseModel
from undersong.models.grouping.centres import find_centres, weigh_by_centres
from undersong.models.grouping.count import topic_count_from_words
from undersong.models.grouping.vectors import unit, unit_sparse
from undersong.models.reducing.weights import tf_idf


class Clusterer(BaseModel, ABC):
    @abstractmethod
    def learn(self, lemmas: Tokens, vectors: WordVectors | None, n_topics: int) -> State:
        """All that `represent` needs."""

    @abstractmethod
    def represent(self, lemmas: Tokens) -> np.ndarray | sparse.csr_array:
        """A row for each text, which does not depend on the other texts."""

    def adopt(self, learned: State) -> None:
        self.learned = learned

    def fit(self, corpus: Corpus, vectors: WordVectors | None) -> None:
        lemmas = corpus.lemmas
        words = tf_idf(lemmas.counts())
        n_topics = topic_count_from_words(words, self.settings)
        self.adopt(self.learn(lemmas, vectors, n_topics))
        self.centres = find_centres(self._points(lemmas), n_topics, self.settings.seed)

    def transform(self, corpus: Corpus) -> np.ndarray:
        # Rounding depends on a batch's size. In double precision it is too small to change a topic.
        weights = weigh_by_centres(self._points(corpus.lemmas), self.centres.astype(np.float64))
        return weights.astype(np.float32)

    def get_state(self) -> State:
        return self.learned | {"centres": self.centres, "options": asdict(self.options)}

    def set_state(self, state: State) -> None:
        learned = dict(state)
        self.centres = learned.pop("centres")
        # A later release may have other defaults.
        self.options = replace(self.options, **learned.pop("options"))
        self.adopt(learned)

    def _points(self, lemmas: Tokens) -> np.ndarray | sparse.csr_array:
        rows = self.represent(lemmas)
        return unit(rows) if isinstance(rows, np.ndarray) else unit_sparse(rows)
