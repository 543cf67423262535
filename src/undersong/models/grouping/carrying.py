"""Start from yesterday's topics, and change only what tonight's texts call for."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import bdtrc

from undersong.core.model import Start
from undersong.models.grouping.editing import Editor
from undersong.models.grouping.evidence import Evidence
from undersong.models.grouping.levels import MIN_TEXTS, find_levels, find_topics, themes_of
from undersong.models.grouping.merging import EVEN_SIZES, merge
from undersong.models.grouping.search import find_groups
from undersong.models.grouping.vectors import group_sums, one_hot, renumber, unit
from undersong.settings.model import ModelSettings

INERTIA = 1.5
"""The extra vote of an old text for the group that it was in."""
BURST_CHANCE = 1e-4
"""Of a clump so new by chance. Higher finds fainter stories, and more false ones."""


def carry_levels(
    evidence: Evidence, start: Start, settings: ModelSettings
) -> tuple[np.ndarray, np.ndarray]:
    """Each text's topic, and each topic's theme.

    `start` may have more texts than `evidence`. Those follow their topic, or get -1 if it has none.
    """
    before, is_new = start.rows[: len(evidence)], start.is_new[: len(evidence)]
    sizes = np.bincount(before + 1)
    is_placed = (before >= 0) & (sizes[before + 1] >= MIN_TEXTS)
    beyond = start.rows[len(evidence) :]
    if len(np.unique(before[is_placed])) < 2:  # another feed
        labels, themes = find_levels(evidence, settings)
        return np.append(labels, np.full_like(beyond, -1)), themes
    labels = _carry(evidence, _filled(evidence, before, is_placed), is_placed, is_new, settings)
    heirs = _heirs(before, labels, start.rows.max() + 1)
    return np.append(labels, np.append(heirs, -1)[beyond]), themes_of(evidence, labels)


def _carry(
    evidence: Evidence,
    labels: np.ndarray,
    is_placed: np.ndarray,
    is_new: np.ndarray,
    settings: ModelSettings,
) -> np.ndarray:
    is_old = is_placed & ~is_new
    editor = Editor(evidence, _settle(evidence, labels, is_old), is_old, settings)
    stories = np.zeros(len(labels), dtype=bool)
    for members in _bursts(evidence, is_new):
        stories[members] |= editor.split_off(members, is_burst=True)
    if isinstance(settings.n_topics, int):
        fresh = find_groups(evidence, settings.n_topics, settings.seed)
    else:
        fresh = find_topics(evidence, settings)
    candidates = [np.flatnonzero(fresh == group) for group in range(fresh.max() + 1)]
    for members in sorted(candidates, key=editor.worth, reverse=True):
        editor.split_off(members)
    if isinstance(settings.n_topics, int):
        labels = _exactly(settings.n_topics, editor, fresh, stories)
    else:
        editor.join_close_groups()
        labels = editor.labels
    return renumber(_settle(evidence, renumber(labels), is_old))


def _filled(evidence: Evidence, before: np.ndarray, is_placed: np.ndarray) -> np.ndarray:
    """Yesterday's topics, with the nearest of them for each text that has none."""
    placed = renumber(before[is_placed])
    centres = unit(group_sums(evidence.smoothed[is_placed], placed, placed.max() + 1))
    labels = (evidence.smoothed @ centres.T).argmax(axis=1)
    labels[is_placed] = placed
    return np.asarray(labels)


def _heirs(before: np.ndarray, after: np.ndarray, n_topics: int) -> np.ndarray:
    """For each of yesterday's topics, tonight's that has the most of its texts, or -1."""
    had = before >= 0
    shared = group_sums(one_hot(after[had], after.max() + 1), before[had], n_topics).toarray()
    return np.where(shared.any(axis=1), shared.argmax(axis=1), -1)


def _settle(evidence: Evidence, labels: np.ndarray, is_old: np.ndarray) -> np.ndarray:
    stay = one_hot(labels, labels.max() + 1).toarray() * np.float32(INERTIA) * is_old[:, None]
    return evidence.refine(labels, stay, rounds=2)


def _bursts(evidence: Evidence, is_new: np.ndarray) -> list[np.ndarray]:
    """Clumps of new texts whose neighbours are nearly all new too."""
    usual, walk = is_new.mean(), evidence.wide
    novelty = walk @ (walk @ is_new.astype(np.float32))
    rows = np.flatnonzero(is_new & (novelty > (1 + usual) / 2))
    clumps = connected_components(walk[rows][:, rows], directed=False)[1]
    bursts = []
    for clump in np.flatnonzero(np.bincount(clumps) >= MIN_TEXTS):
        members = np.zeros(len(is_new), dtype=bool)
        members[rows[clumps == clump]] = True
        members |= walk @ members.astype(np.float32) > 0.5
        if bdtrc((members & is_new).sum() - 1, members.sum(), usual) < BURST_CHANCE:
            bursts.append(np.flatnonzero(members))
    return bursts


def _exactly(count: int, editor: Editor, fresh: np.ndarray, stories: np.ndarray) -> np.ndarray:
    """Cut along the fresh groups if too few are left; join the cheapest if there are too many."""
    labels = edited = renumber(editor.labels)
    if labels.max() + 1 < count:
        labels = renumber(labels * (fresh.max() + 1) + fresh)
    # Tonight's stories are small, and would be the first to go.
    stories = (np.bincount(edited, stories) > np.bincount(edited) / 2)[edited]
    room = count - len(np.unique(edited[stories]))
    if room < 2 or stories.all():
        return merge(editor.points, labels, count, EVEN_SIZES)
    result = count + edited
    result[~stories] = merge(editor.points[~stories], renumber(labels[~stories]), room, EVEN_SIZES)
    return renumber(result)
