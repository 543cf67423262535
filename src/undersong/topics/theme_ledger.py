"""The part of the ledger that keeps themes: their lasting ids, their names and their topics."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Self

from undersong.core.topics import ThemeId, TopicId, Topics
from undersong.topics.theme_names import Wording, likeness, theme_name, wording

MAX_LIVE_THEMES = 28
"""No theme is founded beyond it. A topic that returns may still bring its own back."""
SAME_THEME = 0.5
"""New topics whose wording is this like a known theme's carry it on, and found no twin."""
SAME_NAME = 0.35
"""A theme keeps its name while its wording is this like the one that it was named for."""


@dataclass(frozen=True)
class Theme:
    name: str
    named_for: Wording


@dataclass(frozen=True)
class ThemeLedger:
    records: dict[ThemeId, Theme] = field(default_factory=dict)
    """Ids are handed out in order, and never dropped."""
    of_topic: dict[TopicId, ThemeId] = field(default_factory=dict)
    """Given once. A topic that analysts merged goes by the id that it is shown as."""

    def naming(self, topics: Topics) -> Topics:
        themes = [self.of_topic[topic] for topic in topics.ids]
        return replace(topics, themes=themes, theme_names=[self.records[t].name for t in themes])

    def admitting(self, topics: Topics, groups: Sequence[int]) -> Self:
        """With a theme for each of the `topics` that has none, by the `groups` of their model."""
        of_topic, unused = dict(self.of_topic), map(ThemeId, count(len(self.records)))
        by_size = sorted(_rows_by(groups).values(), key=lambda rows: -_size(topics, rows))
        for rows in by_size:
            if not (new := [row for row in rows if topics.ids[row] not in of_topic]):
                continue
            company: Counter[ThemeId] = Counter()
            for row in sorted(set(rows) - set(new)):
                company[of_topic[topics.ids[row]]] += topics.sizes[row]
            words, live = _wording(topics, rows), _wordings(topics, of_topic)
            has_room = len(live) < MAX_LIVE_THEMES
            known = (
                {id: record.named_for for id, record in self.records.items()} if has_room else {}
            )
            known |= {id: now for id, now in live.items() if id in self.records}
            twins = {id: its for id, its in known.items() if likeness(words, its) >= SAME_THEME}
            if company and (company.total() >= _size(topics, new) or not (has_room or twins)):
                theme = company.most_common(1)[0][0]
            elif twins or not has_room:
                theme = _nearest(words, twins or live)
            else:
                theme = next(unused)
            of_topic |= {topics.ids[row]: theme for row in new}
        return replace(self, records=self._named(_wordings(topics, of_topic)), of_topic=of_topic)

    def restore(self, earlier: "ThemeLedger") -> Self:
        """The earlier names. Themes that were founded since keep their ids taken."""
        return replace(self, records=self.records | earlier.records)

    def _named(self, live: Mapping[ThemeId, Wording]) -> dict[ThemeId, Theme]:
        records = dict(self.records)
        for theme, words in sorted(live.items()):
            old = records.get(theme)
            taken = [record.name for id, record in records.items() if id != theme]
            if not old or old.name in taken or likeness(old.named_for, words) < SAME_NAME:
                others = [its for id, its in live.items() if id != theme]
                records[theme] = Theme(theme_name(words, others, taken), words)
        return records


def _nearest(words: Wording, themes: Mapping[ThemeId, Wording]) -> ThemeId:
    return max(themes, key=lambda theme: likeness(words, themes[theme]))


def _wordings(topics: Topics, of_topic: Mapping[TopicId, ThemeId]) -> dict[ThemeId, Wording]:
    """Of each theme that holds any of the `topics`."""
    held = _rows_by(of_topic.get(topic, -1) for topic in topics.ids)
    return {ThemeId(id): _wording(topics, rows) for id, rows in held.items() if id >= 0}


def _wording(topics: Topics, rows: list[int]) -> Wording:
    return wording((topics.keywords[row] for row in rows), (topics.sizes[row] for row in rows))


def _size(topics: Topics, rows: list[int]) -> int:
    return sum(topics.sizes[row] for row in rows)


def _rows_by(groups: Iterable[int]) -> dict[int, list[int]]:
    rows = defaultdict(list)
    for row, group in enumerate(groups):
        rows[group].append(row)
    return rows
