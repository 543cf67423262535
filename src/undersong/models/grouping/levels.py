"""Find topics that are as fine as the texts support, and the themes that hold them."""

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import squareform

from undersong.models.grouping.count import MERGE_COST
from undersong.models.grouping.evidence import Evidence
from undersong.models.grouping.merging import KEEP_STORIES, merge, small_groups
from undersong.models.grouping.search import find_groups
from undersong.models.grouping.vectors import group_sums, one_hot, renumber, unit
from undersong.settings.model import MAX_TOPICS, ModelSettings

MIN_TEXTS = 5
"""The smallest topic: fewer notices a new one sooner, and keeps more accidents."""
TOPIC_COST = 1.45
"""Where merging stops for topics, counted in texts: a larger sample supports finer ones."""
THEME_COST = 0.042
"""The same for themes, counted in shares of the sample."""
FEWEST_THEMES, MOST_THEMES = 8, 26
SMALL_GROUPS = 500
TEXTS_PER_GROUP = 10
SAME_SUBJECT = 0.73
"""Two topics that are so alike are one, however large they are."""
THEME_VOTE = 0.5
"""The extra vote of a text for the topics of its own theme."""


def find_levels(evidence: Evidence, settings: ModelSettings) -> tuple[np.ndarray, np.ndarray]:
    """Each text's topic, and each topic's theme."""
    if isinstance(settings.n_topics, int):
        topics = find_groups(evidence, settings.n_topics, settings.seed)
        return topics, themes_of(evidence, topics)
    topics = find_topics(evidence, settings)
    if topics.max() < FEWEST_THEMES:
        return topics, np.arange(topics.max() + 1)
    # Themes get a search of their own, which is surer than one series of merges.
    broad = find_groups(evidence, themes_of(evidence, topics).max() + 1, settings.seed)
    in_theme = THEME_VOTE * (broad[:, None] == _commonest(broad, topics)).astype(np.float32)
    topics = _tidied(evidence, evidence.refine(topics, in_theme, 2), settings)
    return topics, renumber(_commonest(broad, topics))


def find_topics(evidence: Evidence, settings: ModelSettings) -> np.ndarray:
    most = min(int(SMALL_GROUPS * max(settings.granularity, 1)), MAX_TOPICS)
    count = np.clip(len(evidence) // TEXTS_PER_GROUP, 2, most)
    groups = small_groups(evidence.smoothed, count, settings.seed)
    groups = merge(evidence.smoothed, groups, 2, KEEP_STORIES, topic_cost(evidence, settings))
    return _tidied(evidence, evidence.refine(groups, rounds=2), settings)


def topic_cost(evidence: Evidence, settings: ModelSettings) -> float:
    return float(min(TOPIC_COST / len(evidence) ** KEEP_STORIES, MERGE_COST) / settings.granularity)


def themes_of(evidence: Evidence, topics: np.ndarray) -> np.ndarray:
    themes = merge(evidence.smoothed, topics, MOST_THEMES, KEEP_STORIES)
    themes = merge(evidence.smoothed, themes, FEWEST_THEMES, KEEP_STORIES, THEME_COST)
    return _commonest(themes, topics)


def same_subject(settings: ModelSettings) -> float:
    return 1 - (1 - SAME_SUBJECT) / max(settings.granularity, 1) ** 0.5


def _tidied(evidence: Evidence, labels: np.ndarray, settings: ModelSettings) -> np.ndarray:
    """Without topics of a handful of texts, and with no two on one subject."""
    sizes = np.bincount(labels)
    is_kept = sizes >= min(MIN_TEXTS, np.sort(sizes)[-2:][0])
    labels = renumber(np.where(is_kept[labels], labels, _best_among(evidence, labels, is_kept)))
    if labels.max() < 2:
        return labels
    # Every two parts of a joined topic must be alike, or a broad one would swallow all near it.
    tree = linkage(squareform(1 - evidence.likeness(labels), checks=False).clip(0), "complete")
    joins = min(np.sum(tree[:, 2] < 1 - same_subject(settings)), labels.max() - 1)
    return renumber(cut_tree(tree, labels.max() + 1 - joins)[labels, 0])


def _best_among(evidence: Evidence, labels: np.ndarray, is_allowed: np.ndarray) -> np.ndarray:
    centres = unit(group_sums(evidence.vectors, labels, len(is_allowed)))[is_allowed]
    return np.flatnonzero(is_allowed)[(evidence.vectors @ centres.T).argmax(axis=1)]


def _commonest(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """In each group."""
    counts = group_sums(one_hot(values, values.max() + 1), groups, groups.max() + 1)
    return np.asarray(counts.argmax(axis=1))
