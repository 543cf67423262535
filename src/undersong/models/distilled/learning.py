"""From a corpus to groups of texts: teach a word table, embed with it, and search."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from undersong.core.corpus import Corpus
from undersong.core.model import Encoder
from undersong.models.distilled.features import join
from undersong.models.distilled.table import fit_table
from undersong.models.grouping.graph import neighbour_walk
from undersong.models.grouping.refining import Evidence
from undersong.models.grouping.vectors import principal_components, unit

TEACHER_WORDS = 40_000
"""The teacher's cost follows words, not texts: this is about 3,700 titles or 2,200 tweets."""
MAX_TAUGHT_WORDS = 60
MEANING_DIMENSIONS = 192
WORDING_DIMENSIONS = 100
WORDING_WEIGHT = 0.6
"""More separates what the encoder thinks alike, and also one subject in different words."""
PENALTY = 0.25
"""More keeps the table nearer to the word vectors; less follows the taught texts."""
PASSES = 20


def taught_meanings(
    corpus: Corpus,
    blocks: list[sparse.csr_array],
    word_vectors: np.ndarray | None,
    teacher: Encoder,
) -> np.ndarray:
    """A vector for each text. The teacher embeds the first few, and the table imitates it."""
    cost = np.minimum(corpus.words.lengths, MAX_TAUGHT_WORDS) + 2  # two marks frame each text
    taught = int(np.searchsorted(np.cumsum(cost), TEACHER_WORDS, side="right"))
    targets = unit(principal_components(teacher(corpus.texts[:taught]), MEANING_DIMENSIONS))
    if taught == len(corpus):
        return targets
    features = join(blocks)
    table, _ = fit_table(features[:taught], word_vectors, targets, PENALTY, PASSES)
    return np.concatenate([targets, unit(features[taught:] @ table)])


def summed_meanings(blocks: list[sparse.csr_array], word_vectors: np.ndarray) -> np.ndarray:
    """A vector for each text without a teacher: the weighted sum of its words' vectors."""
    return principal_components(unit(blocks[0] @ word_vectors), MEANING_DIMENSIONS)


def gather_evidence(meaning: np.ndarray, blocks: list[sparse.csr_array], seed: int) -> Evidence:
    """An encoder puts Drupal beside WordPress; the corpus's own wording tells them apart."""
    lemmas, words, _ = blocks
    meaning = unit(meaning - meaning.mean(axis=0))
    left, strengths, _ = randomized_svd(
        lemmas, min(WORDING_DIMENSIONS, *lemmas.shape), n_iter=2, random_state=seed
    )
    wording = left * strengths
    both = np.hstack([meaning, WORDING_WEIGHT * unit(wording - wording.mean(axis=0))])
    vectors = principal_components(both.astype(np.float32), both.shape[1])
    return Evidence(vectors, lemmas.sign(), neighbour_walk(meaning, words))
