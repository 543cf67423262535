"""Read a file's times in one format, and never guess between day and month."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from undersong.core.errors import InputError
from undersong.feeds.schema import TEXT, TIME
from undersong.feeds.settings import FeedSettings

ISO, EPOCH, SERIAL = "ISO8601", "epoch", "serial"
TWITTER = "%a %b %d %H:%M:%S %z %Y"
STANDARD = (EPOCH, ISO, TWITTER)
"""No value fits two of these, so they may be mixed."""
ORDERS = ("dmy", "mdy", "ymd")
VALUES_PROBED, SPELLINGS_TRIED, DECISIVE_LEAD = 200, 20, 1000
_ENDS_IN_ZONE = r"\d:?\d\d(?:[.,]\d+)?\s*(?:Z|[+-]\d\d(?::?\d\d)?)$"
_DATE_ONLY = r"\d{4}-\d\d(?:-\d\d)?"
_NUMERIC_DATE = re.compile(r"(?<![\d:])(\d{4}|\d\d?)([./-] ?)\d\d?\2(\d{4}|\d\d?)(?!\d)")
_WEEKDAY = re.compile(r"\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b")
_SAYS_NO_TIME = pa.array(["NULL", "null", "NA", "N/A", "n/a", "NaT", "NaN", "None", r"\N"], TEXT)
_LATE_DAY = r"(^|[^:])(29|30|31)"
_IN_ANY_ORDER = re.compile("%[bB]|^%Y")
_EARLIEST, _LATEST = np.array(["1700", "2200"], "datetime64[us]")

Values = pa.ChunkedArray


@dataclass(frozen=True)
class TimeFormat:
    name: str
    """A standard format, a `strptime` format, or the commonest one in the chosen order."""
    order: str | None = None
    """Of day, month and year. Seconds, the clock and padding may vary from row to row."""

    @classmethod
    def choose(cls, chunks: Iterable[Values], settings: FeedSettings) -> Self | None:
        """From as few of a file's chunks as settle it. None if they hold no text to parse."""
        chunks = (values for chunk in chunks if len(values := chunk.filter(are_given(chunk))))
        first = next(chunks, None)
        if first is None or pa.types.is_timestamp(first.type):
            return None
        probe = _spread(first, VALUES_PROBED)
        standard = {name: _share(_parse(probe, name, "UTC")) for name in STANDARD}
        is_standard = sum(standard.values()) > 0.5
        # One option serves all of a run's files, and some of them may have no need of it.
        given = settings.time_format
        if given in ORDERS and not is_standard:
            return cls(given, given)
        if (
            given
            and given not in ORDERS
            and (not is_standard or _share(_parse(probe, given, "UTC")))
        ):
            return cls(given)
        if is_standard:
            return cls(max(standard, key=standard.__getitem__))
        if _share(_parse(probe, SERIAL, "UTC")) > 0.5:
            return cls(SERIAL)
        return cls(*_choose_order(chain([first], chunks)))

    def parse(self, values: Values, zone: str) -> np.ndarray:
        if self.order:
            return _parse_written(values, self.order, zone)[0]
        times = _parse(values, self.name, zone)
        for other in STANDARD if self.name in STANDARD else ():
            if other != self.name and (left := _left(values, times)).any():
                times[left] = _parse(values.filter(left), other, zone)
        return times


def parse_times(values: Values, chosen: TimeFormat | None, zone: str) -> pa.Array:
    """In UTC, and null where unreadable."""
    if pa.types.is_timestamp(values.type):
        times = _in_utc(values, zone)
    elif chosen is None or values.null_count == len(values):
        return pa.nulls(len(values), TIME)
    else:
        times = chosen.parse(values, zone)
    return pa.array(times, TIME, from_pandas=True)


def are_given(values: Values | pa.Array) -> Values | pa.Array:
    """Databases write a word where there is no time."""
    if values.type != TEXT:
        return values.is_valid()
    return pc.and_not(values.is_valid(), pc.is_in(values, _SAYS_NO_TIME))


