"""How well a text belongs to its topic.

A text's *fit* is the cosine that the teacher would find between it and the topic's centre, as a
share of what is usual in that topic. It comes from the table of meanings, which never saw the
topics, so it flatters no text for having been trained on.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from undersong.models.grouping.vectors import group_means, unit

LEAST_FIT = 0.55
MAX_OFF_TOPIC = 0.04
"""Of the texts that are trained on. In a feed of vague posts, this lowers the least fit."""


@dataclass(frozen=True)
class Membership:
    meanings: np.ndarray
    """Features x dimensions."""
    centres: np.ndarray
    """Topics x dimensions, scaled so that a topic's texts have a mean fit of one."""
    least_fit: float = LEAST_FIT
    slope: float = 1.0
    offset: float = 0.0

    @classmethod
    def learn(
        cls, meanings: np.ndarray, features: sparse.csr_array, rows: np.ndarray, n_topics: int
    ) -> Self:
        means = group_means(features @ meanings, rows, n_topics)
        lengths = np.linalg.norm(means, axis=1, keepdims=True).clip(1e-6)
        lenient = cls(meanings, unit(means) / lengths)
        lowest = np.quantile(lenient.fit(features, rows), MAX_OFF_TOPIC)
        return replace(lenient, least_fit=min(float(lowest), LEAST_FIT))

    def calibrated(self, fit: np.ndarray, is_right: np.ndarray) -> Self:
        """On held-out texts. A few made-up ones keep the scale rising where all are right."""
        from sklearn.linear_model import LogisticRegression

        weight = 2 + len(fit) // 100
        fit, is_right = np.append(fit, [0, 1] * weight), np.append(is_right, [0, 1] * weight)
        curve = LogisticRegression(C=10).fit(fit[:, None], is_right)
        slope, offset = max(float(curve.coef_[0, 0]), 1), float(curve.intercept_[0])
        return replace(self, slope=slope, offset=offset)

    def fit(self, features: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("ij,ij->i", features @ self.meanings, self.centres[rows]))

    def judge(self, features: sparse.csr_array, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`rows`, with -1 for a text that is off topic, and the chance that each is right."""
        fit = self.fit(features, rows)
        return np.where(fit < self.least_fit, -1, rows), expit(self.slope * fit + self.offset)
