"""Which topics are related, and where their posts lie on a map.

Only words and assignments are used. Every model has those, and none has to be run again.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import leaves_list

from undersong.models.grouping.vectors import group_sums, one_hot, unit, unit_sparse
from undersong.report.layout import lay_out, on_grid
from undersong.report.sampling import thin_out
from undersong.text.clean import clean
from undersong.topics.labeller import Labeller
from undersong.topics.themes import ward_tree, word_profiles

MAP_POSTS = 3000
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

    def map(self, themes: np.ndarray) -> dict[str, Any]:
        """Two posts are alike by their words, and by the topics that their words belong to."""
        leaning = (self.words @ self.profiles.T).toarray()
        leaning = unit(leaning + OWN_TOPIC * one_hot(self.labels, len(self.likeness)).toarray())
        likeness = leaning @ leaning.T + OWN_WORDS * (self.words @ self.words.T).toarray()
        places = lay_out(likeness, self._topic_places(themes)[self.labels], neighbours=8)
        return on_grid(places) | {"topic": self.labels.tolist(), "text": self.texts}

    def _topic_places(self, themes: np.ndarray) -> np.ndarray:
        order = leaves_list(ward_tree(self.likeness)) if len(themes) > 1 else np.zeros(1)
        ring = np.exp(2j * np.pi * np.argsort(order) / len(order))
        places = lay_out(self.likeness + (themes[:, None] == themes), 4 * ring, 4)
        return 8 * (places - places.mean()) / max(places.std(), 1)


def _tf_idf(labeller: Labeller, cleaned: list[str]) -> sparse.csr_array:
    present = labeller.corpus(cleaned).lemmas.counts().sign()
    rarity = np.log((len(cleaned) + 1) / (present.sum(axis=0) + 0.5))
    return unit_sparse(present @ sparse.diags_array(rarity.astype(np.float32)))


def _top_words(labeller: Labeller, topics: list[int]) -> sparse.csr_array:
    rows = word_profiles(labeller.topics.word_weights, PROFILE_WORDS)
    shown = pd.Index(topics).get_indexer(labeller.topics.ids)  # merged rows share an id
    return unit_sparse(group_sums(rows[shown >= 0], shown[shown >= 0], len(topics)))
