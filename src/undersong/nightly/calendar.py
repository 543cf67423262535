"""Which nights are due. Only a good result closes a night, so any other can be run again."""

import hashlib
import json
from dataclasses import asdict, replace
from itertools import dropwhile

from undersong.settings.model import ModelSettings
from undersong.store.state import Night, State
from undersong.trends.table import DAYS_KEPT
from undersong.trends.window import Window

ROLLED_BACK = (
    "Its model was rolled back, and the same posts and settings would give that model again. "
    "Change either, or retrain with --force."
)


def still_due(planned: list[Window], state: State, force: bool) -> list[Window]:
    """The last good night is due again, in case posts came late."""
    if planned[-1].last >= state.last_good_night:
        return [window for window in planned if window.last >= state.last_good_night]
    return planned if force else list(dropwhile(lambda w: state.is_good(w.last), planned))


def identity(settings: ModelSettings, digest: str, window: Window) -> str:
    inputs = [digest, asdict(window), asdict(settings)]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:16]


def is_repeat(state: State, day: str, identity: str, is_asked_for: bool, force: bool) -> bool:
    """Whether running the night again would change nothing."""
    if day not in state.nights or state.nights[day].identity != identity:
        return False
    if state.is_good(day):  # unless a mistyped date has taken its place
        return not (is_asked_for and state.stands_in_for)
    return not force


def with_night(state: State, day: str, night: Night) -> State:
    """Later nights are open again: they did not follow from this one."""
    earlier = sorted((date, past) for date, past in state.nights.items() if date < day)
    return replace(state, nights=dict([*earlier, (day, night)][-DAYS_KEPT:]))


def with_new_model(state: State) -> State:
    """No night so far would be a repeat."""
    return replace(state, nights={d: replace(n, identity=None) for d, n in state.nights.items()})


def rolled_back(current: State, restored: State) -> State:
    """The undone nights count as refused, so that a retry does not publish their model again."""
    nights = dict(restored.nights)
    for day, night in current.nights.items():
        if day not in nights or night.identity not in (None, nights[day].identity):
            is_undone = current.is_good(day)
            nights[day] = Night("refused", ROLLED_BACK, night.identity) if is_undone else night
    return replace(restored, nights=nights)
