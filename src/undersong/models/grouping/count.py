"""Choose how many topics to look for."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from undersong.models.grouping.graph import neighbour_walk, smooth
from undersong.models.grouping.merging import KEEP_STORIES, merge, small_groups
from undersong.models.grouping.vectors import principal_components
from undersong.settings.model import ModelSettings

DIMENSIONS = 48
SMOOTHING_STEPS = 12
"""More steps tighten topics, and blur small ones into their neighbours."""
MERGE_COST = 0.031
"""Where merging stops: higher gives fewer, broader topics. The granularity divides it."""
SMALL_GROUPS = 200
"""The most topics that can be found. Merging costs the square of it."""
TEXTS_PER_GROUP = 8
MAX_TEXTS = 10_000
SKETCH_DIMENSIONS = 100


def topic_count(features: np.ndarray, settings: ModelSettings) -> int:
    """The number that was asked for, or one that suits these shuffled texts x dimensions."""
    if isinstance(settings.n_topics, int):
        return settings.n_topics
    points = principal_components(features[:MAX_TEXTS].astype(np.float32), DIMENSIONS)
    smoothed = smooth(points, neighbour_walk(points), SMOOTHING_STEPS)
    most = int(SMALL_GROUPS * max(settings.granularity, 1))
    count = min(most, max(len(points) // TEXTS_PER_GROUP, 2))
    groups = small_groups(smoothed, count, settings.seed)
    groups = merge(smoothed, groups, 2, KEEP_STORIES, MERGE_COST / settings.granularity)
    return max(int(groups.max()) + 1, 2)


def topic_count_from_words(words: sparse.csr_array, settings: ModelSettings) -> int:
    """The same for texts x words, which are first made dense by their strongest directions."""
    if isinstance(settings.n_topics, int):
        return settings.n_topics
    size = min(SKETCH_DIMENSIONS, *words.shape)
    texts, strengths, _ = randomized_svd(normalize(words), size, random_state=settings.seed)
    return topic_count(normalize(texts * strengths), settings)
