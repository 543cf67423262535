"""Split and join yesterday's topics, within a night's allowance of moved texts."""

import numpy as np
from scipy.spatial.distance import cdist

from undersong.models.grouping.evidence import Evidence
from undersong.models.grouping.levels import MIN_TEXTS, same_subject, topic_cost
from undersong.models.grouping.merging import KEEP_STORIES, merge_cost
from undersong.models.grouping.vectors import group_sums
from undersong.settings.model import MAX_TOPICS, ModelSettings

# As multiples of the cost at which a fresh fit stops merging. The gap keeps topics from flickering.
SPLIT_ABOVE, MERGE_BELOW = 1.05, 0.5
SUBJECT_GAP = 0.04
"""The same gap, above the likeness at which two topics are one subject."""
MAX_MOVED = 0.012
"""The share of old texts that one night's splits and merges may move."""
APART = 0.7
"""The squared distance at which a story stands alone, however small it is."""
MOST_OF_A_TOPIC = 0.6


class Editor:
    def __init__(
        self, evidence: Evidence, labels: np.ndarray, is_old: np.ndarray, settings: ModelSettings
    ) -> None:
        self.points, self.labels, self.is_old = evidence.smoothed, labels.copy(), is_old
        self._usual_cost, self._same = topic_cost(evidence, settings), same_subject(settings)
        self._evidence = evidence
        self._allowance = max(MAX_MOVED * is_old.sum(), MIN_TEXTS)
        # Each text's part in its group's sums, which then follow the edits at little cost.
        self._parts = np.column_stack([np.ones(len(labels)), is_old, self.points])
        self._sums = group_sums(self._parts, labels, labels.max() + 1)

    def worth(self, members: np.ndarray) -> float:
        """The gain of splitting off these texts, for each old one that it moves."""
        return float(self._separation(members)[0].min() / (self.is_old[members].sum() + MIN_TEXTS))

    def split_off(self, members: np.ndarray, is_burst: bool = False) -> bool:
        """If that would move too many old texts, the new ones go ahead alone."""
        if self.is_old[members].sum() > self._allowance:
            members = members[~self.is_old[members]]
        costs, distances = self._separation(members)
        is_apart = costs.min() > SPLIT_ABOVE or (is_burst and distances.min() > APART)
        has_room = len(self._sums) < MAX_TOPICS
        if not (is_apart and has_room) or self._likeness(members, distances.argmin()) > self._same:
            return False
        self._allowance -= self.is_old[members].sum()
        self._sums = self._without(members)
        self.labels[members] = len(self._sums) - 1
        return True

    def join_close_groups(self) -> None:
        """The plainest cases first. One that would move too many texts waits for a later night."""
        live = np.flatnonzero(self._sums[:, 0] > 0)
        costs, distances = self._compare(self._sums[live], self._sums[live])
        likeness = self._evidence.likeness(np.searchsorted(live, self.labels))
        is_close = (costs < MERGE_BELOW) & (distances <= APART)
        pairs = np.argwhere(np.triu(is_close | (likeness > self._same + SUBJECT_GAP), 1))
        changed: set[int] = set()
        for pair in live[pairs[np.argsort(-likeness[tuple(pairs.T)], kind="stable")]]:
            joined, kept = sorted(pair, key=lambda group: self._sums[group, 1])
            is_free = changed.isdisjoint(pair) and len(live) - len(changed) // 2 > 2
            if is_free and self._may_move(self._sums[joined, 1]):
                self.labels[self.labels == joined] = kept
                changed.update(pair)

    def _separation(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """With these texts apart: the cost of joining them to each group, and the distance."""
        sums = self._without(members)
        # A topic is what its old texts are about, however many new ones were filed under it.
        is_taken = sums[:-1, 1] < (1 - MOST_OF_A_TOPIC) * self._sums[:, 1]
        is_empty = sums[:-1, 0] < 1
        if len(members) < MIN_TEXTS or (is_taken | is_empty)[self.labels[members]].mean() > 0.3:
            return np.zeros(1), np.zeros(1)  # they are too few, or an existing topic
        costs, distances = self._compare(sums[-1:], sums[:-1])
        return np.where(is_empty, np.inf, costs[0]), np.where(is_empty, np.inf, distances[0])

    def _likeness(self, members: np.ndarray, group: np.integer) -> float:
        texts = np.union1d(members, np.flatnonzero(self.labels == group))
        return float(self._evidence.likeness(np.isin(texts, members).astype(int), texts)[0, 1])

    def _without(self, members: np.ndarray) -> np.ndarray:
        """The groups' sums, were these texts the last group."""
        taken = group_sums(self._parts[members], self.labels[members], len(self._sums))
        return np.vstack([self._sums - taken, taken.sum(axis=0)])

    def _compare(self, some: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From groups' sums: a merge's cost over the usual limit, and the squared distance."""
        sizes, their_sizes = some[:, :1].clip(1), others[:, :1].clip(1)
        distances = cdist(some[:, 2:] / sizes, others[:, 2:] / their_sizes, "sqeuclidean")
        total = len(self.labels)
        costs = merge_cost(distances, sizes / total, their_sizes.T / total, KEEP_STORIES)
        return costs / self._usual_cost, distances

    def _may_move(self, old_texts: float) -> bool:
        if is_allowed := old_texts <= self._allowance:
            self._allowance -= old_texts
        return bool(is_allowed)
