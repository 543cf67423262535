"""What changed on the reported day, and in the week before it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from undersong.report.timeline import Timeline
from undersong.topics.examples import choose_examples
from undersong.trends.table import BASELINE_DAYS
from undersong.trends.window import Window, local_days

SIGNALS = ("new", "rising", "fading")
MAX_CARDS = 9
LEAD_UP_DAYS = 14


@dataclass(frozen=True)
class Changes:
    window: Window
    trends: pd.DataFrame
    daily: Timeline
    sample: pd.DataFrame

    @cached_property
    def day(self) -> pd.Period:
        return pd.Period(self.window.last, "D")

    @property
    def posts(self) -> int:
        return int(self.daily.totals.fillna(0).get(self.day, 0))

    @property
    def usual_posts(self) -> float | None:
        """None if there is no earlier day to compare with."""
        return float(self._earlier.mean()) if len(self._earlier) else None

    @cached_property
    def topics(self) -> dict[int, dict[str, Any]]:
        """Each shown topic's row of the day's trends, with its `usual` share and the `move`."""
        rows = self._recent[self._recent["date"] == self.window.last].set_index("topic", drop=False)
        usual = self.daily.posts.loc[self._earlier.index].sum() / self._earlier.sum()
        rows = rows.assign(usual=usual.reindex(rows.index))
        rows = rows.assign(move=rows["share"] - rows["usual"])
        return rows.astype(object).where(rows.notna(), None).to_dict("index")

    @cached_property
    def signals(self) -> list[dict[str, Any]]:
        """New topics first, and the largest moves first within a kind."""
        found = [row for row in self.topics.values() if row["signal"]]
        return sorted(found, key=lambda row: (SIGNALS.index(row["signal"]), -abs(row["move"] or 0)))

    @cached_property
    def cards(self) -> list[dict[str, Any]]:
        """The first signals, with the days that led up to them and the day's own examples."""
        told = self.signals[:MAX_CARDS]
        posts = self.sample[self.sample["topic"].isin([row["topic"] for row in told])]
        on_the_day = local_days(posts["time"], self.window.zone) == self.window.last
        examples = choose_examples(posts[on_the_day])
        return [
            row
            | {"heights": self.lead_up.heights(row["topic"], 100)}
            | {"examples": examples.get(row["topic"], [])}
            for row in told
        ]

    @cached_property
    def lead_up(self) -> Timeline:
        return self.daily.between(self.day - (LEAD_UP_DAYS - 1), self.day)

    @property
    def moves(self) -> list[dict[str, Any]]:
        """Signal or not, the largest first."""
        moved = [row for row in self.topics.values() if row["move"]]
        return sorted(moved, key=lambda row: -abs(row["move"]))

    @property
    def week(self) -> list[dict[str, Any]]:
        """The signals and feed changes of the days before, the latest first."""
        rows = self._recent[self._recent["date"] < self.window.last]
        changes = rows.dropna(subset="feed_change").drop_duplicates("date")
        signals = rows.dropna(subset="signal").sort_values("posts", ascending=False, kind="stable")
        events = changes[["date", "feed_change"]].to_dict("records")
        events += signals[["date", "signal", "topic"]].to_dict("records")
        return sorted(events, key=lambda event: event["date"], reverse=True)

    @cached_property
    def _recent(self) -> pd.DataFrame:
        recent = self.trends[self.trends["date"] >= (self.day - BASELINE_DAYS).start_time.date()]
        return recent[recent["topic"].isin(self.daily.posts.columns)].astype({"date": "str"})

    @cached_property
    def _earlier(self) -> pd.Series:
        """The posts of the days that the signals were tested against."""
        first = max(pd.Period(self.window.first, "D"), self.day - BASELINE_DAYS)
        totals = self.daily.totals.dropna()
        return totals[(totals.index >= first) & (totals.index < self.day)]
