"""Weigh the words of each group of texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, groupby

import numpy as np
from scipy import sparse

from undersong.core.corpus import Tokens
from undersong.core.topics import MIN_STEM, heaviest, same_stem
from undersong.models.grouping.vectors import group_sums

CANDIDATES = 50
READ_TOGETHER = 10
BORROWED_TEXTS = 30
"""A small group has few words of its own, so it is filled out with the texts most like it."""
LENDERS = 1000
COMPANY_WEIGHT = 12
"""More prefers keywords that are written together to those that are frequent."""
TRUSTED_MEETINGS = 2
"""More asks for more meetings before two words count as going together."""
NEVER_MET = -0.5
REVISIONS = 2
LONE_CHARACTER_WEIGHT = 0.1
"""One Chinese character is usually a measure word, a surname or half of a word."""


def group_words(lemmas: Tokens, labels: np.ndarray, n_topics: int) -> np.ndarray:
    """Topics x vocabulary. A word weighs more if it is frequent in the group, rare outside it,
    and written together with the group's other top words."""
    present = lemmas.counts().sign()
    by_word = present.tocsc()
    overall = np.maximum(present.sum(axis=0), 1) / len(labels)
    uses = group_sums(present, labels, n_topics)
    uses_by_word = uses.tocsc()
    sizes = np.bincount(labels, minlength=n_topics)
    clarity = np.array([LONE_CHARACTER_WEIGHT if len(word) == 1 else 1 for word in lemmas.words])
    weights = uses.toarray()
    for row, size in zip(weights, sizes, strict=True):
        words, salience = _salient(row / max(size, 1), overall)
        likeness = by_word[:, words] @ (salience / overall[words])
        alike = np.flatnonzero(likeness > 0)
        lenders = alike[heaviest(likeness[alike], LENDERS)]
        row += BORROWED_TEXTS * _shares(likeness[lenders]) @ present[lenders]
        words, salience = _salient(row / (size + BORROWED_TEXTS), overall)
        salience *= clarity[words]
        top = heaviest(salience, CANDIDATES)
        candidates, heaviest_first = words[top], salience[top]
        order = _Contest(
            np.log(heaviest_first),
            _company(by_word[:, candidates], uses_by_word[:, candidates].toarray(), sizes),
            _same_stems([lemmas.words[word] for word in candidates]),
        ).ranking()
        salience[top] = 0
        salience[top[order]] = heaviest_first[: len(order)]
        row[:] = 0
        row[words] = _shares(salience)
    return weights


def _salient(inside: np.ndarray, overall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The words that are in a larger share of a group's texts than of all, and their weights."""
    words = np.flatnonzero(inside > overall * (1 + 1e-6))
    return words, inside[words] * np.sqrt(np.log(inside[words] / overall[words]))


def _shares(values: np.ndarray) -> np.ndarray:
    return values / max(values.sum(), 1e-12)


def _company(present: sparse.csc_array, uses: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Words x words: the NPMI to expect in other texts, where a rare meeting may not recur.

    Counts of pairs are noisy, so they are averaged with what the groups' `uses` of each word imply.
    """
    counted = (present.T @ present).toarray()
    meetings = (counted + (uses.T / np.maximum(sizes, 1)) @ uses) / 2
    together, alone = (
        np.maximum(count, 1) / (present.shape[0] + 1) for count in (meetings, counted.diagonal())
    )
    npmi = np.log(together / np.outer(alone, alone)) / -np.log(together)
    recurs = 1 - np.exp(-meetings / TRUSTED_MEETINGS)
    return recurs * npmi + (1 - recurs) * NEVER_MET


def _same_stems(words: Sequence[str]) -> np.ndarray:
    same = np.eye(len(words), dtype=bool)
    beginnings = [word[:MIN_STEM] for word in words]
    alphabetical = sorted(range(len(words)), key=beginnings.__getitem__)
    for _, alike in groupby(alphabetical, beginnings.__getitem__):
        for first, second in combinations(alike, 2):
            same[first, second] = same[second, first] = same_stem(words[first], words[second])
    return same


@dataclass(frozen=True)
class _Contest:
    """A group's candidate words, heaviest first."""

    merit: np.ndarray
    company: np.ndarray
    same_stem: np.ndarray

    def ranking(self) -> list[int]:
        """The top words are chosen as a set: each but the first must hold its place against all
        outsiders, beside the other nine. Two words of one stem are never both ranked."""
        top = self._extended([], self.merit, READ_TOGETHER)
        for place in [*range(len(top) - 1, 0, -1)] * REVISIONS:
            top[place] = self._extended(top[:place] + top[place + 1 :], self.merit, len(top))[-1]
        among_top = np.full(len(self.merit), -np.inf)
        among_top[top] = self.merit[top]
        return self._extended(self._extended([], among_top, len(top)), self.merit, CANDIDATES)

    def _extended(self, order: list[int], merit: np.ndarray, length: int) -> list[int]:
        """Each next word is the best by its merit and by how it goes with those before it."""
        merit = np.where(self.same_stem[order].any(axis=0), -np.inf, merit)
        company = self.company[order].sum(axis=0)
        while len(order) < min(length, len(merit)):
            best = int((merit + company * (COMPANY_WEIGHT / max(len(order), 1))).argmax())
            if merit[best] == -np.inf:
                break
            order = [*order, best]
            merit[self.same_stem[best]] = -np.inf
            company += self.company[best]
        return order
