"""The default model. docs/distilled.md explains it on one page."""

from dataclasses import asdict

import numpy as np
from scipy.special import softmax

from undersong.core.corpus import Corpus
from undersong.core.model import Start, State
from undersong.core.vocabulary import WordVectors
from undersong.models.base import BaseModel
from undersong.models.distilled.features import Features, join
from undersong.models.distilled.table import fit_table
from undersong.models.grouping.vectors import one_hot, unit

MAX_TEXTS = 25_000
"""Neighbours cost the square of this. A story that is 0.5% of a feed still has 125 texts."""
PENALTY = 0.15
"""Of the labelling table: more trusts single words less, and fits the groups less closely."""
PASSES = 30
SHARPNESS = 8
"""Spreads the weights, and so `confidence`. It never changes a text's topic."""


class Distilled(BaseModel):
    def fit(self, corpus: Corpus, vectors: WordVectors | None) -> None:
        self.resume(corpus, vectors, None)

    def resume(self, corpus: Corpus, vectors: WordVectors | None, start: Start | None) -> None:
        # Assigning must not have to import torch or scikit-learn.
        from undersong.models.distilled import learning
        from undersong.models.grouping.carrying import carry_groups
        from undersong.models.grouping.search import find_groups

        settings = self.settings
        corpus = corpus.take(np.arange(min(len(corpus), MAX_TEXTS)))
        self.features = Features.learn(corpus)
        blocks = self.features.blocks(corpus)
        word_vectors = (
            None if vectors is None else unit(vectors.matrix - vectors.matrix.mean(axis=0))
        )
        is_tuned = (settings.vectors, settings.embeddings) == ("encoder", "finetune")
        if word_vectors is None or is_tuned:
            meaning = learning.taught_meanings(corpus, blocks, word_vectors, self.encode)
        else:
            meaning = learning.summed_meanings(blocks, word_vectors)
        evidence = learning.gather_evidence(meaning, blocks, settings.seed)
        if start is None:
            labels = find_groups(evidence, settings)
        else:
            labels = carry_groups(
                evidence, Start(start.weights[:MAX_TEXTS], start.is_new[:MAX_TEXTS]), settings
            )
        n_topics = settings.n_topics if isinstance(settings.n_topics, int) else labels.max() + 1
        passes = PASSES if settings.epochs is None else settings.epochs
        targets = one_hot(labels, n_topics).toarray()
        self.table, errors = fit_table(join(blocks), word_vectors, targets, PENALTY, passes)
        self.history = [{"loss": error} for error in errors]

    def recognises(self, corpus: Corpus) -> np.ndarray:
        return self.features.have_lemmas(corpus)

    def transform(self, corpus: Corpus) -> np.ndarray:
        return softmax(SHARPNESS * (join(self.features.blocks(corpus)) @ self.table), axis=1)

    def get_state(self) -> State:
        return asdict(self.features) | {"table": self.table}

    def set_state(self, state: State) -> None:
        self.features = Features(state["words"], state["entries"], state["pairs"], state["idf"])
        self.table = state["table"]
