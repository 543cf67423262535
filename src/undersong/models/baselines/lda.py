"""Latent Dirichlet allocation, by scikit-learn's variational Bayes."""

import numpy as np
from scipy import sparse
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.preprocessing import normalize

from undersong.core.corpus import Corpus, Tokens
from undersong.core.model import State
from undersong.core.vocabulary import WordVectors
from undersong.models.base import BaseModel
from undersong.models.grouping.count import topic_count_from_words

PASSES = 20
MAX_STARTS = 5
TEXTS_IN_ALL_STARTS = 4000
"""One start often merges two topics. A small corpus can afford several."""
TOKENS_PER_CHUNK = 32_768


class Lda(BaseModel):
    def fit(self, corpus: Corpus, vectors: WordVectors | None) -> None:
        counts = _counts(corpus.split()[0])
        n_topics = topic_count_from_words(counts, self.settings)
        passes = PASSES if self.settings.epochs is None else self.settings.epochs
        random = np.random.RandomState(self.settings.seed)
        fits = (
            LatentDirichletAllocation(n_topics, max_iter=passes, random_state=random).fit(counts)
            for _ in range(np.clip(TEXTS_IN_ALL_STARTS // counts.shape[0], 1, MAX_STARTS))
        )
        self.lda = min(fits, key=lambda lda: lda.bound_)  # scikit-learn keeps it as a perplexity

    def transform(self, corpus: Corpus) -> np.ndarray:
        return self.lda.transform(_counts(corpus))

    def log_likelihood(self, observed: Corpus, hidden: Tokens) -> float:
        theta, words, rows = self.transform(observed), self.topic_words().T, hidden.rows
        total = 0.0
        for start in range(0, len(rows), TOKENS_PER_CHUNK):
            chunk = slice(start, start + TOKENS_PER_CHUNK)
            total += np.log((theta[rows[chunk]] * words[hidden.ids[chunk]]).sum(axis=1)).sum()
        return float(total)

    def topic_words(self) -> np.ndarray:
        return normalize(self.lda.components_, norm="l1").astype(np.float32)

    def get_state(self) -> State:
        return {
            "components": self.lda.components_,
            "expected_words": self.lda.exp_dirichlet_component_,
            "prior": self.lda.doc_topic_prior_,
        }

    def set_state(self, state: State) -> None:
        self.lda = LatentDirichletAllocation(len(state["components"]))
        self.lda.components_ = state["components"]
        self.lda.exp_dirichlet_component_ = state["expected_words"]
        self.lda.doc_topic_prior_ = state["prior"]
        self.lda.n_features_in_ = state["components"].shape[1]


def _counts(corpus: Corpus) -> sparse.csr_array:
    return corpus.lemmas.counts().astype(np.float64)
