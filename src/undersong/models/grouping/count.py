"""Choose how many topics to look for."""

import numpy as np

from undersong.core.settings import ModelSettings


def topic_count(features: np.ndarray, settings: ModelSettings) -> int:
    """The number that was asked for, or one that suits these shuffled texts x dimensions."""
    if isinstance(settings.n_topics, int):
        return settings.n_topics
    return int(np.clip(settings.granularity * len(features) ** 0.33, 2, 100))
