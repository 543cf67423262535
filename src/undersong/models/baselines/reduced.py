"""k-means on a reduction of the texts: `ae`, `lsa`, `le` and `lpi`."""

from dataclasses import asdict

import numpy as np

from undersong.core.corpus import Tokens
from undersong.core.model import State
from undersong.core.vocabulary import WordVectors
from undersong.models.clusterer import Clusterer
from undersong.models.reducing.reductions import (
    REDUCTIONS,
    RULES,
    Projection,
    Reducer,
    ReductionOptions,
)


class Reduced(Clusterer):
    def read_options(self) -> ReductionOptions:
        base = ReductionOptions(graph="words" if self.settings.preset == "paper" else "meaning")
        return RULES.override(base, self.settings, REDUCTIONS[self.settings.model].option_names)

    def learn(self, lemmas: Tokens, vectors: WordVectors | None, n_topics: int) -> State:
        reducer = Reducer(lemmas, vectors, self.options, self.settings.seed)
        return asdict(reducer.projection(self.settings.model, n_topics))

    def represent(self, lemmas: Tokens) -> np.ndarray:
        return Projection(**self.learned)(lemmas)
