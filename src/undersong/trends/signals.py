"""Test whether a topic's share of the day's voices differs from its share of the days before.

A voice is one author on one topic on one day, so a flood from one account counts once.
"""

import numpy as np
from scipy.special import chdtrc, rel_entr

FALSE_ALARMS = 0.01
"""The chance that a day with no real change raises any signal (Bonferroni, over topics)."""
MIN_RATIO = 1.5
"""In a large feed any change is significant. Lower would report moves that nobody cares for."""
MIN_RATIO_ON_FEED_CHANGE = 3
NEW_RATIO = 10
MIN_VOICES = 5
"""Below this, the chi-square approximation fails."""
MIN_TOPICS_FOR_DISPERSION = 8
MEDIAN_OF_CHI_SQUARE = 0.455
VOLUME_RATIO = 1.5
MIX_DISTANCE = 0.25
"""For both, lower would call an ordinary day a feed change, and so hide its smaller signals."""


def find_signals(
    today: np.ndarray, earlier: np.ndarray, born: np.ndarray, feed_changed: bool
) -> list[str | None]:
    """`today` and `earlier` count each topic's voices; `born` marks topics that are new tonight."""
    if not today.any() or not earlier.any():
        return [None] * len(today)
    odds = _usual_odds(today, earlier)
    deviance = _deviance(today, earlier, odds)
    if len(tested := deviance[today + earlier >= MIN_VOICES]) >= MIN_TOPICS_FOR_DISPERSION:
        # Real days differ by more than chance. The median topic shows by how much.
        deviance = deviance / max(np.median(tested) / MEDIAN_OF_CHI_SQUARE, 1)
    significant = (chdtrc(1, deviance) < FALSE_ALARMS / len(today)) & (
        today + earlier >= MIN_VOICES
    )
    expected = odds * earlier
    ratio = MIN_RATIO_ON_FEED_CHANGE if feed_changed else MIN_RATIO
    rising = today > ratio * expected
    kinds = [rising & (born | (today > NEW_RATIO * expected)), rising, ratio * today < expected]
    return [
        kind or None
        for kind in np.select(
            [significant & kind for kind in kinds], ["new", "rising", "fading"], ""
        ).tolist()
    ]


def feed_change(
    today: np.ndarray, earlier: np.ndarray, posts: int, earlier_posts: np.ndarray
) -> str | None:
    """A sentence, if the feed itself has jumped: in volume, or in the mix of many topics."""
    if not len(earlier_posts):
        return None
    low, high = earlier_posts.min(), earlier_posts.max()
    nearest = np.clip(posts, low, high)
    is_far = not low / VOLUME_RATIO <= posts <= high * VOLUME_RATIO
    if is_far and chdtrc(1, _deviance(np.array(posts), nearest, 1)) < FALSE_ALARMS / 10:
        return f"The feed's volume changed: {posts:,} posts, after {low:,} to {high:,} a day."
    if not today.any() or not earlier.any():
        return None
    # The two largest movers are left out: those may be stories, which get their own signals.
    moved = np.abs(today / today.sum() - earlier / earlier.sum())
    rest = np.argsort(moved)[:-2]
    today, earlier = today[rest], earlier[rest]
    if today.any() and earlier.any():
        distance = np.abs(today / today.sum() - earlier / earlier.sum()).sum() / 2
        deviance = _deviance(today, earlier, today.sum() / earlier.sum()).sum()
        is_far = distance > np.hypot(MIX_DISTANCE, _distance_by_chance(today, earlier))
        if is_far and chdtrc(len(rest), deviance) < FALSE_ALARMS / 10:
            return f"The feed's mix changed: {distance:.0%} of its voices moved between topics."
    return None


def _distance_by_chance(today: np.ndarray, earlier: np.ndarray) -> float:
    """Two samples of one mix differ, and over hundreds of small topics they differ a lot."""
    shares = (today + earlier) / (today + earlier).sum()
    variances = shares * (1 - shares) * (1 / today.sum() + 1 / earlier.sum())
    return float(np.sqrt(variances / (2 * np.pi)).sum())


def _usual_odds(today: np.ndarray, earlier: np.ndarray) -> float:
    """Today's voices per earlier voice in typical topics, so one big story makes no other fade."""
    sizes = np.sqrt(earlier * (today > 0))
    if not sizes.any():
        return float(today.sum() / earlier.sum())
    ratios = today / np.maximum(earlier, 1)
    typical = np.quantile(ratios, 0.5, weights=sizes, method="inverted_cdf")
    steady = (sizes > 0) & (ratios <= 2 * typical) & (ratios >= typical / 2)
    return float(today[steady].sum() / earlier[steady].sum())


def _deviance(today: np.ndarray, earlier: np.ndarray, odds: float) -> np.ndarray:
    """The likelihood-ratio statistic for a split of voices between today and earlier."""
    expected_earlier = (today + earlier) / (1 + odds)
    return 2 * np.maximum(
        rel_entr(today, odds * expected_earlier) + rel_entr(earlier, expected_earlier), 0
    )
