"""Cut the texts into many small groups, then join the closest until topics are left."""

from typing import Any

import numpy as np
from sklearn.cluster import kmeans_plusplus

from undersong.models.grouping.centres import kmeans_labels
from undersong.models.grouping.vectors import group_sums, renumber

# The cost of a merge grows with this power of the share of texts that it moves. At 1, Ward's rule,
# sizes even out: big topics are split and small stories absorbed. At 0 every outlier would stay.
KEEP_STORIES = 0.6
EVEN_SIZES = 0.8
POINTS_PER_START = 25


def small_groups(points: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Of shuffled points. The start matters little, since most of the groups will be joined."""
    count = min(count, len(points))
    some = points[: POINTS_PER_START * count]
    start = kmeans_plusplus(some, count, random_state=seed, n_local_trials=2)[0]
    return renumber(kmeans_labels(points, count, seed, init=start, n_init=1, max_iter=10))


def merge(
    points: np.ndarray, labels: np.ndarray, fewest: int, size_power: float, max_cost: float = np.inf
) -> np.ndarray:
    """Join the cheapest pair until `fewest` groups are left or every pair costs over `max_cost`."""
    count = labels.max() + 1
    sizes = np.bincount(labels).astype(float)
    centres = group_sums(points, labels, count) / sizes[:, None]
    shares, owner = sizes / sizes.sum(), np.arange(count)

    def costs_of(group: int) -> np.ndarray:
        distances = ((centres - centres[group]) ** 2).sum(axis=1)
        costs = merge_cost(distances, shares, shares[group], size_power)
        costs[group] = np.inf
        return np.where(owner == np.arange(count), costs, np.inf)

    costs = np.array([costs_of(group) for group in range(count)])
    for _ in range(count - fewest):
        kept, joined = divmod(int(costs.argmin()), count)
        if costs[kept, joined] > max_cost:
            break
        centres[kept] = np.average(centres[[kept, joined]], axis=0, weights=shares[[kept, joined]])
        shares[kept] += shares[joined]
        owner[owner == joined] = kept
        costs[joined] = costs[:, joined] = np.inf
        costs[kept] = costs[:, kept] = costs_of(kept)
    return renumber(owner[labels])


def merge_cost(distances: Any, shares: Any, other_shares: Any, size_power: float) -> np.ndarray:
    """From the squared distances between groups, and their shares of the texts."""
    return np.asarray(distances * (shares * other_shares / (shares + other_shares)) ** size_power)