def _choose_order(chunks: Iterable[Values]) -> tuple[str, str]:
    """The order that reads the most. A sorted file may not show it until its thirteenth day."""
    read, seen = Counter[str](), 0
    layouts: dict[str, list[str]] = {order: [] for order in ORDERS}
    differ: set[tuple[str, str]] = set()
    for values in chunks:
        examples, uses = _one_of_each_date(values)
        times = {}
        for order in ORDERS:
            times[order], used = _parse_written(examples, order, "UTC")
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
        if min(leads.values()) >= DECISIVE_LEAD or all(map(_IN_ANY_ORDER.search, layouts[best])):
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


def _parse_written(values: Values, order: str, zone: str) -> tuple[np.ndarray, list[str]]:
    """By each spelling that keeps to the order. Also gives those that were of use."""
    values = values.cast(TEXT)
    times = np.full(len(values), "NaT", "datetime64[us]")
    tried, used = [], []
    while len(tried) < SPELLINGS_TRIED and (left := _left(values, times)).any():
        rest = values if left.all() else values.filter(left)
        guesses = (_layout(value, order) for value in _spread(rest, SPELLINGS_TRIED).to_pylist())
        if not (layout := next((guess for guess in guesses if guess and guess not in tried), None)):
            break
        tried.append(layout)
        times[left] = _parse(rest, layout, zone)
        used += [layout] * (not np.isnat(times[left]).all())
    return times, used


def _spread(values: Values, count: int) -> Values:
    return values.take(np.linspace(0, len(values) - 1, min(len(values), count), dtype=int))


def _layout(value: str, order: str) -> str | None:
    """The `strptime` format of a value. pandas guesses it, once the date is beyond doubt."""
    value, date = value[:100], None
    if found := _NUMERIC_DATE.search(value):
        if not (date := _numeric_layout(found[1], found[2], found[3], order)):
            return None
    elif found := re.search(r"\b\d\d?([ -])[A-Za-z]{3}\1\d\d(?![\d:])", value):
        date = found[1].join(["%d", "%b", "%y"])
    elif found := re.search(r"\d{4}年\d\d?月\d\d?日", value):
        date = "%Y年%m月%d日"
    if found:
        value = _WEEKDAY.sub("Thu", value.replace(found[0], "2001-11-22"))
    # pandas finds the hour only on a clock that reads the same in 12 and 24 hours.
    value = re.sub(r"(?i)\b\d\d?(:\d\d(?::\d\d)?)(\s*)[AP]M\b", r"10\1\2AM", value)
    with warnings.catch_warnings(action="ignore"):
        layout = guess_datetime_format(value) or ""
    if date:
        return layout.replace("%Y-%m-%d", date) if "%Y-%m-%d" in layout else None
    return layout if "%d" in layout and _IN_ANY_ORDER.search(layout) else None


def _numeric_layout(first: str, mark: str, last: str, order: str) -> str | None:
    if len(first) == 4:
        return mark.join(["%Y", "%m", "%d"])
    if order == "ymd":  # with a year of two digits, which those who write dots put last
        fits = len(first) == 2 and len(last) <= 2 and "." not in mark
    else:
        fits = len(last) > 1
    layout = mark.join(f"%{field}" for field in order) if fits else None
    return layout and layout.replace("%y", "%Y" if len(last) == 4 else "%y")


def _parse(values: Values, layout: str, zone: str) -> np.ndarray:
    if layout == EPOCH:
        return _parse_epoch(values)
    values = values.cast(TEXT)
    if layout == SERIAL:
        return _parse_serial(values, zone)
    for cast in _ISO_CASTS if layout == ISO else ():
        with suppress(pa.ArrowInvalid):
            return _in_utc(cast(values), zone)
    if layout != TWITTER and not re.fullmatch(r"([^%]*%[dmYybBaAHIMSp])+[^%]*", layout):
        return _parse_with_pandas(values, layout, zone)
    parsed = pc.strptime(values, layout, "us", error_is_null=True)
    times = _in_utc(parsed, zone)
    # Arrow is ten times as fast, but reads 31 February as a day in March.
    doubtful = pc.less_equal(pc.day(parsed), 3).fill_null(False).to_numpy().copy()
    doubtful[doubtful] = pc.match_substring_regex(values.filter(doubtful), _LATE_DAY).to_numpy()
    if doubtful.any():
        times[doubtful] = _parse_with_pandas(values.filter(doubtful), layout, zone)
    return times


