"""Write a result's posts, and count them on the way: the one pass that publishing makes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from undersong.core.topics import ThemeId
from undersong.feeds.schema import LINK_COLUMNS, labelled_columns
from undersong.store.atomic import new_file
from undersong.store.result import Result
from undersong.store.summary import Summary
from undersong.tables.parts import Part
from undersong.topics.examples import add_candidates, choose_examples
from undersong.topics.labeller import NO_TOPIC
from undersong.topics.themes import theme_table
from undersong.trends.counting import count_posts, posts_by
from undersong.trends.off_topic import off_topic_shares

ASSIGNMENT_COLUMNS = [*labelled_columns("topic", "confidence", "status"), "theme"]
ASSIGNMENT_COLUMNS += ["story", "is_copy"]
_TABLES = {"assignments.parquet": ASSIGNMENT_COLUMNS, "links.parquet": LINK_COLUMNS}
POST_FILES = (*_TABLES, "counts.parquet")
TOPIC_FILES = ("themes.parquet", "topics.parquet")


@dataclass(frozen=True)
class Tally:
    counts: pd.DataFrame
    examples: dict[int, list[str]]

    @classmethod
    def of(cls, result: Result) -> Self:
        examples = result.table("topics").set_index("topic")["examples"].map(list).to_dict()
        return cls(result.table("counts"), examples)

    def beside(self, topics: pd.DataFrame) -> pd.DataFrame:
        """`topics` with each one's `posts`, `share` and `examples`."""
        sizes = posts_by(self.counts, "topic")
        posts = pd.Series([sizes.get(topic, 0) for topic in topics["topic"]], topics.index)
        return topics.assign(
            posts=posts,
            share=posts / max(sum(sizes.values()), 1),
            examples=[self.examples.get(topic, []) for topic in topics["topic"]],
        )

    def into(self, summary: Summary) -> Summary:
        statuses = posts_by(self.counts, "status")
        rows = summary.feed.rows.counted(sum(statuses.values()), statuses.get("assigned", 0))
        findings = replace(summary.findings, statuses=statuses)
        feed, work = replace(summary.feed, rows=rows), summary.work
        if feed.date:
            work = replace(work, drift=work.drift | off_topic_shares(self.counts, feed.date))
        return replace(summary, feed=feed, work=work, findings=findings)


def themed(posts: Sequence[Part], topics: pd.DataFrame) -> list[Part]:
    """Each with the `theme` that its topic has in `topics`."""
    ids, themes = (pa.array(topics[column], pa.int64()) for column in ("topic", "theme"))

    def theme(rows: pa.Table) -> pa.ChunkedArray:
        return themes.take(pc.index_in(rows["topic"], ids)).fill_null(NO_TOPIC)

    return [part.deriving("theme", ["topic"], theme) for part in posts]


def write_topics(out: Path, topics: pd.DataFrame, theme_names: Mapping[ThemeId, str]) -> None:
    """Writes `TOPIC_FILES` together, so that a theme's counts are always its topics'."""
    for name, table in zip(TOPIC_FILES, (theme_table(topics, theme_names), topics), strict=True):
        with new_file(out / name) as aside:
            table.to_parquet(aside, index=False)


def write_posts(out: Path, posts: Sequence[Part], zone: str) -> Tally:
    """Writes `POST_FILES`."""
    candidates = None

    def written() -> Iterator[pa.Table]:
        nonlocal candidates
        writers: dict[str, pq.ParquetWriter] = {}
        with ExitStack() as stack:
            for part in posts:
                rows = part.read([*ASSIGNMENT_COLUMNS, *LINK_COLUMNS])
                for name, columns in _TABLES.items():
                    table = rows.select(columns)
                    if name not in writers:
                        writers[name] = stack.enter_context(
                            pq.ParquetWriter(out / name, table.schema)
                        )
                    writers[name].write_table(table, max(len(table), 1))
                candidates = add_candidates(
                    candidates, rows.select(["topic", "confidence", "text"]).to_pandas()
                )
                yield rows

    counts = count_posts(written(), zone)
    counts.to_parquet(out / "counts.parquet", index=False)
    return Tally(counts, choose_examples(candidates))
