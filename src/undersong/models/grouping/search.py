"""Find the topics among texts' vectors."""

import numpy as np

from undersong.models.grouping.count import DIMENSIONS, count_in_graph
from undersong.models.grouping.graph import smooth
from undersong.models.grouping.merging import EVEN_SIZES, KEEP_STORIES, merge, small_groups
from undersong.models.grouping.refining import Evidence
from undersong.models.grouping.vectors import renumber
from undersong.settings.model import ModelSettings

SMOOTHING_STEPS = (8, 12, 18)
"""One try for each. Every try costs a k-means, a merging and a refinement."""


def find_groups(evidence: Evidence, settings: ModelSettings) -> np.ndarray:
    """The clearest of several tries: one unlucky merge would cost a whole topic."""
    points = evidence.vectors[:, :DIMENSIONS].copy()
    if isinstance(settings.n_topics, int):
        count, size_power = settings.n_topics, EVEN_SIZES
    else:
        count, size_power = count_in_graph(points, evidence.walk, settings), KEEP_STORIES
    seeds = np.random.default_rng(settings.seed).integers(2**31, size=len(SMOOTHING_STEPS))
    tries = []
    for steps, seed in zip(SMOOTHING_STEPS, seeds.tolist(), strict=True):
        smoothed = smooth(points, evidence.walk, steps)
        groups = merge(smoothed, small_groups(smoothed, 2 * count + 60, seed), count, size_power)
        tries.append(evidence.refine(groups))
    return renumber(max(tries, key=evidence.clarity))
