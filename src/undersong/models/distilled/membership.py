"""How well a text belongs to its topic.

A text's *fit* is the cosine that the teacher would find between it and the topic's centre, as a
share of what is usual. It comes from the table of meanings, which never saw the topics, so it
flatters no text for having been trained on.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from undersong.core.model import Start
from undersong.models.grouping.vectors import group_means, scale_rows, unit

LEAST_FIT = 0.525
"""Below this a text is off topic, unless its words plainly name the topic."""
PLAIN_LEAD = 0.38
"""Over the next topic's score."""
OWN_SHARE = 0.3
"""How far "usual" means the topic's own texts, not the feed's: a tight topic asks for more."""
FEW_FEATURES = 3
MAX_DOUBTED = 0.06
"""The share of training texts below the least fit. In a feed of vague posts, it lowers the bar."""
SUITING_FIT = 0.8
"""What an old text that was off topic needs. The gap keeps it from flickering."""
STRAY_FIT = 0.5
"""As a share of the least fit. The teacher and its neighbours spoke for a text of the sample."""


@dataclass(frozen=True)
class Membership:
    meanings: np.ndarray
    """Features x dimensions."""
    centres: np.ndarray
    """Topics x dimensions, scaled so that a usual text has a fit of one."""
    least_fit: float = LEAST_FIT
    slope: float = 1.0
    offset: float = 0.0

    @classmethod
    def learn(
        cls, meanings: np.ndarray, features: sparse.csr_array, rows: np.ndarray, n_topics: int
    ) -> Self:
        features, rows = features[rows >= 0], rows[rows >= 0]
        means = group_means(_damped(features) @ meanings, rows, n_topics)
        usual = np.linalg.norm(means, axis=1, keepdims=True).clip(1e-6)
        bars = usual**OWN_SHARE * usual[rows].mean() ** (1 - OWN_SHARE)
        lenient = cls(meanings, unit(means) / bars)
        lowest = np.quantile(lenient.fit(features, rows), MAX_DOUBTED)
        return replace(lenient, least_fit=min(float(lowest), LEAST_FIT))

    def calibrated(self, fit: np.ndarray, is_right: np.ndarray) -> Self:
        """On held-out texts. A few made-up ones keep the scale rising where all are right."""
        from sklearn.linear_model import LogisticRegression

        weight = 2 + len(fit) // 100
        fit = np.append(fit, [STRAY_FIT * self.least_fit, 1] * weight)
        is_right = np.append(is_right, [False, True] * weight)
        curve = LogisticRegression(C=100).fit(fit[:, None], is_right)
        slope, offset = max(float(curve.coef_[0, 0]), 1), float(curve.intercept_[0])
        return replace(self, slope=slope, offset=offset)

    def fit(self, features: sparse.csr_array, rows: np.ndarray) -> np.ndarray:
        return np.asarray(np.vecdot(_damped(features) @ self.meanings, self.centres[rows]))

    def strays(
        self, features: sparse.csr_array, rows: np.ndarray, start: Start | None
    ) -> np.ndarray:
        """Which training texts fit no topic. An old one stays as it was, until one suits it."""
        fit = self.fit(features, rows)
        is_stray = fit < STRAY_FIT * self.least_fit
        if start is None:
            return is_stray
        return np.where(start.is_new, is_stray, (start.rows < 0) & (fit < SUITING_FIT))

    def judge(
        self, features: sparse.csr_array, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """From texts x topics: each text's row or -1, and the chance that its best is right."""
        rows = scores.argmax(axis=1)
        fit = self.fit(features, rows)
        is_off = fit < self.least_fit
        second, best = np.partition(scores[is_off], -2, axis=1)[:, -2:].T
        is_off[is_off] = best - second < PLAIN_LEAD
        return np.where(is_off, -1, rows), expit(self.slope * fit + self.offset)


def _damped(features: sparse.csr_array) -> sparse.csr_array:
    """Rows have one length, so a text of one known word would seem to be all about that word."""
    known = np.diff(features.indptr)
    return scale_rows(features, known / (known + FEW_FEATURES))
