"""The four reductions that teach STC2, and serve as its baselines. docs/stc2.md explains them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from undersong.core.corpus import Tokens
from undersong.core.vocabulary import WordVectors
from undersong.models.distilled.table import fit_table
from undersong.models.grouping.graph import neighbour_graph, shared_word_graph
from undersong.models.grouping.vectors import unit
from undersong.models.learning.word_table import standardise
from undersong.models.options import Rules
from undersong.models.reducing.spectral import eigenmap, preserve_locality
from undersong.models.reducing.weights import inverse_frequencies, tf_idf, weigh_words

CODES_PER_TOPIC = 1.5
"""The paper picks a code's length by the labels. This rule needs none."""
MAX_CODE_LENGTH = 200
AVERAGED_DIMENSIONS = 48
MEANING_DIMENSIONS = 128
WORDING_DIMENSIONS = 100
WORDING_WEIGHT = 0.5
PENALTY = 1.0
"""More keeps rare words from taking a dimension each, and fits the eigenvectors less closely."""
PASSES = 20
CANDIDATES_PER_CODE = 2
"""A wider span brings LPI nearer to its exact solution, and costs more eigenvectors."""


@dataclass(frozen=True)
class ReductionOptions:
    """docs/stc2.md explains each."""

    code_length: int = 0
    weighting: str = "tfidf"
    graph: str = "meaning"


RULES = Rules(
    choices={"weighting": ("tf", "tfidf"), "graph": ("meaning", "words")},
    may_be_zero={"code_length"},
    limits={"code_length": MAX_CODE_LENGTH},
)


@dataclass(frozen=True)
class Projection:
    """A linear map from any text's weighted words to its code."""

    idf: np.ndarray | None
    matrix: np.ndarray
    offset: np.ndarray | float = 0.0

    def __call__(self, lemmas: Tokens) -> np.ndarray:
        return weigh_words(lemmas.counts(), self.idf) @ self.matrix - self.offset


class Reducer:
    """One corpus, with what the reductions share."""

    def __init__(
        self, lemmas: Tokens, vectors: WordVectors | None, options: ReductionOptions, seed: int
    ) -> None:
        self.lemmas, self.vectors, self.options, self.seed = lemmas, vectors, options, seed
        self.idf = inverse_frequencies(lemmas.counts()) if options.weighting == "tfidf" else None
        self.words = weigh_words(lemmas.counts(), self.idf)

    def projection(self, name: str, n_topics: int) -> Projection:
        return REDUCTIONS[name].project(self, self.code_length(name, n_topics))

    def codes(self, name: str, n_topics: int) -> np.ndarray:
        """For this corpus's own texts, which LE places without any projection."""
        if name == "le":
            return eigenmap(self.graph, self.code_length(name, n_topics), self.seed)
        return self.projection(name, n_topics)(self.lemmas)

    def code_length(self, name: str, n_topics: int) -> int:
        by_rule = min(math.ceil(CODES_PER_TOPIC * n_topics), MAX_CODE_LENGTH)
        return self.options.code_length or (AVERAGED_DIMENSIONS if name == "ae" else by_rule)

    def average_embedding(self, length: int) -> Projection:
        return Projection(self.idf, word_vectors(self.lemmas, self.vectors, length, self.seed))

    def latent_semantics(self, length: int) -> Projection:
        return Projection(self.idf, _singular_axes(self.words, length, self.seed)[0])

    def laplacian_eigenmap(self, length: int) -> Projection:
        """Ridge regression extends it to new texts: finding their neighbours needs the old ones."""
        targets = eigenmap(self.graph, length, self.seed)
        table, _ = fit_table(self.words, self._meanings, targets, PENALTY, PASSES)
        return Projection(self.idf, table)

    def locality_preserving(self, length: int) -> Projection:
        """Solved within the span that spectral regression finds, so nothing is words x words."""
        span = self.laplacian_eigenmap(CANDIDATES_PER_CODE * length).matrix
        matrix, offset = preserve_locality(self.graph, self.words @ span, length)
        return Projection(self.idf, (span @ matrix).astype(np.float32), offset.astype(np.float32))

    @cached_property
    def graph(self) -> sparse.csr_array:
        if self._meanings is None:
            return shared_word_graph(self.words)
        wordings, _ = _singular_axes(self.words, WORDING_DIMENSIONS, self.seed)
        meaning, wording = unit(self.words @ self._meanings), self.words @ wordings
        meaning, wording = (unit(part - part.mean(axis=0)) for part in (meaning, wording))
        return neighbour_graph(np.hstack([meaning, WORDING_WEIGHT * wording]), self.words)

    @cached_property
    def _meanings(self) -> np.ndarray | None:
        if self.options.graph == "words":
            return None
        return word_vectors(self.lemmas, self.vectors, MEANING_DIMENSIONS, self.seed)


@dataclass(frozen=True)
class Reduction:
    project: Callable[[Reducer, int], Projection]
    option_names: tuple[str, ...]


REDUCTIONS = {
    "ae": Reduction(Reducer.average_embedding, ("code_length", "weighting")),
    "lsa": Reduction(Reducer.latent_semantics, ("code_length",)),
    "le": Reduction(Reducer.laplacian_eigenmap, ("code_length", "graph")),
    "lpi": Reduction(Reducer.locality_preserving, ("code_length", "graph")),
}


def word_vectors(lemmas: Tokens, vectors: WordVectors | None, size: int, seed: int) -> np.ndarray:
    """Unit rows, at most `size` wide: pretrained if there are any, or else from this corpus."""
    if vectors is not None:
        return standardise(vectors.matrix, size)
    axes, strengths = _singular_axes(tf_idf(lemmas.counts()), size, seed)
    return standardise(axes * strengths, size)


def _singular_axes(words: sparse.csr_array, size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    _, strengths, axes = randomized_svd(words, min(size, *words.shape), random_state=seed)
    return np.ascontiguousarray(axes.T), strengths
