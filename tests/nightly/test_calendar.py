from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from undersong.nightly import calendar
from undersong.store.state import Night, State


def after(*nights):
    state = State()
    for day, verdict in nights:
        state = calendar.with_night(state, str(day), Night(verdict, "", f"posts of {day}", "m"))
    return state


def runs(state, day, posts=None, is_asked_for=True, force=False):
    day, identity = str(day), posts or f"posts of {day}"
    known = calendar.known_outcome(state, day, identity, "m", is_asked_for, force)
    return not calendar.is_closed(state, day, force) and not known


def test_a_backfill_does_only_what_has_changed_or_was_never_done():
    state = after((1, "accepted"), (2, "refused"), (4, "accepted"), (5, "refused"))
    assert [day for day in range(1, 7) if runs(state, day, None, False)] == [3, 6]
    assert [day for day in range(1, 7) if runs(state, day, "late", False)] == [2, 3, 4, 5, 6]
    assert [day for day in range(1, 7) if runs(state, day, None, False, True)] == [1, 2, 3, 5, 6]


@pytest.mark.parametrize("verdict", ["accepted", "refused"])
def test_the_right_date_takes_its_place_back_from_a_mistyped_one(verdict):
    state = replace(after((4, verdict), (9, "refused")), stands_in_for="result of 4")
    assert (runs(state, 4), runs(state, 9)) == (True, False)


def test_undoing_a_nights_second_model_leaves_the_night_good():
    first = after((4, "accepted"))
    second = calendar.with_night(first, "4", Night("accepted", "", "another seed", "n"))
    state = calendar.rolled_back(second, first)
    assert (state.last_good_night, runs(state, 4, "another seed")) == ("4", False)


@given(st.lists(st.tuples(st.integers(1, 9), st.sampled_from(["accepted", "refused"]))), st.data())
def test_a_night_without_a_good_result_can_always_be_run(nights, data):
    state = after(*nights)
    if data.draw(st.booleans()):
        state = calendar.rolled_back(state, after(*nights[:-1]))
    for day in range(1, 10):
        if not state.is_good(str(day)):
            assert runs(state, day, "other posts")
            assert runs(state, day, force=True)
