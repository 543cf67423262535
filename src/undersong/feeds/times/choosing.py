"""Read a file's times in one format, and never guess between day and month."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from undersong.core.errors import InputError
from undersong.feeds.schema import TEXT, TIME
from undersong.feeds.times.parsing import (
    EPOCH,
    ISO,
    SERIAL,
    TWITTER,
    Values,
    in_utc,
    parse_as,
    unread,
)
from undersong.feeds.times.spellings import IN_ANY_ORDER, VALUES_PROBED, parse_in_order, spread_over
from undersong.settings.feed import FeedSettings

STANDARD = (EPOCH, ISO, TWITTER)
"""No value fits two of these, so they may be mixed."""
ORDERS = ("dmy", "mdy", "ymd")
DECISIVE_LEAD = 1000


@dataclass(frozen=True)
class TimeFormat:
    name: str
    """A standard format, a `strptime` format, or the commonest one in the chosen order."""
    order: str | None = None
    """Of day, month and year. Seconds, the clock and padding may vary from row to row."""

    @classmethod
    def choose(
        cls, first: pa.Array, later: Iterable[pa.Array], settings: FeedSettings
    ) -> Self | None:
        """From as few of a file's chunks as settle it. None for times that need no parsing."""
        if pa.types.is_timestamp(first.type):
            return None
        given_times = (chunk.drop_null() for chunk in chain([first], later))
        chunks = (pa.chunked_array([values]) for values in given_times if len(values))
        first = next(chunks)
        probe = spread_over(first, VALUES_PROBED)
        standard = {name: _share(parse_as(probe, name, "UTC")) for name in STANDARD}
        is_standard = sum(standard.values()) > 0.5
        # One option serves all of a run's files, and some of them may have no need of it.
        given = settings.time_format
        if given in ORDERS:
            if not is_standard:
                return cls(given, given)
        elif given and (not is_standard or _share(parse_as(probe, given, "UTC"))):
            return cls(given)
        if is_standard:
            return cls(max(standard, key=standard.__getitem__))
        if _share(parse_as(probe, SERIAL, "UTC")) > 0.5:
            return cls(SERIAL)
        return cls(*_choose_order(chain([first], chunks)))

    def parse(self, values: Values, zone: str) -> np.ndarray:
        if self.order:
            return parse_in_order(values, self.order, zone)[0]
        times = parse_as(values, self.name, zone)
        for other in STANDARD if self.name in STANDARD else ():
            if other != self.name and (left := unread(values, times)).any():
                times[left] = parse_as(values.filter(left), other, zone)
        return times


def parse_times(values: pa.Array, chosen: TimeFormat | None, zone: str) -> pa.Array:
    """In UTC, and null where unreadable."""
    if pa.types.is_timestamp(values.type):
        times = in_utc(values, zone)
    elif chosen is None or values.null_count == len(values):
        return pa.nulls(len(values), TIME)
    else:
        times = chosen.parse(pa.chunked_array([values]), zone)
    return pa.array(times, TIME, from_pandas=True)


def _choose_order(chunks: Iterable[Values]) -> tuple[str, str]:
    """The order that reads the most. A sorted file may not show it until its thirteenth day."""
    read, seen = Counter[str](), 0
    layouts: dict[str, list[str]] = {order: [] for order in ORDERS}
    differ: set[tuple[str, str]] = set()
    for values in chunks:
        examples, uses = _one_of_each_date(values)
        times = {}
        for order in ORDERS:
            times[order], used = parse_in_order(examples, order, "UTC")
            layouts[order] += used
            read[order] += uses[~np.isnat(times[order])].sum()
        differ |= {(a, b) for a in times for b in times if times[a].tobytes() != times[b].tobytes()}
        best = max(ORDERS, key=read.__getitem__)
        if read[best] <= (seen := seen + len(values)) / 2:
            raise InputError(
                "its dates are in no format that can be recognised. Give one with --time-format, "
                "such as '%d.%m.%y %H:%M', or leave them out with --time none."
            )
        # Orders that agree so far, as on 03/03/2026, may yet part. Not so on a month's name.
        leads = {order: read[best] - read[order] for order in ORDERS if order != best}
        if min(leads.values()) >= DECISIVE_LEAD or all(map(IN_ANY_ORDER.search, layouts[best])):
            break
    if rivals := [order for order, lead in leads.items() if not lead and (best, order) in differ]:
        raise InputError(
            f"its dates are ambiguous: both {layouts[best][0]!r} and {layouts[rivals[0]][0]!r} "
            f"fit them. Choose with --time-format {best} or --time-format {rivals[0]}."
        )
    return layouts[best][0], best


def _one_of_each_date(values: Values) -> tuple[Values, np.ndarray]:
    """And how many values each stands for."""
    values = values.cast(TEXT)
    dates = pa.table(
        {"date": pc.binary_slice(values.cast(pa.large_binary()), 0, 13), "value": values}
    )
    groups = dates.group_by("date", use_threads=False).aggregate(
        [("value", "first"), ("value", "count")]
    )
    return groups["value_first"], groups["value_count"].to_numpy()


def _share(times: np.ndarray) -> float:
    return float(1 - np.isnat(times).mean())
