"""What one run hands on to the next, so that a story keeps its id. Terms are hashes: no text."""

from collections.abc import Mapping, Sequence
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
    """How much each term marks the story, up to one."""
    weights: dict[int, float] = field(default_factory=dict)
    """The chance that a post with this term belongs to the story."""
    usual: dict[int, float] = field(default_factory=dict)
    """The share of all voices that each bursting term had before the story."""
    kindred: list[int] = field(default_factory=list)
    """The wordings of posts that belong by their meaning, and not by their terms."""
    templates: list[list[int]] = field(default_factory=list)
    """Of a campaign, which has no weights: the words of each text that was copied."""

    def resemblance(self, other: "Sighting") -> float:
        """The cosine of their signatures, or more if a term that marks this belongs to both."""
        if bool(self.templates) != bool(other.templates):
            return 0
        shared = sum(mark * other.signature.get(term, 0) for term, mark in self.signature.items())
        cosine = shared / (hypot(*self.signature.values()) * hypot(*other.signature.values()))
        own = (
            mark * min(self.weights.get(term, 0), other.weights.get(term, 0))
            for term, mark in self.signature.items()
        )
        return max(cosine, *own)

    def joined(self, other: "Sighting") -> "Sighting":
        """Two groups of one day that continue the same story."""
        return Sighting(
            strongest(self.signature, other.signature),
            strongest(self.weights, other.weights),
            self.usual | other.usual,
            self.kindred + other.kindred,
            self.templates + other.templates,
        )


def strongest(*weights: Mapping[int, float]) -> dict[int, float]:
    return dict(sorted(item for some in weights for item in some.items()))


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
    """The whole days of the window that were searched, and will not be again."""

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
        recent, next_id = self._recent(day), self.next_id
        today: dict[int, Sighting] = {}
        for sighting in found:
            resemblance, key = max(
                ((sighting.resemblance(known), key) for key, known in recent), default=(0, 0)
            )
            if resemblance < MIN_RESEMBLANCE:
                key, next_id = next_id, next_id + 1
            today[key] = today[key].joined(sighting) if key in today else sighting
        stories = dict(self.stories)
        for key, sighting in today.items():
            story = stories.get(key, Story(day, {}))
            stories[key] = Story(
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
