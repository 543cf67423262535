"""Times as people and programs write them, without a guess between day and month."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial
from itertools import chain, permutations
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from dateutil.parser import parse

from undersong.core.errors import InputError
from undersong.feeds.schema import TIME
from undersong.settings.feed import FeedSettings

ISO, NAMED, EPOCH, SERIAL = "ISO8601", "month names", "epoch", "serial"
ORDERS = ("dmy", "mdy", "ymd")
VALUES_PROBED = 200  # more would see through a worse mix of formats, and slow each small file
DECISIVE_LEAD = 1000  # rows; fewer would read ahead less, and trust a few mistyped dates
_EARLIEST, _LATEST = np.array(["1700", "2200"], "datetime64[us]")
_CLOCK = r"(?P<h>(?:^|[^\d+-])\d\d?):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d)(?:[.,](?P<f>\d{1,6})\d*)?)?"
_NUMERIC_DATE = re.compile(r"(?<![\d:])(\d{4}|\d\d?)([./-] ?)(\d\d?)\2(\d{4}|\d\d?)(?!\d)-?")
_SHOWS_ITS_ORDER = re.compile(
    r"(?i)^(19|20)\d\d[01]\d[0-3]\d|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
)
_RESPELLINGS = {
    # A zone's name after its offset, and "GMT+2", which dateutil would read as two hours behind.
    r" \(\D+\)$|\[\D+\]$|(?<=[+-]\d{4}) [A-Z]+$|(GMT|UTC)(?=[+-])| ·": "",
    r"^(\d{4})[年 ](\d\d?)[月 ](\d\d?)日?": r"\1-\2-\3 ",
    r"^(\d{4}-\d\d)$": r"\1-01",
    r"([aApP])\. ?[mM]\.": r"\1M",
}
# Only names that mean one zone: "CST", "IST" and "BST" each mean several.
_ZONES = {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}


def choose_time_format(chunks: Iterable[pa.Array], settings: FeedSettings) -> str:
    """One for a whole file, from as few of its chunks as settle it. The first has a time."""
    filled = filter(len, (values.drop_null() for values in chunks))
    first, given, zone = next(filled), settings.time_format, settings.timezone
    probe = first.take(np.arange(0, len(first), 1 + len(first) // VALUES_PROBED))

    def share(layout: str) -> float:
        return 1 - parse_times(probe, layout, zone).null_count / len(probe)

    # One option serves all of a run's files, and some of them may have no need of it.
    if given and given not in ORDERS and share(given):
        return given
    if share(ISO) > 0.5:
        if np.isnat(_from_epoch(probe)).mean() < 0.5:
            return EPOCH
        return ISO if probe[0].as_py()[:4].isdigit() else NAMED
    if share(SERIAL) > 0.5:
        return SERIAL
    return given or _choose_order(chain([first], filled), zone)


def parse_times(values: pa.Array, layout: str | None, zone: str) -> pa.Array:
    """In UTC, and null where unreadable. A time with no zone is in `zone`."""
    if pa.types.is_timestamp(values.type):
        times = _in_utc(values.to_numpy(False), "UTC" if values.type.tz else zone)
    elif layout is None:
        return pa.nulls(len(values), TIME)
    elif layout == SERIAL:  # a spreadsheet's days since 1900, from 1982 to 2091
        seconds = np.rint(_numbers(values, r"[3-6]\d{4}([.,]\d*)?") * 86_400)
        times = _in_utc(np.datetime64("1899-12-30") + seconds.astype("timedelta64[s]"), zone)
    elif layout in (ISO, NAMED, EPOCH, *ORDERS):
        for kind in (TIME, pa.timestamp("us")):
            with suppress(pa.ArrowInvalid):
                values[:1].cast(kind)  # Arrow is slow to fail on a whole column
                return parse_times(values.cast(kind), None, zone)
        times = _from_epoch(values)
        left = np.isnat(times)
        times[left] = _from_spelling(values.filter(left), layout, zone)
    else:
        try:
            parsed = pd.to_datetime(values.to_pandas(), format=layout, utc=True, errors="coerce")
        except (ValueError, re.error) as error:
            raise InputError(f"the --time-format {layout!r} is not a valid format.") from error
        times = _in_utc(parsed.dt.tz_localize(None), "UTC" if "%z" in layout.lower() else zone)
    return pa.array(times, TIME, from_pandas=True)


def _choose_order(chunks: Iterable[pa.Array], zone: str) -> str:
    """The order that reads the most. A sorted file may not show it until its thirteenth day."""
    read, seen, differ = Counter(dict.fromkeys(ORDERS, 0)), 0, set()
    for values in chunks:
        for hour, uses in Counter(_whole_hours(values).to_pylist()).items():
            times = {order: _parse_one(hour, order, zone) for order in ORDERS}
            read.update({order: uses for order in ORDERS if times[order]})
            differ |= {(a, b) for a, b in permutations(ORDERS, 2) if times[a] != times[b]}
        (best, most), (_, next_most) = read.most_common(2)
        if most <= (seen := seen + len(values)) / 2:
            raise InputError(
                "its dates are in no format that can be recognised. Give one with --time-format, "
                "such as '%d.%m.%y %H:%M', or leave them out with --time none. For a zone's name "
                "such as BST, give the --timezone that it belongs to."
            )
        if most - next_most >= DECISIVE_LEAD:
            break
    if rivals := [order for order in ORDERS if read[order] == most and (best, order) in differ]:
        raise InputError(
            "its dates are ambiguous: two orders of day, month and year fit them. "
            f"Choose with --time-format {best} or --time-format {rivals[0]}."
        )
    return best


def _from_epoch(values: pa.Array) -> np.ndarray:
    """Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their size."""
    numbers = _numbers(values, r"\d+([.,]\d*)?|\d[.,]\d{9,}[eE]\+?\d+")  # 1.77E+12 lost the hours
    times = np.full(len(numbers), "NaT", "datetime64[us]")
    # Eight, twelve or fourteen digits are a date without separators.
    for lowest, highest, scale in ((8, 10, 1e6), (12, 13, 1e3), (15, 16, 1), (18, 19, 1e-3)):
        fits = (numbers >= 10.0**lowest) & (numbers < 10.0**highest)
        times[fits] = np.rint(numbers[fits] * scale).astype(np.int64)
    return times


def _numbers(values: pa.Array, pattern: str) -> np.ndarray:
    numbers = pc.if_else(pc.match_substring_regex(values, f"^(?:{pattern})$"), values, None)
    return pc.replace_substring(numbers, ",", ".").cast(pa.float64()).to_numpy(False)


def _from_spelling(values: pa.Array, order: str, zone: str) -> np.ndarray:
    """dateutil is slow, so it gets each hour once, and Arrow reads the minutes and seconds."""
    hours = _whole_hours(values).fill_null("").dictionary_encode()
    parsed = [_parse_one(hour, order, zone) for hour in hours.dictionary.to_pylist()]
    local = np.array([time and time.replace(tzinfo=None) for time in parsed], "datetime64[us]")
    offsets = np.array([time and time.utcoffset() for time in parsed], "timedelta64[us]")
    local, offsets = local[hours.indices], offsets[hours.indices]
    clocks = pc.extract_regex(values, _CLOCK)
    for field, width, unit in (("m", 2, "m"), ("s", 2, "s"), ("f", 6, "us")):
        digits = pc.ascii_rpad(pc.struct_field(clocks, field).fill_null(""), width, "0")
        local += digits.cast(pa.int64()).to_numpy().astype(f"timedelta64[{unit}]")
    return np.where(np.isnat(offsets), _in_utc(local, zone), _in_utc(local - offsets, "UTC"))


def _whole_hours(values: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(values, _CLOCK, r"\1:00", max_replacements=1)


@lru_cache(2**17)  # the hours of fifteen years, in about 40 MB
def _parse_one(written: str, order: str, zone: str) -> datetime | None:
    """dateutil takes an order only as a hint, so it is given no date that leaves it a choice."""
    written = written[:100]
    for spelling, wanted in _RESPELLINGS.items():
        written = re.sub(spelling, wanted, written)
    with suppress(ValueError, ArithmeticError):
        written = _NUMERIC_DATE.sub(partial(_with_month_name, order), written, count=1)
        if _SHOWS_ITS_ORDER.search(written):
            # What a value leaves out is taken from the default, so two defaults show the gap.
            one, other = (
                parse(written, default=datetime(2000 + n, n, n), tzinfos=partial(_offset, zone))
                for n in (1, 3)
            )
            return one if one.isoformat() == other.isoformat() else None
    return None


def _with_month_name(order: str, date: re.Match[str]) -> str:
    first, mark, middle, last = date.groups()
    if len(first) == 4:
        layout = "%Y %m %d"
    elif order not in ORDERS or (order == "ymd" and "." in mark):  # with dots, the year is last
        raise ValueError("not in this order")
    else:
        layout = " ".join(f"%{field}" for field in order)
        layout = layout.replace("y", "Y") if len(last) == 4 else layout
    return datetime.strptime(f"{first} {middle} {last}", layout).strftime("%d %b %Y ")


def _offset(zone: str, name: str | None, seconds: int | None) -> int | None:
    """None for a time in `zone`, which may carry that zone's own abbreviation."""
    if name is None or seconds is not None:
        return seconds
    if name in _ZONES:
        return 3600 * _ZONES[name]
    if name in (ZoneInfo(zone).tzname(datetime(2025, month, 1)) for month in (1, 7)):
        return None
    raise ValueError("unknown zone")


def _in_utc(local: np.ndarray | pd.Series, zone: str) -> np.ndarray:
    times = np.array(local, "datetime64[us]")
    # Stand-ins such as the year 9999 overflow when they move to another zone.
    times[(times < _EARLIEST) | (times > _LATEST)] = "NaT"
    first_pass = np.ones(len(times), dtype=bool)  # of the hour that autumn repeats
    zoned = pd.DatetimeIndex(times).tz_localize(zone, first_pass, nonexistent="shift_forward")
    return zoned.tz_convert(None).to_numpy("datetime64[us]")
