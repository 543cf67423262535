"""A night's window of calendar days."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from undersong.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

MAX_DAYS = 366


@dataclass(frozen=True)
class Window:
    first: str
    last: str
    zone: str

    def select(self, file: Iterable["pa.Table"]) -> Iterator["pa.Table"]:
        """Of a file's rows, those for this window. A deletion counts whenever it was made."""
        latest = None
        for rows in file:
            frame = rows.select(["time", "problem", "deleted", "skipped"]).to_pandas()
            days = local_days(frame["time"], self.zone)
            # A row with no time is quarantined on the nights of the row above it, not on all.
            nights = days.ffill()
            nights = nights.bfill() if latest is None else nights.fillna(latest)
            latest = next(iter(nights[-1:].dropna()), latest)
            inside = nights.between(self.first, self.last) | nights.isna()
            undated = days.isna() & frame["problem"].isna() & ~frame["deleted"] & ~frame["skipped"]
            problems = frame["problem"].mask(undated, "no time")
            marked = rows.set_column(rows.column_names.index("problem"), "problem", [problems])
            yield marked.cast(rows.schema).filter((inside | frame["deleted"]).to_numpy())


def local_days(times: "pd.Series", zone: str) -> "pd.Series":
    return times.dt.tz_convert(zone).dt.tz_localize(None).dt.normalize()


def windows(
    last: str | None, since: str | None, length: str, zone: str, now: datetime
) -> list[Window]:
    """One window for each night from `since` to `last`, which is yesterday unless given."""
    days = re.fullmatch(r"(\d+)d?", length)
    if not days or not 1 <= int(days[1]) <= MAX_DAYS:
        raise InputError(f"The window must be 1d to {MAX_DAYS}d, not {length!r}.")
    today = now.astimezone(ZoneInfo(zone)).date()
    end = _parse(last) if last else today - timedelta(1)
    start = _parse(since) if since else end
    if end > today:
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
