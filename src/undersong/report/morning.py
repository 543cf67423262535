"""The morning report: what changed, every topic, and how the run went."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from undersong.report.atlas import Atlas
from undersong.report.changes import Changes
from undersong.report.lineage import Lineage
from undersong.report.page import Page, render_page
from undersong.report.sampling import sample_posts
from undersong.report.stories import story_cards
from undersong.report.timeline import Timeline
from undersong.store.result import QUOTELESS_REPORT, REPORT, Result
from undersong.topics.labeller import Labeller
from undersong.topics.themes import theme_table
from undersong.trends.window import Window

PARTS = ("changes", "trends", "map", "topics", "groups")
RELATED = 3
SPARK_HEIGHT = 24
COLOURS = 30
"""--g0 to --g29 in the style sheet."""


def write_reports(result: Result, labeller: Labeller) -> None:
    """Add the report and its copy without quotes to a result, whose ids `labeller` gives."""
    summary, topics, ledger = result.summary, result.table("topics"), result.table("ledger")
    context = report_context(
        labeller,
        topics[topics["state"] != "muted"],
        result.table("trends"),
        sample_posts(result.folder / "assignments.parquet"),
        summary.feed.rows.posts,
        summary.feed.days,
    )
    context |= {"summary": summary.to_json(), "lineage": Lineage(ledger)}
    context["stories"] = story_cards(result)
    for name, quoting in ((REPORT, True), (QUOTELESS_REPORT, False)):
        Page(render_page("morning", **context | {"quoting": quoting})).save(result.folder / name)


def report_context(
    labeller: Labeller,
    topics: pd.DataFrame,
    trends: pd.DataFrame,
    sample: pd.DataFrame,
    posts: int,
    window: Window | None,
    parts: Sequence[str] = PARTS,
) -> dict[str, Any]:
    """For `templates/morning.html`. A notebook may ask for a single one of the `parts`."""
    topics = topics.sort_values("posts", ascending=False, kind="stable")
    ids, rows = topics["topic"].tolist(), topics.to_dict("records")
    daily = Timeline.daily(trends, ids)
    timeline = daily.overview(window.first) if ids and window else None
    changes = window and Changes(window, trends, daily, sample)
    themes = theme_table(topics, labeller.topics.name_by_theme())
    themes = themes.sort_values("posts", ascending=False, kind="stable")
    points = None
    if ids:
        atlas = Atlas(labeller, ids, sample)
        places = pd.Index(themes["theme"]).get_indexer(topics["theme"])
        points = atlas.map(places) if "map" in parts and atlas.texts else None
        shades = topics.groupby("theme").cumcount()
        for row, place, shade, near in zip(
            rows, places.tolist(), shades, atlas.related(RELATED), strict=True
        ):
            row |= {"theme_place": place, "group": place % COLOURS, "shade": shade}
            row["related"] = [ids[other] for other in near]
            row["today"] = changes and changes.topics.get(row["topic"])
            row["spark"] = timeline and _spark(timeline.heights(row["topic"], SPARK_HEIGHT))
    return {
        "parts": parts,
        "quoting": True,
        "summary": None,
        "lineage": None,
        "stories": [],
        "posts": posts,
        "window": window,
        "topics": dict(zip(ids, rows, strict=True)),
        "themes": themes.to_dict("records"),
        "changes": changes,
        "timeline": timeline and timeline.to_json(trends),
        "points": points,
    }


def _spark(heights: list[int | None]) -> str:
    """An SVG path, with the pen lifted where there is no data. A lone point is a dot."""
    return "".join(
        f"M{x} {SPARK_HEIGHT - y}h0" if before is None else f"L{x} {SPARK_HEIGHT - y}"
        for x, (before, y) in enumerate(zip([None, *heights], heights, strict=False))
        if y is not None
    )
