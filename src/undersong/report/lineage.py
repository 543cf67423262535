"""Where each topic came from and went, as the ledger has it."""

from collections import defaultdict
from dataclasses import dataclass

import pandas as pd

from undersong.topics.ledger import LIVE_STATES

SEEN_FROM_THE_OTHER = {"split": "parent", "merged": "heir"}


@dataclass(frozen=True)
class Event:
    topic: int
    date: str | None
    kind: str
    """A state of the ledger; `parent` or `heir` of the `other`; or `joined` with it by hand."""
    other: int | None


class Lineage:
    """Muted topics are left out, also from the stories of others."""

    def __init__(self, ledger: pd.DataFrame) -> None:
        muted = ledger["shown_as"].isin(ledger["topic"][ledger["muted"]])
        shown = ledger[~muted]
        self.names: dict[int, str] = dict(zip(shown["topic"], shown["name"], strict=True))
        self.events: dict[int, list[Event]] = defaultdict(list)
        own = [event for row in shown.itertuples() for event in self._read(row.topic, row.history)]
        for event in sorted(own, key=lambda event: event.date or ""):
            self.events[event.topic].append(event)
            if event.other is not None:
                kind = SEEN_FROM_THE_OTHER[event.kind]
                self.events[event.other].append(Event(event.other, event.date, kind, event.topic))
        for row in shown[shown["shown_as"] != shown["topic"]].itertuples():
            self.events[row.shown_as].append(Event(row.shown_as, None, "joined", row.topic))
        self._own = own
        self._ended = set(shown["topic"][~shown["state"].isin(LIVE_STATES)])

    def on(self, date: str | None) -> list[Event]:
        """The first night's topics are all new, which is no news."""
        events = [event for event in self._own if event.date == date]
        return events if len(events) < len(self._own) else []

    def endings(self, shown: list[int]) -> list[Event]:
        """How the topics that are no longer shown ended, the latest first."""
        gone = self._ended - set(shown)
        last = {event.topic: event for event in self._own if event.topic in gone}
        return sorted(last.values(), key=lambda event: event.date or "", reverse=True)

    def _read(self, topic: int, history: list[dict]) -> list[Event]:
        known = [int(past["other"]) if past["other"] in self.names else None for past in history]
        return [
            Event(topic, past["date"], past["state"], other)
            for past, other in zip(history, known, strict=True)
        ]
