"""Write a result's stories, so that they say and quote only what its posts do."""

import html
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import regex

from undersong.feeds.schema import TEXT, TIME
from undersong.store.atomic import new_file
from undersong.store.summary import Headline, Summary
from undersong.tables.parts import Part, parts_of
from undersong.text.clean import clean
from undersong.trends.stories.describing import COPIES
from undersong.trends.stories.figures import COUNTED_COLUMNS, count_stories
from undersong.trends.stories.naming import MAX_CHARACTERS, unnamed

STORY_FILES = ("stories.parquet", "story-hours.parquet")
_SCHEMA = pa.schema(
    {
        "story": pa.int64(),
        "name": TEXT,
        "keywords": pa.list_(pa.string()),
        "began": TIME,
        "state": TEXT,
        "posts": pa.int64(),
        "authors": pa.int64(),
        "topic": pa.int64(),
        "copies": pa.float64(),
        "examples": pa.list_(pa.string()),
        "last_day": pa.date32(),
        "last_day_posts": pa.int64(),
        "last_day_authors": pa.int64(),
    }
)
_NAME_IN_PAGE = regex.compile(r'(?<=<bdi data-story="(?P<story>\d+)">)[^<]*')
_DESCRIBED = ["story", "name", "keywords", "began", "state", "examples"]


def write_stories(out: Path, described: pd.DataFrame, zone: str) -> None:
    """Writes `STORY_FILES`: the `described` stories, counted on the assignments in `out`."""
    posts = parts_of(out / "assignments.parquet")
    figures, course = count_stories((part.read(COUNTED_COLUMNS) for part in posts), zone)
    stories = described[_DESCRIBED].merge(figures)  # one without posts goes
    before = described.set_index("story").loc[stories["story"]].set_index(stories.index)
    stories.loc[stories["last_day"] < before["last_day"], "state"] = "ended"
    for at in stories.index[stories["posts"] < before["posts"]]:
        for column, value in _still_said(stories.loc[at], posts).items():
            stories.at[at, column] = value
    tables = pa.Table.from_pandas(stories, _SCHEMA, preserve_index=False), pa.table(course)
    for name, table in zip(STORY_FILES, tables, strict=True):
        with new_file(out / name) as aside:
            pq.write_table(table, aside)


def without_stories(posts: Sequence[Part]) -> list[Part]:
    """With the columns that the search for stories would have added."""

    def filled(value: pa.Scalar, rows: pa.Table) -> pa.Array:
        return pa.repeat(value, len(rows))

    for name, value in (("story", pa.scalar(None, pa.int64())), ("is_copy", pa.scalar(False))):
        posts = [part.deriving(name, ["time"], partial(filled, value)) for part in posts]
    return list(posts)


def with_headlines(summary: Summary, stories: pd.DataFrame) -> Summary:
    """The stories that have posts on its day. A signal keeps only such stories as its causes."""
    stories = stories[stories["last_day"].astype("str") == summary.feed.date]
    headlines = [
        Headline(
            row["story"],
            row["name"],
            row["state"],
            row["last_day_posts"],
            row["last_day_authors"],
            row["topic"],
            is_copies=row["copies"] >= COPIES,
        )
        for row in stories.astype(object).where(stories.notna(), None).to_dict("records")
    ]
    known = {headline.story for headline in headlines if not headline.is_copies}
    signals = [
        replace(signal, stories=[story for story in signal.stories if story in known])
        for signal in summary.findings.signals
    ]
    return replace(summary, findings=replace(summary.findings, stories=headlines, signals=signals))


def with_names(page: str, stories: pd.DataFrame) -> str:
    """A report, with each story under the name that it has now."""
    names = stories.set_index("story")["name"]

    def renamed(found: regex.Match[str]) -> str:
        story = int(found["story"])
        return html.escape(names.get(story, unnamed(story)))

    return _NAME_IN_PAGE.sub(renamed, page)


def _still_said(story: pd.Series, posts: Sequence[Part]) -> dict[str, Any]:
    """Of a story that has lost posts: the examples and phrases that the others still hold."""
    phrases = story["name"].split(", ")
    unseen = {_letters(phrase) for phrase in (*phrases, *story["keywords"])}
    quoted: set[str] = set()
    openings = {example[:MAX_CHARACTERS] for example in story["examples"]}
    for part in posts:
        is_own = pc.equal(part.read(["story"])["story"], story["story"])
        if pc.any(is_own).as_py():
            own = part.read(["text"])["text"].filter(is_own)
            quoted |= openings.intersection(text[:MAX_CHARACTERS] for text in own.to_pylist())
            if unseen:
                said = " ".join(map(_letters, own.to_pylist() + clean(own).to_pylist()))
                unseen = {phrase for phrase in unseen if phrase not in said}

    def left(phrases: Sequence[str]) -> list[str]:
        return [phrase for phrase in phrases if _letters(phrase) not in unseen]

    return {
        "name": ", ".join(left(phrases)) or unnamed(story["story"]),
        "keywords": left(story["keywords"]),
        "examples": [text for text in story["examples"] if text[:MAX_CHARACTERS] in quoted],
    }


def _letters(text: str) -> str:
    return regex.sub(r"\W", "", text).lower()
