"""What one run hands on to the next, so that a story keeps its id. Terms are hashes: no text."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from math import hypot
from typing import Any, Self

import msgspec

MIN_RESEMBLANCE = 0.35
MAX_PAUSE = timedelta(2)
"""A story that returns after a longer silence is another story."""
MAX_AGE = timedelta(14)
"""What lasts longer has become part of the feed, and so of its own baseline."""


@dataclass(frozen=True)
class Sighting:
    """A story on one day: enough to know its posts, and to know it again tomorrow."""

    signature: dict[int, float]
    """How much each term marks the story. For copies, the words of their template."""
    voices: int
    """Of its strongest term, or of its copies."""
    weights: dict[int, float] = field(default_factory=dict)
    """The chance that a post with this term belongs to the story. Empty for copies."""
    usual: dict[int, float] = field(default_factory=dict)
    """The share of all voices that each bursting term had before the story."""
    kindred: list[int] = field(default_factory=list)
    """The wordings of posts that belong by their meaning, and not by their terms."""

    @property
    def is_campaign(self) -> bool:
        return not self.weights

    def resemblance(self, other: "Sighting") -> float:
        if self.is_campaign != other.is_campaign:
            return 0
        shared = sum(mark * other.signature.get(term, 0) for term, mark in self.signature.items())
        return shared / (hypot(*self.signature.values()) * hypot(*other.signature.values()))


@dataclass(frozen=True)
class Story:
    first_day: date
    sightings: dict[date, Sighting]
    began: datetime | None = None

    @property
    def last_day(self) -> date:
        return max(self.sightings)


@dataclass(frozen=True)
class StoryMemory:
    stories: dict[int, Story] = field(default_factory=dict)
    next_id: int = 0
    settled: list[date] = field(default_factory=list)
    """The whole days of the window that were searched against a baseline."""

    def to_json(self) -> dict[str, Any]:
        return msgspec.to_builtins(self, str_keys=True)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return msgspec.convert(stored, cls, str_keys=True)

    def on(self, day: date) -> dict[int, Sighting]:
        return {key: it.sightings[day] for key, it in self.stories.items() if day in it.sightings}

    def usual_shares(self, day: date) -> dict[int, float]:
        """Of the terms of the stories that are running: the baseline that they started from."""
        shares: dict[int, float] = {}
        for key, sighting in self._recent(day):
            if day - self.stories[key].first_day < MAX_AGE:
                for term, share in sighting.usual.items():
                    shares[term] = min(share, shares.get(term, 1))
        return shares

    def seeing(self, day: date, found: Sequence[Sighting]) -> Self:
        """With `found` as that day's stories, each under the id of the one that it continues."""
        pairs = sorted(
            (-resemblance, key, place)
            for key, known in self._recent(day)
            for place, sighting in enumerate(found)
            if (resemblance := sighting.resemblance(known)) >= MIN_RESEMBLANCE
        )
        ids: dict[int, int] = {}
        for _, key, place in pairs:
            if place not in ids and key not in ids.values():
                ids[place] = key
        stories, next_id = dict(self.stories), self.next_id
        for place, sighting in enumerate(found):
            if place not in ids:
                ids[place], stories[next_id], next_id = next_id, Story(day, {}), next_id + 1
            story = stories[ids[place]]
            stories[ids[place]] = Story(
                min(story.first_day, day), story.sightings | {day: sighting}, story.began
            )
        return replace(self, stories=stories, next_id=next_id)

    def since(self, day: date) -> Self:
        """Without what a window that starts on `day` has no use for."""
        stories = {
            key: replace(story, sightings=kept)
            for key, story in self.stories.items()
            if (kept := {on: it for on, it in story.sightings.items() if on > day - MAX_PAUSE * 2})
        }
        return replace(self, stories=stories, settled=[on for on in self.settled if on >= day])

    def _recent(self, day: date) -> list[tuple[int, Sighting]]:
        return [
            (key, sighting)
            for key, story in self.stories.items()
            for seen, sighting in story.sightings.items()
            if abs(day - seen) <= MAX_PAUSE
        ]
