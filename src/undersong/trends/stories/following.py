"""Follow the stories of a window from day to day. The place to start reading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, time

import numpy as np
import pandas as pd
import pyarrow as pa

from undersong.core.model import Encoder
from undersong.tables.database import database
from undersong.tables.parts import Part
from undersong.text.lexicon import Lexicon
from undersong.trends.stories.bursts import WHOLE_DAY, Tallies
from undersong.trends.stories.campaigns import sight_campaigns
from undersong.trends.stories.copies import Copied, find_copies
from undersong.trends.stories.describing import describe, take_offs
from undersong.trends.stories.index import Index
from undersong.trends.stories.membership import add_members
from undersong.trends.stories.memory import StoryMemory
from undersong.trends.stories.sighting import sight_events
from undersong.trends.window import Window


@dataclass(frozen=True)
class Stories:
    table: pd.DataFrame
    """A row for each story: those of the last day first, and of those the best. `topic` is null."""
    memory: StoryMemory
    """For the next run."""
    story_of: np.ndarray
    """Each post's story, or -1, in the order of the parts' rows."""
    is_copy: np.ndarray
    """Whether each post is a near copy, even of a text too small to be a story."""
    starts: np.ndarray

    def columns(self, place: int) -> pa.Table:
        """`story`, which is null for none, and `is_copy`, for the part at this place."""
        rows = slice(self.starts[place], self.starts[place + 1])
        story = pa.array(self.story_of[rows], pa.int64(), mask=self.story_of[rows] < 0)
        return pa.table({"story": story, "is_copy": self.is_copy[rows]})


def follow_stories(
    parts: Sequence[Part],
    window: Window,
    lexicon: Lexicon,
    encode: Encoder,
    memory: StoryMemory | None = None,
    until: time | None = None,
) -> Stories:
    """Search the last day of `window`, and each earlier one that `memory` has not settled.

    The parts have `text`, `cleaned`, `time` and `author`, and may have `deleted_with` or
    `is_repost`. If the last day is not over, `until` is the local time up to which its posts have
    arrived. `lexicon` must read words as last night's did, or running stories may get new ids.
    """
    last, memory = date.fromisoformat(window.last), memory or StoryMemory()
    with database() as db:
        index = Index.of(db, parts, lexicon, window)
        copied = {day: find_copies(index, day) for day in index.days()}
        if copied:  # a window without posts may be a mistyped date, and must forget nothing
            memory = memory.since(date.fromisoformat(window.first))
        tallies = Tallies(index)
        for day in copied:
            if day == last or day not in memory.settled:
                cut = until if day == last else None
                memory = _search(tallies, day, cut, copied[day], encode, memory)
            add_members(index, day, memory.on(day))

        began = take_offs(index)
        stories = {
            key: replace(story, began=story.began or began.get(key))
            for key, story in memory.stories.items()
        }
        table = describe(index, stories, last, is_over=until is None)
        memory = replace(memory, stories=stories)
        return Stories(table, memory, *_by_post(index), index.starts)


def _by_post(index: Index) -> tuple[np.ndarray, np.ndarray]:
    story_of = np.full(index.starts[-1], -1, np.int32)
    is_copy = np.zeros(index.starts[-1], bool)
    for batch in index.batches("SELECT row, story FROM members"):
        story_of[batch["row"]] = batch["story"]
    for batch in index.batches("SELECT row FROM copies WHERE NOT is_repost"):
        is_copy[batch["row"]] = True
    return story_of, is_copy


def _search(
    tallies: Tallies,
    day: date,
    until: time | None,
    copied: list[Copied],
    encode: Encoder,
    memory: StoryMemory,
) -> StoryMemory:
    seconds = until.hour * 3600 + until.minute * 60 + until.second + 1 if until else WHOLE_DAY
    surge = tallies.surge(day, seconds, memory.usual_shares(day))
    events = sight_events(tallies.index, day, surge, encode) if surge else []
    memory = memory.seeing(day, events + sight_campaigns(tallies.index, day, copied, events))
    return memory if until else replace(memory, settled=sorted({*memory.settled, day}))
