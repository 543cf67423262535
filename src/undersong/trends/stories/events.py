"""Group the posts that hold a day's bursting terms into events.

Names go first, and then other terms, strongest first. Each takes the posts that no term has taken.
If those are about one thing, they join the event that they are tied to, or start one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from undersong.trends.stories.bursts import MIN_RATIO, MIN_VOICES
from undersong.trends.stories.drawing import Draw
from undersong.trends.stories.meaning import Meaning, coherence

MAX_SEEDS = 120
"""So many terms have their posts embedded. It bounds the time that a day takes."""
POSTS_EMBEDDED = 16
MIN_COHERENCE = 0.12
"""Posts that only share a word such as "tomorrow" are less alike than this."""
MIN_FREE_SHARE = 0.4
"""A term with fewer of its posts left is a part of other events, such as "flood" of two floods."""
MIN_KINSHIP = 1.0
MIN_KINSHIP_OF_NAMES = 1.1
TRACE = None


@dataclass
class Event:
    seed: int
    """The bursting term that started it."""
    posts: np.ndarray
    vectors: np.ndarray
    """Of some posts of its seed."""

    @property
    def direction(self) -> np.ndarray:
        """The centre, scaled so that a product of two is a cosine that few posts do not lower."""
        return self.vectors.mean(axis=0) / np.sqrt(max(coherence(self.vectors), MIN_COHERENCE))


def find_events(
    draw: Draw, cleaned: Sequence[str], is_name: np.ndarray, meaning: Meaning
) -> list[Event]:
    """`cleaned` has the text of each drawn post, and `is_name` marks the bursts that are names."""
    events: list[Event] = []
    owner, tried = np.full(len(draw), -1), 0
    for seed in np.argsort(~is_name, kind="stable").tolist():
        posts = draw.holding(seed)
        free = posts[owner[posts] < 0]
        voices = draw.one_each(free)
        if len(voices) < MIN_VOICES or tried == MAX_SEEDS:
            continue
        sizes = np.bincount(owner[posts] + 1, draw.stands_for[posts], len(events) + 1)
        free_share, ties = sizes[0] / sizes.sum(), sizes[1:] / sizes.sum()
        burst = draw.bursts.iloc[seed]
        voices_left = burst["voices"] * len(voices) / len(draw.one_each(posts))
        stands_alone = free_share >= MIN_FREE_SHARE and voices_left > MIN_RATIO * burst["expected"]
        if not stands_alone:
            continue
        tried += 1
        group = Event(seed, free, meaning([cleaned[post] for post in voices[:POSTS_EMBEDDED]]))
        if coherence(group.vectors) < MIN_COHERENCE:
            if TRACE: TRACE(group, free_share, None, None, None)
            continue
        kinship = [
            _kinship(group, event, tie, is_name) for event, tie in zip(events, ties, strict=True)
        ]
        if TRACE: TRACE(group, free_share, events, ties, kinship)
        if max(kinship, default=0) >= 1:
            owner[free] = home = int(np.argmax(kinship))
            events[home].posts = np.union1d(events[home].posts, free)
        else:
            owner[free] = len(events)
            events.append(group)
    return events


def _kinship(group: Event, event: Event, tie: float, is_name: np.ndarray) -> float:
    """One or more for the same event. `tie` is the share of the seed's posts that `event` holds."""
    needed = MIN_KINSHIP_OF_NAMES if is_name[group.seed] and is_name[event.seed] else MIN_KINSHIP
    return (min(float(group.direction @ event.direction), 1) + np.sqrt(tie)) / needed
