"""The report and its charts for a model in memory, without a workspace."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import pandas as pd
import pyarrow as pa

from undersong.core.errors import InputError
from undersong.report.morning import PARTS, report_context
from undersong.report.page import Page, render_page
from undersong.store.posts import Tally
from undersong.text.clean import as_column, clean
from undersong.topics.examples import MAX_CHARACTERS, choose_examples
from undersong.topics.labeller import Labeller
from undersong.trends.counting import count_posts
from undersong.trends.table import measure_trends
from undersong.trends.window import count_days, period

HEIGHTS = {None: 800, "trends": 520, "map": 720, "groups": 520}
Column = Iterable[Any] | None


def draw(
    labeller: Labeller,
    texts: Iterable[str | None],
    times: Column = None,
    authors: Column = None,
    part: str | None = None,
) -> Page:
    """The whole report, or one `part` of it."""
    column = as_column(texts)
    posts = labeller.assign(clean(column)).assign(text=pd.array(column, dtype="str"))
    posts["time"] = _wall_clock(_beside(posts, "times", times))
    posts["author"] = _beside(posts, "authors", authors).astype("str")
    tally = Tally(count_posts([pa.table(posts)], "UTC"), choose_examples(posts))
    topics = tally.beside(labeller.topic_table())
    window = period(count_days(posts["time"], "UTC"), "UTC", datetime.now(UTC))
    trends = measure_trends(
        tally.counts, topics["topic"].tolist(), window.last if window else None, []
    )
    if part == "trends" and trends["date"].nunique() < 2:
        raise InputError("Trends need posts from two days or more.")
    if part == "map" and not topics["posts"].any():
        raise InputError("None of these texts has a topic, so there is nothing to map.")
    sample = posts.assign(text=posts["text"].str[: MAX_CHARACTERS + 1])
    parts = [part] if part else PARTS
    context = report_context(labeller, topics, trends, sample, len(posts), window, parts)
    return Page(render_page("morning", **context), HEIGHTS[part])


def _beside(posts: pd.DataFrame, name: str, values: Column) -> pd.Series:
    """By position, whatever a Series' index."""
    if values is None:
        return pd.Series(None, posts.index, object)
    column = pd.Series(values)
    if len(column) != len(posts):
        raise InputError(f"There are {len(posts):,} texts and {len(column):,} {name}.")
    return column.set_axis(posts.index)


def _wall_clock(times: pd.Series) -> pd.Series:
    """Days are those of the times' own zone; a time without one is taken as written."""
    problem = "Pass times as datetimes or ISO 8601 in one time zone, such as `posts.time`."
    if pd.api.types.is_numeric_dtype(times):
        raise InputError(problem)
    try:
        return pd.to_datetime(times, format="ISO8601").dt.tz_localize(None).dt.tz_localize("UTC")
    except (ValueError, TypeError):
        raise InputError(problem) from None
