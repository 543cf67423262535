"""Which stories and words made a topic rise."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from undersong.text.clean import clean
from undersong.text.lexicon import Lexicon
from undersong.trends.signals import MIN_VOICES
from undersong.trends.table import BASELINE_DAYS
from undersong.trends.window import Window, local_days

CAUSE_COLUMNS = ["topic", "story", "is_copy", "time", "text"]
MAX_CAUSES = 3
MIN_SHARE_OF_RISE = 0.15


@dataclass
class Uses:
    """Some of a topic's posts: how many there are, and how many have each story and word."""

    posts: int = 0
    stories: Counter[int] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)

    def add(self, posts: pa.Table, lexicon: Lexicon) -> None:
        self.posts += len(posts)
        self.stories.update(posts["story"].drop_null().to_pylist())
        for words in lexicon.content(lexicon.tokenize(clean(posts["text"]))).to_lists():
            lemmas = lexicon.lemmas(words)
            self.words.update({word for word, it in zip(words, lemmas, strict=True) if it})


@dataclass(frozen=True)
class Causes:
    stories: list[int]
    words: list[str]


def find_causes(
    parts: Iterable[pa.Table], topics: Collection[int], window: Window, lexicon: Lexicon
) -> dict[int, Causes]:
    """What most of each topic's extra posts of the last day have. Copies cause nothing."""
    today, earlier = ({topic: Uses() for topic in topics} for _ in range(2))
    last = pd.Timestamp(window.last)
    first = pd.Timestamp(date.fromisoformat(window.last) - timedelta(BASELINE_DAYS))
    totals = [0, 0]
    for rows in parts if topics else ():
        rows = rows.filter(pc.invert(rows["is_copy"]))
        days = local_days(rows["time"].to_pandas(), window.zone)
        sides = (today, days == last), (earlier, days.between(first, last, "left"))
        for side, (uses, is_inside) in enumerate(sides):
            inside = rows.filter(pa.array(is_inside))
            totals[side] += len(inside)
            for topic in topics:
                if len(own := inside.filter(pc.equal(inside["topic"], topic))):
                    uses[topic].add(own, lexicon)
    odds = totals[0] / max(totals[1], 1)
    return {topic: _causes(today[topic], earlier[topic], odds) for topic in topics}


def _causes(today: Uses, earlier: Uses, odds: float) -> Causes:
    enough = max(MIN_SHARE_OF_RISE * (today.posts - odds * earlier.posts), MIN_VOICES)
    extra = {word: uses - odds * earlier.words[word] for word, uses in today.words.items()}
    stories = sorted((-posts, story) for story, posts in today.stories.items() if posts >= enough)
    words = sorted((-uses, word) for word, uses in extra.items() if uses >= MIN_VOICES)
    return Causes([it for _, it in stories[:MAX_CAUSES]], [it for _, it in words[:MAX_CAUSES]])
