"""The tables that analysts read, with their renames, merges and mutes applied."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from undersong.core.parts import Part, frames, with_column
from undersong.store.result import Draft, Summary
from undersong.topics.examples import choose_examples
from undersong.topics.labeller import Labeller
from undersong.topics.ledger import Ledger
from undersong.trends.table import measure_trends, merge_topics, with_history

ASSIGNMENT_COLUMNS = ["id", "time", "text", "topic", "confidence", "status", "author", "label"]


@dataclass(frozen=True)
class Tables:
    labeller: Labeller
    assignments: list[Part]
    statuses: Counter[str]
    topics: pd.DataFrame
    trends: pd.DataFrame

    @classmethod
    def of(cls, draft: Draft) -> Self:
        ledger = draft.ledger
        ids = [ledger.shown_as(topic) for topic in ledger.rows]
        named = replace(draft.labeller.topics, ids=ids, names=[ledger.name(topic) for topic in ids])
        labeller = replace(draft.labeller, topics=named)
        assignments = renumbered(draft.posts, ledger.curation.merged_into)
        statuses = _count(assignments, "status")
        topics = _topics(labeller, ledger, assignments)
        return cls(labeller, assignments, statuses, topics, _trends(draft, assignments, topics))

    def facts(self, day: str | None) -> Summary:
        """What the summary says about the tables, and about their last `day`."""
        posts, statuses = self.statuses.total(), dict(self.statuses.most_common())
        that_day = (
            self.trends[self.trends["date"] == date.fromisoformat(day)] if day else self.trends[:0]
        )
        signals = that_day.dropna(subset="signal").merge(self.topics[["topic", "name"]])
        signals = signals.sort_values("posts", ascending=False)[
            ["signal", "topic", "name", "posts", "authors", "share"]
        ]
        change = next(iter(that_day["feed_change"].dropna()), None)
        assigned = statuses.get("assigned", 0)
        return {
            "rows": {"posts": posts, "assigned": assigned, "unassigned": posts - assigned},
            "statuses": statuses,
            "topics": len(self.topics),
            "signals": signals.to_dict("records"),
            "feed_change": change is not None,
            "feed_change_reason": change,
        }


def renumbered(posts: list[Part], ids: Mapping[int, int]) -> list[Part]:
    return [part.then(partial(_renumber, ids)) for part in posts]


def _renumber(ids: Mapping[int, int], posts: pa.Table) -> pa.Table:
    if "topic" not in posts.column_names:
        return posts
    topics, places = np.unique(posts["topic"], return_inverse=True)
    new = pa.array([ids.get(topic, topic) for topic in topics.tolist()], pa.int64())
    return with_column(posts, "topic", new.take(places))


def _count(posts: list[Part], column: str) -> Counter[Any]:
    counts = (Counter(part[column].value_counts().to_dict()) for part in frames(posts, column))
    return sum(counts, Counter())


def _topics(labeller: Labeller, ledger: Ledger, assignments: list[Part]) -> pd.DataFrame:
    sizes = _count(assignments, "topic")
    topics = labeller.topic_table([sizes[topic] for topic in dict.fromkeys(labeller.topics.ids)])
    examples = choose_examples(frames(assignments, "topic", "confidence", "text"))
    muted = topics["topic"].isin(ledger.curation.muted)
    records = [ledger.records[topic] for topic in topics["topic"]]
    # A topic that analysts merged others into goes on for as long as any of them does.
    states = pd.Series([record.state if record.is_live else "continued" for record in records])
    return topics.assign(
        share=topics["posts"] / max(sizes.total(), 1),
        state=states.mask(muted, "muted"),
        examples=[examples.get(topic, []) for topic in topics["topic"]],
    )


def _trends(draft: Draft, assignments: list[Part], topics: pd.DataFrame) -> pd.DataFrame:
    summary, curation = draft.summary, draft.ledger.curation
    is_first = all(record.state == "new" for record in draft.ledger.records.values())
    born = (
        []
        if is_first
        else topics["topic"][topics["state"].isin(["new", "split", "returned"])].tolist()
    )
    posts = frames(assignments, "time", "topic", "author", "text")
    trends = measure_trends(posts, topics["topic"].tolist(), summary["timezone"], born)
    trends["signal"] = trends["signal"].mask(trends["topic"].isin(curation.muted))
    if draft.reported is None:
        return trends
    return with_history(trends, merge_topics(draft.reported, curation.merged_into))