def _parse_with_pandas(values: Values, layout: str, zone: str) -> np.ndarray:
    texts = values.to_pandas()
    if layout == ISO:
        texts = texts.str.replace(r"\s*(UTC|GMT)$", "Z", regex=True)
        texts = texts.where(texts.str.match(r"\d{4}([-/.]\d\d?){2}|\d{8}|\d{4}-\d\d$"))
        zoned = texts.str.contains(_ENDS_IN_ZONE) & ~texts.str.fullmatch(_DATE_ONLY)
    else:
        zoned = "%z" in layout.lower()
    try:
        parsed = pd.to_datetime(texts, format=layout, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise InputError(f"the --time-format {layout!r} is not a valid format.") from error
    naive = pa.array(parsed.dt.tz_localize(None))
    return np.where(zoned, _in_utc(naive, "UTC"), _in_utc(naive, zone))


def _cast(kind: pa.DataType, values: Values) -> Values:
    values[:1].cast(kind)  # Arrow is slow to fail on a whole column
    return values.cast(kind)


def _without_space_before_zone(values: Values) -> Values:
    for written, wanted in ((" +", "+"), (" -", "-"), (" UTC", "Z")):
        values = pc.replace_substring(values, written, wanted)
    return _cast(TIME, values)


_ISO_CASTS: list[Callable[[Values], Values]] = [
    partial(_cast, TIME),
    partial(_cast, pa.timestamp("us")),
    _without_space_before_zone,
]


def _parse_epoch(values: Values) -> np.ndarray:
    """Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their size."""
    # A spreadsheet's 1.77E+12 has lost the hours.
    numbers = _numbers(values, r"\d+([.,]\d*)?|\d[.,]\d{9,}[eE]\+?\d+")
    times = np.full(len(numbers), "NaT", "datetime64[us]")
    # Eight, twelve or fourteen digits are a date without separators.
    for lowest, highest, scale in ((8, 10, 1e6), (12, 13, 1e3), (15, 16, 1), (18, 19, 1e-3)):
        if (fits := (numbers >= 10.0**lowest) & (numbers < 10.0**highest)).any():
            times[fits] = np.rint(numbers[fits] * scale).astype(np.int64)
    return times


def _parse_serial(values: Values, zone: str) -> np.ndarray:
    """A spreadsheet's days since 1900, from 1982 to 2091."""
    days = _numbers(values, r"[3-6]\d{4}([.,]\d*)?")
    seconds = np.rint(days * 86_400).astype("timedelta64[s]")
    return _in_utc(pa.array(np.datetime64("1899-12-30") + seconds, from_pandas=True), zone)


def _numbers(values: Values, pattern: str) -> np.ndarray:
    if values.type == TEXT:
        values = pc.if_else(pc.match_substring_regex(values, f"^(?:{pattern})$"), values, None)
        values = pc.replace_substring(values, ",", ".")
    return values.cast(pa.float64(), safe=False).to_numpy()


def _in_utc(times: Values | pa.Array, zone: str) -> np.ndarray:
    instants = times.to_numpy(zero_copy_only=False).astype("datetime64[us]")
    # Stand-ins such as the year 9999 overflow when they move to another zone.
    instants[(instants < _EARLIEST) | (instants > _LATEST)] = "NaT"
    if times.type.tz or zone == "UTC":
        return instants
    first_pass = np.ones(len(instants), dtype=bool)  # of the hour that autumn repeats
    local = pd.DatetimeIndex(instants).tz_localize(zone, first_pass, nonexistent="shift_forward")
    return local.tz_convert(None).to_numpy("datetime64[us]", copy=True)


def _share(times: np.ndarray) -> float:
    return float(1 - np.isnat(times).mean())


def _left(values: Values, times: np.ndarray) -> np.ndarray:
    return np.isnat(times) & values.is_valid().to_numpy()
