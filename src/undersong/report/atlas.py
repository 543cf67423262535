"""Which topics are related, and where their posts lie on a map.

Only words and assignments are used. Every model has those, and none has to be run again.
"""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, leaves_list, linkage
from scipy.spatial.distance import squareform

from undersong.core.topics import top_word_ids
from undersong.models.grouping.vectors import group_sums, one_hot, renumber, unit, unit_sparse
from undersong.report.layout import lay_out, on_grid
from undersong.report.sampling import thin_out
from undersong.text.clean import clean
from undersong.topics.labeller import Labeller

MAP_POSTS = 3000
MAX_GROUPS = 10
GROUP_DISTANCE = 1.32
"""Groups that are further apart join only for lack of colours. Two topics: a cosine of 0.13."""
PROFILE_WORDS = 30
MIN_RELATED = 0.05
OWN_TOPIC = 0.15
"""Added to a post's cosine with the words of the topic that the model gave it."""
OWN_WORDS = 1.5
"""The weight of two posts' shared words, beside that of the topics that they lean to."""


class Atlas:
    """Topics are known by their position in `topics`, which has at least one id."""

    def __init__(self, labeller: Labeller, topics: list[int], posts: pd.DataFrame) -> None:
        posts = thin_out(posts[posts["topic"].isin(topics)], 2 * MAP_POSTS)
        posts = posts.assign(cleaned=clean(posts["text"]).to_pylist())
        posts = posts.drop_duplicates("cleaned")[:MAP_POSTS]
        self.texts = posts["text"].tolist()
        self.labels = pd.Index(topics).get_indexer(posts["topic"])
        self.words = _tf_idf(labeller, posts["cleaned"].tolist())
        written = unit_sparse(group_sums(self.words, self.labels, len(topics)))
        self.profiles = unit_sparse(written + _top_words(labeller, topics))
        self.likeness = (self.profiles @ self.profiles.T).toarray()

    def related(self, count: int) -> list[list[int]]:
        others = self.likeness - np.eye(len(self.likeness))
        nearest = np.argsort(-others, axis=1, kind="stable")[:, :count]
        return [row[others[own, row] >= MIN_RELATED].tolist() for own, row in enumerate(nearest)]

    @cached_property
    def groups(self) -> np.ndarray:
        """Each topic's group of related topics."""
        if self._tree is None:
            return np.zeros(1, dtype=int)
        count = min(fcluster(self._tree, GROUP_DISTANCE, "distance").max(), MAX_GROUPS)
        return renumber(fcluster(self._tree, count, "maxclust"))

    def map(self) -> dict[str, Any]:
        """Two posts are alike by their words, and by the topics that their words belong to."""
        leaning = (self.words @ self.profiles.T).toarray()
        leaning = unit(leaning + OWN_TOPIC * one_hot(self.labels, len(self.likeness)).toarray())
        likeness = leaning @ leaning.T + OWN_WORDS * (self.words @ self.words.T).toarray()
        places = lay_out(likeness, self._topic_places()[self.labels], neighbours=8)
        return on_grid(places) | {"topic": self.labels.tolist(), "text": self.texts}

    @cached_property
    def _tree(self) -> np.ndarray | None:
        distances = np.sqrt(np.maximum(2 - 2 * squareform(self.likeness, checks=False), 0))
        return linkage(distances, "ward") if len(distances) else None

    def _topic_places(self) -> np.ndarray:
        order = np.zeros(1) if self._tree is None else leaves_list(self._tree)
        ring = np.exp(2j * np.pi * np.argsort(order) / len(order))
        places = lay_out(self.likeness + (self.groups[:, None] == self.groups), 4 * ring, 4)
        return 8 * (places - places.mean()) / max(places.std(), 1)


def _tf_idf(labeller: Labeller, cleaned: list[str]) -> sparse.csr_array:
    present = labeller.corpus(cleaned).lemmas.counts().sign()
    rarity = np.log((len(cleaned) + 1) / (present.sum(axis=0) + 0.5))
    return unit_sparse(present @ sparse.diags_array(rarity.astype(np.float32)))


def _top_words(labeller: Labeller, topics: list[int]) -> sparse.csr_array:
    """Topics x vocabulary, weighted by rank, which means the same in every kind of model."""
    weights = labeller.topics.word_weights
    shown = pd.Index(topics).get_indexer(labeller.topics.ids)  # merged rows share an id
    count = min(PROFILE_WORDS, weights.shape[1])
    # Sorting every topic's whole vocabulary can take seconds.
    top = np.array([np.argpartition(-row, count - 1)[:count].copy() for row in weights])
    order = top_word_ids(np.take_along_axis(weights, top, axis=1), count)
    top = np.take_along_axis(top, order, axis=1)[shown >= 0]
    rows, ranks = np.indices(top.shape).reshape(2, -1)
    cells = (shown[shown >= 0][rows], top.ravel())
    values = (1 / np.sqrt(ranks + 1)).astype(np.float32)
    return unit_sparse(sparse.csr_array((values, cells), (len(topics), weights.shape[1])))
