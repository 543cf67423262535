"""Find a given number of groups: the clearest of several tries, each of which suits other feeds."""

from dataclasses import dataclass

import numpy as np

from undersong.core.threads import side_by_side
from undersong.models.grouping.evidence import Evidence
from undersong.models.grouping.graph import smooth
from undersong.models.grouping.merging import merge, small_groups
from undersong.models.grouping.vectors import principal_components, renumber, unit

ROUNDS_PER_TRY = 3
SPARE_DIMENSIONS = 20
LAST_STEPS = 4


@dataclass(frozen=True)
class Try:
    is_wide: bool
    """Which walk smooths the vectors."""
    steps: int
    dimensions: int
    size_power: float
    """See `merging`."""
    is_stretched: bool = False
    """Along the directions in which neighbours agree."""
    is_evened: bool = False
    """So that the many fine distinctions count nearly as much as the few broad ones."""


TRIES = (
    Try(True, 18, 48, 0.7),
    Try(False, 12, 64, 0.9, is_stretched=True),
    Try(False, 12, 128, 0.95, is_evened=True),
    Try(True, 20, 48, 0.7, is_stretched=True),
    Try(True, 12, 128, 0.8, is_evened=True),
    Try(True, 18, 128, 0.9, is_evened=True),
)


def find_groups(evidence: Evidence, count: int, seed: int) -> np.ndarray:
    stretched = _stretched(evidence)

    def attempt(number: int) -> np.ndarray:
        way = TRIES[number]
        vectors = stretched if way.is_stretched else evidence.vectors
        walk = evidence.wide if way.is_wide else evidence.near
        points = smooth(vectors[:, : way.dimensions].copy(), walk, way.steps)
        if way.is_evened:
            points = principal_components(points, count + SPARE_DIMENSIONS)
            points = smooth(unit(points / np.sqrt(points.std(axis=0) + 1e-6)), walk, LAST_STEPS)
        groups = small_groups(points, 2 * count + 60, (seed * len(TRIES) + number) % 2**32)
        return evidence.refine(merge(points, groups, count, way.size_power), rounds=ROUNDS_PER_TRY)

    tries = list(side_by_side(attempt, range(len(TRIES))))
    return renumber(evidence.refine(max(tries, key=evidence.clarity)))


def _stretched(evidence: Evidence) -> np.ndarray:
    vectors = evidence.vectors
    steps = vectors - evidence.wide @ vectors
    disagreement = vectors.T @ steps + steps.T @ vectors
    amounts, directions = np.linalg.eigh(disagreement)
    amounts = amounts.clip(0) / max(amounts.mean(), 1e-9) + 0.1
    return unit(principal_components(vectors @ (directions / np.sqrt(amounts)), len(amounts)))
