"""Which nights are due. Only a good result closes a night, so any other can be run again."""

import hashlib
import json
from dataclasses import asdict, replace

from undersong.settings.model import ModelSettings
from undersong.store.sources import Sources
from undersong.store.stages import content_digest
from undersong.store.state import Night, State
from undersong.store.summary import Feed
from undersong.trends.table import DAYS_KEPT
from undersong.trends.window import Window

ROLLED_BACK = (
    "Its model was rolled back, and the same posts and settings would give that model again. "
    "Change either, or retrain with --force."
)


def is_closed(state: State, day: str, force: bool) -> bool:
    """The last good night stays open, in case posts came late."""
    return state.is_good(day) and day < state.last_good_night and not force


def identity(settings: ModelSettings, sources: Sources, posts: str, window: Window) -> str:
    """`posts` is their digest."""
    files = map(content_digest, [*sources.contracts.values(), *sources.vectors])
    inputs = [posts, asdict(window), asdict(settings), *files]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:16]


def known_outcome(
    state: State, day: str, identity: str, model: str | None, is_asked_for: bool, force: bool
) -> Night | None:
    """None unless running the night would change nothing. `model` is the champion's stage."""
    if identity in state.undone and not force:
        return Night("refused", ROLLED_BACK)
    night = state.nights.get(day)
    if not night or night.identity != identity or (force and not state.is_good(day)):
        return None
    if day < state.last_good_night:  # a backfill passes over it
        return None if is_asked_for or force else night
    is_displaced = is_asked_for and state.stands_in_for and day != max(state.nights)
    return night if night.model == model and not is_displaced else None


def is_same_part_of_day(published: Feed, feed: Feed) -> bool:
    first, second = ((it.days, it.until, it.data.digest) for it in (published, feed))
    return first == second


def with_night(state: State, day: str, night: Night) -> State:
    """Later nights are open again: they did not follow from this one."""
    earlier = sorted((date, past) for date, past in state.nights.items() if date < day)
    undone = [identity for identity in state.undone if identity != night.identity]
    return replace(state, nights=dict([*earlier, (day, night)][-DAYS_KEPT:]), undone=undone)


def rolled_back(current: State, restored: State) -> State:
    """The undone nights are remembered, so that a retry does not publish their models again."""
    kept = {night.identity for night in restored.nights.values()}
    good = (night for day, night in current.nights.items() if current.is_good(day))
    undone = [*current.undone, *(night.identity for night in good)]
    undone = [identity for identity in undone if identity not in kept]
    return replace(restored, undone=undone, next_story=current.next_story)
