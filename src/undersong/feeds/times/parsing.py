"""Parse a column of times in one known format."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from undersong.core.errors import InputError
from undersong.feeds.schema import TEXT, TIME

ISO, EPOCH, SERIAL = "ISO8601", "epoch", "serial"
TWITTER = "%a %b %d %H:%M:%S %z %Y"
_ENDS_IN_ZONE = r"\d:?\d\d(?:[.,]\d+)?\s*(?:Z|[+-]\d\d(?::?\d\d)?)$"
_DATE_ONLY = r"\d{4}-\d\d(?:-\d\d)?"
_LATE_DAY = r"(^|[^:])(29|30|31)"
_EARLIEST, _LATEST = np.array(["1700", "2200"], "datetime64[us]")

Values: TypeAlias = pa.ChunkedArray


def parse_as(values: Values, layout: str, zone: str) -> np.ndarray:
    """In UTC, and NaT where a value does not fit. A time with no zone is in `zone`."""
    if layout == EPOCH:
        return _parse_epoch(values)
    values = values.cast(TEXT)
    if layout == SERIAL:
        return _parse_serial(values, zone)
    for cast in _ISO_CASTS if layout == ISO else ():
        with suppress(pa.ArrowInvalid):
            return in_utc(cast(values), zone)
    if layout != TWITTER and not re.fullmatch(r"([^%]*%[dmYybBaAHIMSp])+[^%]*", layout):
        return _parse_with_pandas(values, layout, zone)
    parsed = pc.strptime(values, layout, "us", error_is_null=True)
    times = in_utc(parsed, zone)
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
    return np.where(zoned, in_utc(naive, "UTC"), in_utc(naive, zone))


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
    return in_utc(pa.array(np.datetime64("1899-12-30") + seconds, from_pandas=True), zone)


def _numbers(values: Values, pattern: str) -> np.ndarray:
    if values.type == TEXT:
        values = pc.if_else(pc.match_substring_regex(values, f"^(?:{pattern})$"), values, None)
        values = pc.replace_substring(values, ",", ".")
    return values.cast(pa.float64(), safe=False).to_numpy()


def in_utc(times: Values | pa.Array, zone: str) -> np.ndarray:
    instants = times.to_numpy(zero_copy_only=False).astype("datetime64[us]")
    # Stand-ins such as the year 9999 overflow when they move to another zone.
    instants[(instants < _EARLIEST) | (instants > _LATEST)] = "NaT"
    if times.type.tz or zone == "UTC":
        return instants
    first_pass = np.ones(len(instants), dtype=bool)  # of the hour that autumn repeats
    local = pd.DatetimeIndex(instants).tz_localize(zone, first_pass, nonexistent="shift_forward")
    return local.tz_convert(None).to_numpy("datetime64[us]", copy=True)


def unread(values: Values, times: np.ndarray) -> np.ndarray:
    return np.isnat(times) & values.is_valid().to_numpy()
