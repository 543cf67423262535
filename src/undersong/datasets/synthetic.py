"""A seeded synthetic social feed about an invented city, of any size."""

import random
import tomllib
from collections.abc import Iterator
from datetime import date
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

FIRST_DAY = date(2026, 3, 2)
POSTS_PER_CHUNK = 100_000
REPOST_SHARE = 0.15
LINK_ONLY_SHARE = 0.005
SYLLABLES = "al bar cor den el far gol har in kel lor mar nor os pen quil ros sal tor ul".split()


def synthetic_feed(
    posts: int = 6000, days: int = 7, seed: int = 0, stories: bool = True
) -> pd.DataFrame:
    """`id`, `created_at`, `author`, `text`, and the planted topic as `label`, in time order.

    With `stories`, three topics start and end within the period; without, nothing changes.
    """
    phrases = tomllib.loads(files(__package__).joinpath("synthetic.toml").read_text("utf-8"))
    topics = {
        name: topic
        for name, topic in phrases.pop("topics").items()
        if stories or "starts" not in topic
    }
    writer = _Writer(phrases, topics, random.Random(seed))
    generator = np.random.default_rng(seed)
    seconds = np.sort(generator.integers(0, days * 86_400, posts))
    authors = (generator.random(posts) ** 2 * max(posts // 2, 1)).astype(int)
    parts = np.array_split(seconds // 86_400 + 0.5, posts // POSTS_PER_CHUNK + 1)
    chunks = [
        pd.DataFrame(writer.write(part / days), columns=["text", "label"], dtype="str")
        for part in parts
    ]
    columns = {
        "id": pd.Series(np.arange(posts) + 10**18 + seed % 10**6 * 10**10).astype("str"),
        "created_at": pd.Timestamp(FIRST_DAY, tz="UTC") + pd.to_timedelta(seconds, unit="s"),
        "author": "user" + pd.Series(authors).astype("str"),
    }
    return pd.DataFrame(columns).join(pd.concat(chunks, ignore_index=True))


class _Writer:
    def __init__(
        self, phrases: dict[str, str], topics: dict[str, Any], chance: random.Random
    ) -> None:
        self.topics = topics
        self.chance = chance
        self.phrases = {
            name: {
                part: text.split("|")
                for part, text in (phrases | topic).items()
                if isinstance(text, str)
            }
            for name, topic in topics.items()
        }
        self.latest: dict[str, str] = {}

    def write(self, moments: np.ndarray) -> Iterator[tuple[str, str | None]]:
        """A post for each moment: the middle of its day, as a share of the period."""
        for moment, count in zip(*np.unique(moments, return_counts=True), strict=True):
            live = {
                name: topic["weight"]
                for name, topic in self.topics.items()
                if topic.get("starts", 0) <= moment <= topic.get("ends", 1)
            }
            for name in self.chance.choices(list(live), list(live.values()), k=int(count)):
                kind = self.chance.random()
                if kind < LINK_ONLY_SHARE:
                    yield self._link(), None
                elif kind < REPOST_SHARE and name in self.latest:
                    yield f"RT {self._mention()}: {self.latest[name]}", name
                else:
                    self.latest[name] = self._sentence(name)
                    yield self.latest[name], name

    def _sentence(self, topic: str) -> str:
        def part(name: str, odds: float = 1) -> str:
            return (
                self.chance.choice(self.phrases[topic][name]) if self.chance.random() < odds else ""
            )

        place = part("places", 0.5).format(name=self._place_name())
        clause = " ".join(
            filter(
                None,
                [part("openers", 0.4), part("subjects"), part("events"), place, part("times", 0.5)],
            )
        )
        pieces = [
            self._mention() if self.chance.random() < 0.2 else "",
            clause[0].upper() + clause[1:] + self.chance.choice("..!"),
            part("remarks", 0.7),
            part("closers", 0.3),
            part("tags", 0.25),
            self._link() if self.chance.random() < 0.15 else "",
        ]
        return " ".join(filter(None, pieces))

    def _place_name(self) -> str:
        """A few names are common and most are rare, so the vocabulary grows with the feed."""
        number, name = int(len(SYLLABLES) ** self.chance.uniform(1, 4.5)), ""
        while number:
            number, digit = divmod(number, len(SYLLABLES))
            name += SYLLABLES[digit]
        return name.capitalize()

    def _mention(self) -> str:
        return f"@user{self.chance.randrange(5000)}"

    def _link(self) -> str:
        return f"https://example.com/{self.chance.getrandbits(32):08x}"
