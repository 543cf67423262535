"""Read a file's times in one format, and never guess between day and month."""

import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from undersong.core.errors import InputError
from undersong.feeds.settings import FeedSettings

UTC_TIME = "datetime64[us, UTC]"
ISO, EPOCH = "ISO8601", "epoch"
TWITTER = "%a %b %d %H:%M:%S %z %Y"
VALUES_PROBED = 200
_ENDS_IN_ZONE = r"\d:?\d\d(?:[.,]\d+)?\s*(?:Z|[+-]\d\d(?::?\d\d)?)$"
_DATE_ONLY = r"\d{4}-\d\d(?:-\d\d)?"


def parse_times(values: pd.Series, settings: FeedSettings) -> tuple[pd.Series, str | None]:
    """Times in UTC, missing where unreadable, and the format that was used."""
    if values.dtype.kind == "M":
        return _to_utc(values, settings.timezone), None
    if values.isna().all():
        return pd.Series(pd.NaT, values.index, UTC_TIME), None
    if settings.time_format:
        return _parse(values, settings.time_format, settings.timezone), settings.time_format
    distinct = values.dropna().drop_duplicates()
    probe = distinct.sample(min(len(distinct), VALUES_PROBED), random_state=0)
    for layout in (EPOCH, ISO, TWITTER):
        if _parse(probe, layout, "UTC").notna().mean() > 0.5:
            return _parse(values, layout, settings.timezone), layout
    readings = {layout: _parse(values, layout, settings.timezone) for layout in _layouts(probe)}
    most = max((times.count() for times in readings.values()), default=0)
    best = [layout for layout, times in readings.items() if times.count() == most]
    if most <= values.count() / 2:
        raise InputError(
            "its dates are in no format that can be recognised. Give one with --time-format, "
            "such as '%d.%m.%y %H:%M', or leave them out with --time none."
        )
    if rivals := [layout for layout in best if not readings[layout].equals(readings[best[0]])]:
        raise InputError(
            f"its dates are ambiguous: both {best[0]!r} and {rivals[0]!r} fit them. "
            "Choose one with --time-format."
        )
    return readings[best[0]], best[0]


def _layouts(probe: pd.Series) -> list[str]:
    with warnings.catch_warnings(action="ignore"):  # pandas warns when it overrules `dayfirst`
        guesses = {
            guess_datetime_format(value, dayfirst=first)
            for value in probe[:20]
            for first in (False, True)
        }
    # Nobody writes the year and then the day.
    return sorted(
        layout
        for layout in guesses
        if layout and "%d" in layout and layout[:2] + layout[3:5] != "%Y%d"
    )


def _parse(values: pd.Series, layout: str, zone: str) -> pd.Series:
    if layout == EPOCH:
        return _parse_epoch(values)
    if layout == ISO:
        values = values.str.replace(r"\s*(UTC|GMT)$", "Z", regex=True).where(
            values.str.match(r"\d{4}\D?\d\d")
        )
        zoned = values.str.contains(_ENDS_IN_ZONE) & ~values.str.fullmatch(_DATE_ONLY)
    else:
        zoned = pd.Series("%z" in layout.lower(), values.index)
    try:
        times = pd.to_datetime(values, format=layout, utc=True, errors="coerce")
    except ValueError as error:
        raise InputError(f"the --time-format {layout!r} is not a valid format.") from error
    return _to_utc(times, zone).where(zoned, _to_utc(times.dt.tz_localize(None), zone))


def _parse_epoch(values: pd.Series) -> pd.Series:
    """Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their size."""
    # Eight, twelve or fourteen digits are a date without separators.
    numbers = values.where(values.str.fullmatch(r"(\d{9,10}|\d{13}|\d{16}|\d{19})(\.\d*)?")).astype(
        "float64"
    )
    microseconds = numbers * 1000.0 ** (2 - np.floor((np.log10(numbers.clip(lower=1e8)) - 8) / 3))
    return pd.to_datetime(microseconds.round(), unit="us", utc=True, errors="coerce").astype(
        UTC_TIME
    )


def _to_utc(times: pd.Series, zone: str) -> pd.Series:
    # Stand-ins such as the year 9999 overflow when they move to another zone.
    times = times.where(
        (times.dt.tz_convert(None) if times.dt.tz else times).between("1700", "2200")
    )
    if times.dt.tz is None:
        first_pass = np.ones(len(times), dtype=bool)  # of the hour that autumn repeats
        times = times.dt.tz_localize(zone, ambiguous=first_pass, nonexistent="shift_forward")
    return times.dt.tz_convert("UTC").astype(UTC_TIME)
