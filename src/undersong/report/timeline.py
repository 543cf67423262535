"""The trends table as a grid of days, weeks, months or years, short enough to draw."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

UNITS = {"D": "day", "W": "week", "M": "month", "Y": "year"}
MAX_PERIODS = 92
MAX_CELLS = 31_000
MAX_SIGNALS = 1000
STRAY_SHARE = 0.01
"""A few posts from long ago do not make the periods longer."""


@dataclass(frozen=True)
class Timeline:
    posts: pd.DataFrame
    """Periods x topics. NaN is no data, not zero."""
    totals: pd.Series
    """All posts of each period, with or without a topic."""

    @classmethod
    def daily(cls, trends: pd.DataFrame, topics: list[int]) -> Self:
        counted = trends[trends["topic"].isin(topics)]
        posts = counted.pivot(index="date", columns="topic", values="posts")
        totals = (trends["posts"] / trends["share"]).groupby(trends["date"]).max().round()
        posts = posts.reindex(index=totals.index, columns=topics).astype(float)
        days = pd.PeriodIndex(totals.index.astype("str"), freq="D")
        return cls(posts.set_axis(days), totals.set_axis(days))

    @cached_property
    def shares(self) -> pd.DataFrame:
        return self.posts.div(self.totals, axis=0)

    def between(self, first: pd.Period, last: pd.Period) -> Self:
        """Every period, with or without data, from the first one that has some."""
        later = self.totals.index[self.totals.index >= first]
        periods = pd.period_range(later[0] if len(later) else last, last)
        return type(self)(self.posts.reindex(periods), self.totals.reindex(periods))

    def overview(self, since: str) -> "Timeline | None":
        """In the shortest periods that cover the days `since`, and as much before as fits.

        None if there is nothing to follow over time.
        """
        days = self.totals.dropna()
        if len(days) < 2:
            return None
        room = min(MAX_PERIODS, MAX_CELLS // self.posts.shape[1])
        first, last = (days.cumsum() > STRAY_SHARE * days.sum()).idxmax(), days.index[-1]
        first = max(first, pd.Period(since, "D"))
        unit = next((u for u in UNITS if (last.asfreq(u) - first.asfreq(u)).n < room), "Y")
        periods = self.totals.index.asfreq(unit)
        summed = Timeline(
            self.posts.groupby(periods).sum(min_count=1),
            self.totals.groupby(periods).sum(min_count=1),
        )
        return summed.between(periods[-1] - (room - 1), periods[-1])

    @property
    def unit(self) -> str:
        return UNITS[self.totals.index.freqstr[0]]

    def heights(self, topic: int, top: int) -> list[int | None]:
        """A topic's share in each period, scaled so that the largest is `top`."""
        shares = self.shares[topic].to_numpy()
        return _whole(shares * top / max(np.nan_to_num(shares).max(), 1e-12))

    def to_json(self, trends: pd.DataFrame) -> dict[str, Any]:
        """With the signals and feed changes of `trends`, where a period is a day."""
        starts = self.totals.index.start_time.strftime("%Y-%m-%d")
        marked = trends[(trends["date"] >= date.fromisoformat(starts[0])) & (self.unit == "day")]
        marked = marked.assign(
            period=starts.get_indexer(marked["date"].astype("str")),
            row=self.posts.columns.get_indexer(marked["topic"]),
        )
        marked = marked[marked["period"] >= 0]
        signals = marked[marked["signal"].notna() & (marked["row"] >= 0)]
        return {
            "unit": self.unit,
            "starts": starts.tolist(),
            "totals": _whole(self.totals.to_numpy()),
            "posts": [_whole(row) for row in self.posts.to_numpy().T],
            "signals": signals[["row", "period", "signal"]][-MAX_SIGNALS:].to_dict("records"),
            "feedChanges": marked.dropna(subset="feed_change")["period"].unique().tolist(),
        }


def _whole(values: np.ndarray) -> list[int | None]:
    return [None if value != value else round(value) for value in values.tolist()]
