"""Draw a bounded sample of a day's posts that has enough of each bursting term."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from undersong.trends.stories.index import Index, term_sets

POSTS_PER_TERM = 150
HEARD = """
SELECT row, key, account, wording, terms FROM posts
WHERE day = $day AND row IN (SELECT row FROM heard WHERE day = $day)
"""
_KEYS = 2.0**53


@dataclass(frozen=True)
class Draw:
    """Posts in the order of their keys, so that the first of any group are a fair sample of it."""

    posts: pa.Table
    stands_for: np.ndarray
    """How many of the day's posts each one stands for."""
    bursts: pd.DataFrame

    @classmethod
    def of(cls, index: Index, day: date, bursts: pd.DataFrame) -> Self:
        rates = np.minimum(POSTS_PER_TERM / bursts["posts"].to_numpy(), 1)
        kept = []
        for batch in index.batches(HEARD, day=day):
            rate = (term_sets(batch).among(bursts.index) * rates).max(axis=1).toarray()
            is_drawn = np.asarray(batch["key"]) < rate * _KEYS
            kept.append(batch.filter(is_drawn).append_column("rate", [rate[is_drawn]]))
        posts = pa.concat_tables(kept).sort_by("key")
        return cls(posts, 1 / np.asarray(posts["rate"]), bursts)

    def __len__(self) -> int:
        return len(self.posts)

    @cached_property
    def held(self) -> sparse.csc_array:
        """Posts x bursting terms."""
        return term_sets(self.posts).among(self.bursts.index).tocsc()

    @cached_property
    def accounts(self) -> np.ndarray:
        return np.asarray(self.posts["account"])

    def holding(self, burst: int) -> np.ndarray:
        return self.held.indices[self.held.indptr[burst] : self.held.indptr[burst + 1]]

    def one_each(self, posts: np.ndarray) -> np.ndarray:
        """The first of each account's `posts`, so that a busy account is one voice."""
        return posts[np.sort(np.unique(self.accounts[posts], return_index=True)[1])]

    def uses(self, posts: np.ndarray) -> np.ndarray:
        """For each bursting term, how many of the day's posts these stand for."""
        weights = np.zeros(len(self))
        weights[posts] = self.stands_for[posts]
        return weights @ self.held
