"""Group one model's topics into named themes, and add up their posts."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from undersong.core.topics import ThemeId, Topics, top_word_ids
from undersong.models.grouping.vectors import group_sums, unit_sparse
from undersong.topics.keywords import KEYWORDS
from undersong.topics.theme_ledger import ThemeLedger
from undersong.topics.theme_names import leading_words, wording

MAX_THEMES = 24
THEME_DISTANCE = 1.32
"""Groups that are further apart join only for lack of room. Two topics: a cosine of 0.13."""
PROFILE_WORDS = 100


def with_themes(topics: Topics, groups: np.ndarray | None = None) -> Topics:
    """Numbered from the largest. Without a model's own `groups`, those of the topics' words."""
    if groups is None:
        shown, ids = pd.factorize(np.array(topics.ids))  # merged rows are one topic
        rows = word_profiles(topics.word_weights, PROFILE_WORDS)
        groups = _group(unit_sparse(group_sums(rows, shown, len(ids))))[shown]
    return ThemeLedger().admitting(topics, groups.tolist()).naming(topics)


def theme_table(topics: pd.DataFrame, names: Mapping[ThemeId, str]) -> pd.DataFrame:
    """A row for each theme of a table of topics, with the sums of their `posts` and `share`."""
    by_theme = topics.groupby("theme")
    sums = by_theme[topics.columns.intersection(["posts", "share"])].sum()
    keywords = [leading_words(wording(its["keywords"], its["posts"])) for _, its in by_theme]
    table = sums.assign(topics=by_theme.size(), keywords=[each[:KEYWORDS] for each in keywords])
    table.insert(0, "name", table.index.map(names))
    return table.reset_index()


def word_profiles(word_weights: np.ndarray, count: int) -> sparse.csr_array:
    """Unit rows of the top words, weighted by rank, which means the same in every kind of model."""
    top = top_word_ids(word_weights, count)
    rows, ranks = np.indices(top.shape).reshape(2, -1)
    words = top.ravel()
    values = ((word_weights[rows, words] != 0) / np.sqrt(ranks + 1)).astype(np.float32)
    return unit_sparse(sparse.csr_array((values, (rows, words)), word_weights.shape))


def ward_tree(likeness: np.ndarray) -> np.ndarray:
    """From the cosines of two or more things."""
    return linkage(np.sqrt(np.maximum(2 - 2 * squareform(likeness, checks=False), 0)), "ward")


def _group(profiles: sparse.csr_array) -> np.ndarray:
    if profiles.shape[0] < 2:
        return np.zeros(1, dtype=int)
    tree = ward_tree((profiles @ profiles.T).toarray())
    count = min(fcluster(tree, THEME_DISTANCE, "distance").max(), MAX_THEMES)
    return fcluster(tree, count, "maxclust")
