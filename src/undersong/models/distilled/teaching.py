"""From a corpus to evidence about its texts: what the teacher and the words say of each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from undersong.core.corpus import Corpus
from undersong.core.model import Encoder, Start
from undersong.models.distilled.table import fit_table, rounded
from undersong.models.grouping.evidence import Evidence
from undersong.models.grouping.graph import as_walk, linking, nearest
from undersong.models.grouping.vectors import principal_components, unit

WORDS_PER_TEXT = 18
"""The teacher's cost follows words. It reads so many for each text that the sample may hold."""
MAX_TAUGHT_WORDS = 60
MEANING_DIMENSIONS = 192
TABLE_DIMENSIONS = 112
PENALTY = 0.5
"""More keeps the table nearer to the word vectors; less follows the taught texts."""
PASSES = 12
TABLE_SHARE = 0.5
"""The table cannot hear a text's tone or form, so its guess is more about the subject."""
WORDING_DIMENSIONS = 100
WORDING_WEIGHT = 0.6
"""More separates what the encoder thinks alike, and also one subject in different words."""
WORD_SHARE = 0.3
FEW_NEIGHBOURS, MANY_NEIGHBOURS = 6, 12


def choose_texts(corpus: Corpus, size: int, start: Start | None) -> np.ndarray:
    """The rows to learn from. The first `size` are the sample.

    Texts with the same lemmas as an earlier one go last, so that no template crowds out the rest.
    Beyond the sample come the old texts, which are learned so that they keep their topics.
    """
    rows = np.arange(len(corpus))
    if len(corpus) <= size:
        return rows
    marks = np.random.default_rng(0).integers(2**40, size=len(corpus.lemmas.words))
    first = np.unique(corpus.lemmas.counts().astype(bool) @ marks, return_index=True)[1]
    sample, rest = np.split(np.argsort(~np.isin(rows, first), kind="stable"), [size])
    return sample if start is None else np.append(sample, rest[~start.is_new[rest]])


def ask_teacher(corpus: Corpus, teacher: Encoder, sample: int) -> np.ndarray:
    """The vectors of the first texts: all of a sample, unless they are long."""
    cost = np.minimum(corpus.words.lengths[:sample], MAX_TAUGHT_WORDS) + 2  # two marks frame each
    taught = np.searchsorted(np.cumsum(cost), WORDS_PER_TEXT * sample, side="right")
    return teacher(corpus.texts[: int(taught)])


@dataclass(frozen=True)
class Meanings:
    table: np.ndarray
    """Features x dimensions: its weighted sums imitate the teacher's vectors."""
    vectors: np.ndarray
    """Of each text: the teacher's where there is one, drawn towards the table's."""

    @classmethod
    def learn(
        cls,
        features: sparse.csr_array,
        word_vectors: np.ndarray | None,
        taught: np.ndarray,
        is_held_out: np.ndarray,
    ) -> Self:
        # Not centred: what all of a feed's posts share is what a stranger lacks.
        directions = np.linalg.eigh(taught.T @ taught).eigenvectors[:, ::-1]
        taught = taught @ directions[:, :MEANING_DIMENSIONS].copy()
        rows = np.flatnonzero(~is_held_out[: len(taught)])
        targets = taught[rows, :TABLE_DIMENSIONS]
        table = fit_table(features[rows], word_vectors, targets, PENALTY, PASSES)[0]
        vectors = np.zeros((features.shape[0], taught.shape[1]), np.float32)
        vectors[:, :TABLE_DIMENSIONS] = TABLE_SHARE * _directions(features @ table)
        vectors[: len(taught)] += (1 - TABLE_SHARE) * _directions(taught)
        return cls(rounded(table), unit(vectors))


def gather_evidence(meaning: np.ndarray, blocks: list[sparse.csr_array], seed: int) -> Evidence:
    """An encoder puts Drupal beside WordPress; the corpus's own wording tells them apart."""
    lemmas, words, _ = blocks
    left, strengths, _ = randomized_svd(
        lemmas, min(WORDING_DIMENSIONS, *lemmas.shape), n_iter=2, random_state=seed
    )
    both = np.hstack([meaning, WORDING_WEIGHT * _directions(left * strengths)])
    candidates = nearest(meaning, words, WORD_SHARE)
    return Evidence(
        principal_components(both.astype(np.float32), MEANING_DIMENSIONS),
        lemmas,
        sparse.hstack([lemmas, words], format="csr").sign(),
        as_walk(linking(candidates, FEW_NEIGHBOURS)),
        as_walk(linking(candidates, MANY_NEIGHBOURS)),
    )


def _directions(vectors: np.ndarray) -> np.ndarray:
    return unit(vectors - vectors.mean(axis=0))
