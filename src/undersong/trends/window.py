"""A night's window of calendar days."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from statistics import median
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from undersong.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

TODAY = "today"
"""As a date, it asks for the part of the day that has arrived."""
MAX_DAYS = 366
STRAY_SHARE, STRAY_POSTS = 0.01, 2
"""So few posts after a long gap are mistyped dates. More are a feed that has come back."""
LONG_GAP_DAYS, LONG_GAP_RATIO = 2, 5
"""A long gap passes both: these days, and this many times the feed's usual gap."""


@dataclass(frozen=True)
class Window:
    first: str
    last: str
    zone: str

    def covers(self, day: str) -> bool:
        return self.first <= day <= self.last


def local_times(times: "pd.Series", zone: str) -> "pd.Series":
    return times.dt.tz_convert(zone).dt.tz_localize(None)


def local_days(times: "pd.Series", zone: str) -> "pd.Series":
    return local_times(times, zone).dt.normalize()


def today(zone: str, now: datetime) -> str:
    return str(now.astimezone(ZoneInfo(zone)).date())


def arrived_until(times: Iterable["pd.Series"], window: Window, now: datetime) -> time | None:
    """The local time of the last day's latest post. A few strays from the future do not count."""
    latest, past, posts, early = [], [], 0, 0
    for some in times:
        some = some[local_days(some, window.zone) == window.last]
        latest += list(some.nlargest(1))
        past += list(some[some <= now].nlargest(1))
        posts, early = posts + len(some), early + int((some > now).sum())
    are_strays = past and early <= max(STRAY_SHARE * posts, STRAY_POSTS)
    last = max(past if are_strays else latest, default=None)
    return last.tz_convert(window.zone).time() if last else None


def period(posts_by_day: Mapping[str, int], zone: str, now: datetime) -> Window | None:
    """From a feed's first day to its last, which a stray date in the future is not."""
    if not (days := sorted(posts_by_day)):
        return None
    total, present = sum(posts_by_day.values()), today(zone, now)
    if 2 * sum(posts_by_day[day] for day in days if day > present) < total:
        days = [day for day in days if day <= present]
    gaps = [(_parse(later) - _parse(day)).days for day, later in pairwise(days)]
    long_gap = max(LONG_GAP_DAYS, LONG_GAP_RATIO * median(gaps[:-1] or [0]))
    last, after = days[-1], 0
    for day, gap, later in reversed(list(zip(days, gaps, days[1:], strict=False))):
        after += posts_by_day[later]
        if after > max(STRAY_SHARE * total, STRAY_POSTS) or 2 * after >= total:
            break
        if gap > long_gap:
            last = day
    return Window(days[0], last, zone)


def count_days(times: "pd.Series", zone: str) -> dict[str, int]:
    return {str(day.date()): n for day, n in local_days(times, zone).value_counts().items()}


def windows(
    last: str | None, since: str | None, length: str, zone: str, now: datetime
) -> list[Window]:
    """One window for each night from `since` to `last`, which is yesterday unless given."""
    days = re.fullmatch(r"(\d+)d?", length)
    if not days or not 1 <= int(days[1]) <= MAX_DAYS:
        raise InputError(f"The window must be 1d to {MAX_DAYS}d, not {length!r}.")
    present = _parse(today(zone, now))
    end = present if last == TODAY else _parse(last) if last else present - timedelta(1)
    start = _parse(since) if since else end
    if end > present:
        raise InputError(f"The date {end} is in the future.")
    if not 0 <= (end - start).days <= MAX_DAYS:
        raise InputError(f"--since must be at most {MAX_DAYS} days before {end}, and not after it.")
    nights = (start + timedelta(offset) for offset in range((end - start).days + 1))
    return [Window(str(night - timedelta(int(days[1]) - 1)), str(night), zone) for night in nights]


def _parse(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise InputError(f"{text!r} is not a date of the form YYYY-MM-DD.") from None
