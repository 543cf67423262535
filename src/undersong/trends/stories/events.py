"""Group the posts that hold a day's bursting terms into events.

Novel names go first, then other names, then words. Each takes the posts that no term has taken.
If those are about one thing, they join the event that they are tied to, or start one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from undersong.trends.stories.bursts import MIN_RATIO, MIN_VOICES
from undersong.trends.stories.drawing import Draw
from undersong.trends.stories.meaning import Meaning, coherence

MAX_SEEDS = 120
"""So many terms have their posts embedded. It bounds the time that a day takes."""
POSTS_EMBEDDED = 16
MIN_COHERENCE = 0.12
"""Posts that only share a word such as "tomorrow" are less alike than this."""
CLEAR_COHERENCE = 0.2
"""An event without a novel name needs a term whose posts are this much alike."""
STRENGTH_OF_FULL_NAME = 1.5
"""So that "White Sox" goes before "Sox", which would take the posts of the Red Sox too."""
MIN_FREE_SHARE = 0.4
"""A term with fewer of its posts left is a part of other events, such as "flood" of two floods."""
NOVEL_RATIO = 8
"""A name that rose less, such as a party's, is in the news every day and names no one event."""
KINSHIP_OF_NAMES, KINSHIP, KINSHIP_OF_A_DETAIL = 1.1, 1.0, 0.75
"""What two groups need to be one event: two novel names need most, and a small remark least."""
DETAIL_RATIO = 0.7


class Kind(IntEnum):
    NOVEL_NAME, NAME, WORD = range(3)


@dataclass(frozen=True)
class Event:
    seeds: list[int]
    """The bursting terms that took its posts. The first leads it."""
    posts: np.ndarray
    size: float
    """How many of the day's posts those stand for."""
    vectors: np.ndarray
    """Of some of its posts."""
    kind: Kind
    """Of its first seed."""
    named: np.ndarray
    """The posts that hold its first seed or a name among its seeds, whoever took them."""
    names: np.ndarray
    """How many of its posts hold each bursting name."""

    @cached_property
    def direction(self) -> np.ndarray:
        """The centre, scaled so that a product of two is a cosine that few posts do not lower."""
        return self.vectors.mean(axis=0) / np.sqrt(max(coherence(self.vectors), MIN_COHERENCE))

    def taking(self, other: "Event") -> "Event":
        return Event(
            self.seeds + other.seeds,
            np.union1d(self.posts, other.posts),
            self.size + other.size,
            np.vstack([self.vectors, other.vectors]),
            self.kind,
            self.named if other.kind == Kind.WORD else np.union1d(self.named, other.named),
            self.names + other.names,
        )


def find_events(
    draw: Draw, cleaned: Sequence[str], names: np.ndarray, meaning: Meaning
) -> list[Event]:
    """`cleaned` has the text of each drawn post, and `names` counts the names in each burst."""
    voices, expected = draw.bursts["voices"].to_numpy(), draw.bursts["expected"].to_numpy()
    is_novel = voices > NOVEL_RATIO * expected
    kinds = np.select([names == 0, is_novel], [Kind.WORD, Kind.NOVEL_NAME], Kind.NAME)
    strength = draw.bursts["strength"] * np.where(names == 2, STRENGTH_OF_FULL_NAME, 1)
    is_clear = np.zeros(len(names), bool)
    events: list[Event] = []
    is_free, tried = np.ones(len(draw), bool), 0
    for seed in np.lexsort([-strength, kinds]).tolist():
        posts = draw.holding(seed)
        free = posts[is_free[posts]]
        speakers = draw.one_each(free)
        share = len(speakers) / max(len(draw.one_each(posts)), 1)
        still_bursts = share * voices[seed] > MIN_RATIO * expected[seed]
        if len(speakers) < MIN_VOICES or share < MIN_FREE_SHARE or not still_bursts:
            continue
        vectors = meaning([cleaned[post] for post in speakers[:POSTS_EMBEDDED]])
        if coherence(vectors) >= MIN_COHERENCE:
            is_free[free] = False
            is_clear[seed] = kinds[seed] == Kind.NOVEL_NAME or coherence(vectors) >= CLEAR_COHERENCE
            size, its_names = draw.stands_for[free].sum(), draw.uses(free) * (names > 0)
            group = Event([seed], free, size, vectors, Kind(kinds[seed]), posts, its_names)
            events = _joined(events, group, draw)
        if (tried := tried + 1) == MAX_SEEDS:
            break
    return sorted((it for it in events if is_clear[it.seeds].any()), key=lambda it: min(it.seeds))


def _joined(events: list[Event], group: Event, draw: Draw) -> list[Event]:
    """An event that has taken a group may then prove to be the same as another."""
    kinship = [_kinship(group, event, draw) for event in events]
    if max(kinship, default=0) < 1:
        return [*events, group]
    kin = events[int(np.argmax(kinship))]
    stronger, weaker = sorted([group, kin], key=lambda it: (it.kind, it.seeds[0]))
    return _joined([event for event in events if event is not kin], stronger.taking(weaker), draw)


def _kinship(first: Event, second: Event, draw: Draw) -> float:
    """One or more for the same event: its groups mean the same, and hold each other's terms."""
    tie = max(_tie(first, second, draw), _tie(second, first, draw))
    likeness = min(float(first.direction @ second.direction), 1)
    small, large = sorted([first, second], key=lambda it: it.size)
    needed = KINSHIP
    if small.kind == large.kind == Kind.NOVEL_NAME:
        needed = KINSHIP_OF_NAMES
    elif small.kind == Kind.WORD and small.size < DETAIL_RATIO * large.size:
        needed = KINSHIP_OF_A_DETAIL
    # A cosine, which is small if few posts of either have a name at all.
    lengths = [max(float(np.linalg.norm(it.names)), it.size) for it in (first, second)]
    shared_names = first.names @ second.names / np.prod(lengths)
    return (likeness + max(np.sqrt(tie), 2 * tie, shared_names)) / needed


def _tie(first: Event, second: Event, draw: Draw) -> float:
    """The share of the posts that name `first` and belong to `second`."""
    is_taken = np.isin(first.named, second.posts)
    return float(np.average(is_taken, weights=draw.stands_for[first.named]))
