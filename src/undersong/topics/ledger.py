"""Every topic that a workspace has ever had, under an id that is never reused."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from undersong.core.errors import InputError
from undersong.core.topics import ShownId, TopicId, Topics, name_from
from undersong.topics.theme_ledger import ThemeLedger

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
    subject: list[str] = field(default_factory=list)
    """Its first keywords. The id goes only to a topic that is still like it."""

    @property
    def is_live(self) -> bool:
        return self.state in LIVE_STATES


@dataclass(frozen=True)
class Curation:
    """What analysts have decided. It outlasts retraining and rollback."""

    names: dict[ShownId, str] = field(default_factory=dict)
    merged_into: dict[TopicId, ShownId] = field(default_factory=dict)
    muted: list[ShownId] = field(default_factory=list)


@dataclass(frozen=True)
class Ledger:
    records: dict[TopicId, Record] = field(default_factory=dict)
    rows: list[TopicId] = field(default_factory=list)
    """The id of each of the published model's topics."""
    curation: Curation = field(default_factory=Curation)
    set_aside: list[TopicId] = field(default_factory=list)
    """The topics of other feeds that the workspace has seen. Only if they return are they shown."""
    themes: ThemeLedger = field(default_factory=ThemeLedger)

    def shown_as(self, topic: TopicId) -> ShownId:
        return self.curation.merged_into.get(topic, ShownId(topic))

    def name(self, topic: TopicId) -> str:
        return self.curation.names.get(ShownId(topic)) or name_from(self.records[topic].keywords)

    def naming(self, topics: Topics) -> Topics:
        """The published model's topics, under the ids, names and themes that people see."""
        return self.themes.naming(self._as_shown(topics))

    def with_themes(self, topics: Topics) -> Self:
        """For each of the published model's topics. Its own themes are only a proposal."""
        return replace(self, themes=self.themes.admitting(self._as_shown(topics), topics.themes))

    def state(self, topic: ShownId) -> str:
        """A topic that analysts merged others into goes on for as long as any of them does."""
        record = self.records[topic]
        return (
            "muted"
            if topic in self.curation.muted
            else record.state
            if record.is_live
            else "continued"
        )

    def born(self) -> list[ShownId]:
        """Those that are news tonight. On a feed's first night, none is."""
        states = {topic: self.state(topic) for topic in map(self.shown_as, self.rows)}
        known = (r for topic, r in self.records.items() if topic not in self.set_aside)
        if all(record.state == "new" for record in known):
            return []
        return [topic for topic, state in states.items() if state in ("new", "split", "returned")]

    def entries(self) -> Iterator[dict[str, Any]]:
        for topic in sorted(self.records.keys() - self.set_aside):
            record = self.records[topic]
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

    def merge(self, target: int, others: Sequence[int]) -> Self:
        heir = self._shown(target)
        absorbed = set(map(self._shown, others)) - {heir}
        if not absorbed:
            raise InputError("Name at least two different topics to merge.")
        if set(map(self.shown_as, self.rows)) <= {heir, *absorbed}:
            raise InputError("That would leave a single topic, and a merge cannot be undone.")
        earlier = {
            topic: heir if into in absorbed else into
            for topic, into in self.curation.merged_into.items()
        }
        return self._curate(merged_into=earlier | dict.fromkeys(absorbed, heir))

    def mute(self, topics: Sequence[int], muted: bool = True) -> Self:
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
        is_same_feed = set(earlier.rows).isdisjoint(self.set_aside)
        set_aside = earlier.set_aside + ([] if is_same_feed else list(born_since))
        records, themes = earlier.records | born_since, self.themes.restore(earlier.themes)
        return replace(self, records=records, rows=earlier.rows, set_aside=set_aside, themes=themes)

    def after(self, earlier: "Ledger", shares_posts: bool) -> Self:
        """With no post and few topics in common with the `earlier`, this is another feed."""
        continued = set(self.rows) & set(earlier.rows)
        is_same_feed = shares_posts or 2 * len(continued) >= len(earlier.rows)
        others = self.set_aside if is_same_feed else earlier.records
        return replace(self, set_aside=sorted(set(others) - set(self.rows)))

    def _as_shown(self, topics: Topics) -> Topics:
        ids = list(map(self.shown_as, self.rows))
        return replace(topics, ids=ids, names=list(map(self.name, ids)))

    def _shown(self, typed: int) -> ShownId:
        topic = TopicId(typed)
        if topic not in self.records:
            raise InputError(f"There is no topic {topic}. See `undersong topics list`.")
        return self.shown_as(topic)

    def _curate(self, **changes: Any) -> Self:
        return replace(self, curation=replace(self.curation, **changes))


def moved(record: Record, date: str | None, state: str, other: TopicId | None = None) -> Record:
    event = [] if state == "continued" else [{"date": date, "state": state, "other": other}]
    return replace(record, state=state, history=record.history + event)
