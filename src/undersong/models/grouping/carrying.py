"""Start from yesterday's groups, and change only what tonight's texts call for."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import bdtrc

from undersong.core.model import Start
from undersong.models.grouping.count import DIMENSIONS, MERGE_COST, SMOOTHING_STEPS
from undersong.models.grouping.graph import smooth
from undersong.models.grouping.merging import EVEN_SIZES, KEEP_STORIES, merge, merge_costs
from undersong.models.grouping.refining import Evidence
from undersong.models.grouping.search import find_groups
from undersong.models.grouping.vectors import group_sums, one_hot, renumber
from undersong.settings.model import ModelSettings

MIN_TEXTS = 5
"""The smallest topic: fewer notices a story sooner, and keeps more accidents."""
INERTIA = 0.7
"""The extra vote of an old text for the group that it was in."""
# As multiples of the cost at which a fresh fit stops merging. The gap keeps topics from flickering.
SPLIT_ABOVE, MERGE_BELOW = 1.05, 0.7
MAX_MOVED = 0.02
"""The share of old texts that one night's splits and merges may move, unless the case is plain."""
PLAIN_SPLIT, PLAIN_MERGE = 2.0, 0.25
APART = 0.7
"""The squared distance at which a story stands alone, however small it is."""
BURST_CHANCE = 1e-4
"""Of a clump so new by chance. Higher finds fainter stories, and more false ones."""


def carry_groups(evidence: Evidence, start: Start, settings: ModelSettings) -> np.ndarray:
    smoothed = smooth(evidence.vectors[:, :DIMENSIONS].copy(), evidence.walk, SMOOTHING_STEPS)
    is_old = ~start.is_new & start.weights.any(axis=1)
    labels = _without_dust(start.weights + 0.1 * (evidence.walk @ start.weights))
    labels = _settle(evidence, labels, is_old)
    editor = _Editor(smoothed, labels, is_old, MERGE_COST / settings.granularity)
    stories = np.zeros(len(labels), dtype=bool)
    for members in _bursts(evidence, start.is_new):
        stories |= members & editor.split_off(members, is_burst=True)
    fresh = find_groups(evidence, settings)
    candidates = [fresh == group for group in range(fresh.max() + 1)]
    for members in sorted(candidates, key=editor.gain, reverse=True):
        editor.split_off(members)
    if isinstance(settings.n_topics, int):
        labels = _exactly(settings.n_topics, editor, fresh, stories)
    else:
        editor.join_close_groups()
        labels = editor.labels
    return renumber(_settle(evidence, labels, is_old))


def _without_dust(weights: np.ndarray) -> np.ndarray:
    """Each text's heaviest topic, among those that enough texts still have."""
    sizes = np.bincount(weights.argmax(axis=1), minlength=weights.shape[1])
    return renumber(weights[:, sizes >= min(MIN_TEXTS, sizes.max())].argmax(axis=1))


def _settle(evidence: Evidence, labels: np.ndarray, is_old: np.ndarray) -> np.ndarray:
    stay = INERTIA * one_hot(labels, labels.max() + 1).toarray() * is_old[:, None]
    return evidence.refine(labels, stay)


def _bursts(evidence: Evidence, is_new: np.ndarray) -> list[np.ndarray]:
    """Clumps of new texts whose neighbours are nearly all new too."""
    usual = is_new.mean()
    novelty = evidence.walk @ (evidence.walk @ is_new.astype(np.float32))
    rows = np.flatnonzero(is_new & (novelty > (1 + usual) / 2))
    clumps = connected_components(evidence.walk[rows][:, rows], directed=False)[1]
    bursts = []
    for clump in np.flatnonzero(np.bincount(clumps) >= MIN_TEXTS):
        members = np.zeros(len(is_new), dtype=bool)
        members[rows[clumps == clump]] = True
        members |= evidence.walk @ members.astype(np.float32) > 0.5
        if bdtrc((members & is_new).sum() - 1, members.sum(), usual) < BURST_CHANCE:
            bursts.append(members)
    return bursts


class _Editor:
    """Splits and merges groups, within the night's allowance of moved texts."""

    def __init__(
        self, points: np.ndarray, labels: np.ndarray, is_old: np.ndarray, usual_cost: float
    ) -> None:
        self.points, self.labels, self.is_old, self.usual_cost = points, labels, is_old, usual_cost
        self.allowance = MAX_MOVED * is_old.sum()

    def gain(self, members: np.ndarray) -> float:
        return self._separation(members)[0]

    def split_off(self, members: np.ndarray, is_burst: bool = False) -> bool:
        gain, distance = self._separation(members)
        worthwhile = gain > SPLIT_ABOVE or (is_burst and distance > APART)
        if done := worthwhile and self._may_move(members, gain > PLAIN_SPLIT):
            self.labels = renumber(np.where(members, -1, self.labels))
        return bool(done)

    def join_close_groups(self) -> None:
        while self.labels.max() > 1:
            costs, distances = self._costs(self.labels)
            costs[distances > APART] = np.inf
            larger, smaller = sorted(np.unravel_index(costs.argmin(), costs.shape))
            cost, members = costs[larger, smaller], self.labels == smaller
            if cost > MERGE_BELOW or not self._may_move(members, cost < PLAIN_MERGE):
                return
            self.labels = renumber(np.where(members, larger, self.labels))

    def _separation(self, members: np.ndarray) -> tuple[float, float]:
        """With these texts apart: the cost of merging them back, and how far they stand."""
        taken = np.bincount(self.labels, members) / np.bincount(self.labels)
        if members.sum() < MIN_TEXTS or (taken[self.labels[members]] > 0.7).mean() > 0.3:
            return 0, 0  # they are an existing topic, or most of one
        labels = renumber(np.where(members, -1, self.labels))
        costs, distances = self._costs(labels)
        own = labels[members][0]
        return costs[own].min(), distances[own].min()

    def _costs(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Groups x groups: a merge's cost over the usual limit, and the squared distance."""
        sizes = np.bincount(labels)
        centres = group_sums(self.points, labels, len(sizes)) / sizes[:, None]
        costs, distances = (
            np.array(
                [
                    merge_costs(centres, sizes / len(labels), group, power)
                    for group in range(len(sizes))
                ]
            )
            for power in (KEEP_STORIES, 0)
        )
        return costs / self.usual_cost, distances

    def _may_move(self, members: np.ndarray, plain: bool) -> bool:
        moved = (members & self.is_old).sum()
        if allowed := plain or moved <= max(self.allowance, 0):
            self.allowance -= moved
        return bool(allowed)


def _exactly(count: int, editor: _Editor, fresh: np.ndarray, stories: np.ndarray) -> np.ndarray:
    """Cut along the fresh groups if too few are left; join the cheapest if there are too many."""
    labels = editor.labels
    if labels.max() + 1 < count:
        labels = renumber(labels * (fresh.max() + 1) + fresh)
    # Tonight's stories are small, and would be the first to go.
    stories = np.isin(
        editor.labels,
        np.flatnonzero(np.bincount(editor.labels, stories) > np.bincount(editor.labels) / 2),
    )
    room = count - len(np.unique(editor.labels[stories]))
    if room < 2 or stories.all():
        return merge(editor.points, labels, count, EVEN_SIZES)
    result = count + editor.labels
    result[~stories] = merge(editor.points[~stories], renumber(labels[~stories]), room, EVEN_SIZES)
    return renumber(result)
