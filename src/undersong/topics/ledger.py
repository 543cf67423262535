"""Every topic that a workspace has ever had, under an id that is never reused."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from undersong.core.errors import InputError
from undersong.core.topics import name_from

LIVE_STATES = ("new", "continued", "split", "returned")
MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class Record:
    """What the models have found about one topic."""

    keywords: list[str]
    signature: dict[str, float]
    """The weights of its top lemmas, by which it is known again."""
    history: list[dict[str, Any]]
    """Each change of state: `date`, `state`, and the `other` topic of a split or a merge."""
    state: str

    @property
    def is_live(self) -> bool:
        return self.state in LIVE_STATES


@dataclass(frozen=True)
class Curation:
    """What analysts have decided. It outlasts retraining and rollback."""

    names: dict[int, str] = field(default_factory=dict)
    merged_into: dict[int, int] = field(default_factory=dict)
    muted: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Ledger:
    records: dict[int, Record] = field(default_factory=dict)
    rows: list[int] = field(default_factory=list)
    """The id of each of the published model's topics."""
    curation: Curation = field(default_factory=Curation)

    def shown_as(self, topic: int) -> int:
        """The id that readers see, after analysts' merges."""
        return self.curation.merged_into.get(topic, topic)

    def name(self, topic: int) -> str:
        return self.curation.names.get(topic) or name_from(self.records[topic].keywords)

    def entries(self) -> Iterator[dict[str, Any]]:
        for topic, record in sorted(self.records.items()):
            yield {
                "topic": topic,
                "name": self.name(topic),
                "keywords": record.keywords,
                "state": record.state,
                "muted": topic in self.curation.muted,
                "shown_as": self.shown_as(topic),
                "history": record.history,
            }

    def rename(self, topic: int, name: str) -> Self:
        name = " ".join(name.split())
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            raise InputError(f"A name needs 1 to {MAX_NAME_LENGTH} characters.")
        return self._curate(names=self.curation.names | {self._shown(topic): name})

    def merge(self, target: int, others: list[int]) -> Self:
        target = self._shown(target)
        absorbed = set(map(self._shown, others)) - {target}
        if not absorbed:
            raise InputError("Name at least two different topics to merge.")
        if set(map(self.shown_as, self.rows)) <= {target, *absorbed}:
            raise InputError("That would leave a single topic, and a merge cannot be undone.")
        earlier = {
            topic: target if into in absorbed else into
            for topic, into in self.curation.merged_into.items()
        }
        return self._curate(merged_into=earlier | dict.fromkeys(absorbed, target))

    def mute(self, topics: list[int], muted: bool = True) -> Self:
        named, before = set(map(self._shown, topics)), set(self.curation.muted)
        return self._curate(muted=sorted(before | named if muted else before - named))

    def unchanged(self) -> Self:
        """After a night on which the model stayed."""
        return replace(
            self,
            records=self.records
            | {topic: replace(self.records[topic], state="continued") for topic in self.rows},
        )

    def restore(self, earlier: "Ledger", date: str | None) -> Self:
        """An earlier model's topics. Those born since go dormant, which keeps their ids taken."""
        born_since = {
            topic: moved(record, date, "dormant") if record.is_live else record
            for topic, record in self.records.items()
            if topic not in earlier.records
        }
        return replace(self, records=earlier.records | born_since, rows=earlier.rows)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        def by_id(mapping: dict[str, Any]) -> dict[int, Any]:
            return {int(topic): value for topic, value in mapping.items()}

        curation = stored["curation"]
        return cls(
            {topic: Record(**record) for topic, record in by_id(stored["records"]).items()},
            stored["rows"],
            Curation(by_id(curation["names"]), by_id(curation["merged_into"]), curation["muted"]),
        )

    def _shown(self, topic: int) -> int:
        if topic not in self.records:
            raise InputError(f"There is no topic {topic}. See `undersong topics list`.")
        return self.shown_as(topic)

    def _curate(self, **changes: Any) -> Self:
        return replace(self, curation=replace(self.curation, **changes))


def moved(record: Record, date: str | None, state: str, other: int | None = None) -> Record:
    event = [] if state == "continued" else [{"date": date, "state": state, "other": other}]
    return replace(record, state=state, history=record.history + event)
