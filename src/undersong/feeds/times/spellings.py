"""Parse dates as people write them, given the order of day, month and year."""

import re
import warnings

import numpy as np
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from undersong.feeds.schema import TEXT
from undersong.feeds.times.parsing import TWITTER, Values, parse_as, unread

SPELLINGS_TRIED, VALUES_PROBED = 20, 200
IN_ANY_ORDER = re.compile("%[bB]|^%Y")
_NUMERIC_DATE = re.compile(r"(?<![\d:])(\d{4}|\d\d?)([./-] ?)\d\d?\2(\d{4}|\d\d?)(?!\d)")
_WEEKDAY = re.compile(r"\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b")
# Only names that mean one zone: "CST", "IST" and "BST" each mean several.
_ZONES = {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
_RESPELLINGS = {
    r" \(\D+\)$|\[\D+\]$| ·": "",  # JavaScript and Java name the zone after its offset
    r"([+-]\d{4}) [A-Z]+$": r"\1",
    r"(?:GMT|UTC)([+-])(\d)\b": r"GMT\10\2",
    r"(?:GMT|UTC)([+-]\d\d)$": r"\1:00",
    r"(?:GMT|UTC)([+-])": r"\1",
    r"([aApP])\. ?[mM]\.": r"\1M",
    r"\bSept\b": "Sep",
} | {rf"\b{name}\b": f"{hours:+03}00" for name, hours in _ZONES.items()}


def parse_in_order(values: Values, order: str, zone: str) -> tuple[np.ndarray, list[str]]:
    """By each spelling that keeps to the order. Also gives those that were of use."""
    values = values.cast(TEXT)
    times = np.full(len(values), "NaT", "datetime64[us]")
    tried: list[str] = []
    used = []
    while len(tried) < SPELLINGS_TRIED and (left := unread(values, times)).any():
        rest = _respelled(values if left.all() else values.filter(left))
        guesses = (
            _layout(value, order) for value in spread_over(rest, SPELLINGS_TRIED).to_pylist()
        )
        if not (layout := next((guess for guess in guesses if guess and guess not in tried), None)):
            break
        tried.append(layout)
        times[left] = parse_as(rest, layout, zone)
        used += [layout] * (not np.isnat(times[left]).all())
    return times, used


def spread_over(values: Values, count: int) -> Values:
    return values.take(np.linspace(0, len(values) - 1, min(len(values), count), dtype=int))


def _respelled(values: Values) -> Values:
    """As `strptime` can read them. A probe spares most files the search."""
    probe = spread_over(values, VALUES_PROBED)
    if pc.any(pc.match_substring_regex(probe, "|".join(_RESPELLINGS))).as_py():
        for written, wanted in _RESPELLINGS.items():
            values = pc.replace_substring_regex(values, written, wanted)
    return values


def _layout(value: str, order: str) -> str | None:
    """The `strptime` format of a value. pandas guesses it, once the date is beyond doubt."""
    value, date = value[:100], None
    if re.search(r":\d\d [+-]\d{4} \d{4}$", value):  # pandas cannot guess this one
        return TWITTER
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
    return layout if "%d" in layout and IN_ANY_ORDER.search(layout) else None


def _numeric_layout(first: str, mark: str, last: str, order: str) -> str | None:
    if len(first) == 4:
        return mark.join(["%Y", "%m", "%d"])
    if order == "ymd":  # with a year of two digits, which those who write dots put last
        fits = len(first) == 2 and len(last) <= 2 and "." not in mark
    else:
        fits = len(last) > 1
    layout = mark.join(f"%{field}" for field in order) if fits else None
    return layout and layout.replace("%y", "%Y" if len(last) == 4 else "%y")
