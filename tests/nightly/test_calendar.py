from hypothesis import given
from hypothesis import strategies as st

from undersong.nightly import calendar
from undersong.store.state import Night, State
from undersong.trends.window import Window


def after(*nights):
    state = State()
    for day, verdict in nights:
        state = calendar.with_night(state, str(day), Night(verdict, "", f"posts of {day}"))
    return state


def due(state, first, last, force=False):
    planned = [Window("", str(day), "UTC") for day in range(first, last + 1)]
    return [int(window.last) for window in calendar.still_due(planned, state, force)]


def test_a_backfill_starts_at_the_last_good_night():
    state = after((1, "accepted"), (2, "refused"), (3, "accepted"), (9, "refused"))
    assert due(state, 1, 5) == [3, 4, 5]
    assert (due(state, 1, 1), due(state, 1, 1, force=True), due(state, 1, 2)) == ([], [1], [2])


@given(st.lists(st.tuples(st.integers(1, 9), st.sampled_from(["accepted", "refused"]))), st.data())
def test_a_night_without_a_good_result_can_always_be_run(nights, data):
    state = after(*nights)
    if data.draw(st.booleans()):
        state = calendar.rolled_back(state, after(*nights[:-1]))
    for day in range(1, 10):
        if not state.is_good(str(day)):
            assert due(state, day, day) == [day]
            assert not calendar.is_repeat(state, str(day), "other posts", True, False)
            assert not calendar.is_repeat(state, str(day), f"posts of {day}", True, True)
