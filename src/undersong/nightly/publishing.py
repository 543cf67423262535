"""Publish a draft: write it aside, record it in MLflow, switch `current`, then move the alias."""

import html
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time
from functools import partial
from operator import methodcaller
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import undersong
from undersong.core.progress import log
from undersong.core.topics import ShownId
from undersong.nightly.digest import digest
from undersong.report.morning import write_reports
from undersong.store.atomic import new_folder, point, share, write_json
from undersong.store.locking import new_result_name
from undersong.store.posts import POST_FILES, Tally, themed, write_posts, write_topics
from undersong.store.result import QUOTELESS_REPORT, REPORT, REPORTS, Result, write_typed
from undersong.store.state import State
from undersong.store.stories import STORY_FILES, with_headlines, write_stories
from undersong.store.summary import Feed, Findings, Signal, Summary
from undersong.store.tombstones import Tombstones
from undersong.store.workspace import Workspace
from undersong.tables.parts import Part, write_parts
from undersong.topics import storage
from undersong.topics.labeller import Labeller
from undersong.topics.ledger import Ledger
from undersong.tracking.runs import Run, Tracker
from undersong.trends.causes import CAUSE_COLUMNS, find_causes
from undersong.trends.counting import count_same_hours
from undersong.trends.stories.describing import no_stories
from undersong.trends.table import (
    measure_trends,
    merge_topics,
    remembering,
    with_history,
    with_last_day,
)

TOPIC_COLUMNS = ["topic", "name", "keywords", "posts", "share", "state", "examples", "theme"]
SIGNAL_COLUMNS = ["signal", "topic", "name", "posts", "authors", "share"]


@dataclass(frozen=True)
class Draft:
    summary: Summary
    state: State
    ledger: Ledger
    labeller: Labeller
    posts: Sequence[Part] | Result
    """Under the ids that people see, or a result whose posts and counts stay as they are."""
    quarantine: Sequence[Part]
    files: Mapping[str, Path]
    """Those that are published as they are: the model's, and the memory of stories."""
    reported: pd.DataFrame | None = None
    """The trends that nights have reported."""
    earlier_days: pd.DataFrame | None = None
    """The trends that this result shows beside its own."""
    stories: pd.DataFrame = field(default_factory=no_stories)
    """As they were found. Publishing counts them."""
    losses: list[dict[str, float]] = field(default_factory=list)


def publish(
    workspace: Workspace,
    draft: Draft,
    check: Callable[[Result], list[dict[str, str]]] | None = None,
) -> Summary:
    """`check` runs contracts on the written tables. A model that MLflow lacks is logged."""
    final = workspace.published / new_result_name()
    draft = replace(draft, ledger=draft.ledger.with_themes(draft.labeller.topics))
    labeller = replace(draft.labeller, topics=draft.ledger.naming(draft.labeller.topics))
    tracker = Tracker(workspace, draft.summary.release.experiment)
    with new_folder(final) as out:
        summary = _write_tables(out, draft, labeller)
        pq.write_table(Tombstones.load(workspace).ids(), out / "deleted.parquet")
        if check:
            contracts = summary.work.contracts + check(Result(out))
            summary = replace(summary, work=replace(summary.work, contracts=contracts))
        name = [summary.release.command, summary.training.settings["model"], summary.feed.date]
        with tracker.run(" ".join(filter(None, name))) as run:
            model_uri = summary.release.mlflow_model_uri
            if not model_uri or not tracker.has_model(model_uri):
                model_uri = run.log_model(out / "model")
            summary = summary.released(
                mlflow_run_id=run.id,
                mlflow_model_uri=model_uri,
                undersong=undersong.__version__,
                workspace=str(workspace.root),
                published_at=datetime.now(UTC).isoformat(timespec="seconds"),
            )
            write_json(out / "summary.json", summary.to_json())
            _report(Result(out), labeller)
            run.log_summary(summary, draft.losses)
            _log_without_quotes(run, Result(out))
        if tracker.is_own:  # MLflow refuses a link to a model
            shutil.copytree(
                tracker.model_folder(model_uri), out / "mlflow-model", copy_function=share
            )
    point(workspace.current, final)
    tracker.crown(model_uri)
    return summary


def renumbered(posts: Sequence[Part], ids: Mapping[Any, ShownId]) -> list[Part]:
    pairs = pa.table(
        {"old": list(ids), "new": list(ids.values())}, pa.schema({"old": "int64", "new": "int64"})
    )
    return [part.deriving("topic", ["topic"], partial(_renumber, pairs)) for part in posts]


def _renumber(pairs: pa.Table, posts: pa.Table) -> pa.ChunkedArray:
    return pc.coalesce(pairs["new"].take(pc.index_in(posts["topic"], pairs["old"])), posts["topic"])


def _write_tables(out: Path, draft: Draft, labeller: Labeller) -> Summary:
    ledger, feed, topics = draft.ledger, draft.summary.feed, labeller.topic_table()
    if isinstance(draft.posts, Result):
        tally = Tally.of(draft.posts)
        for name in (*POST_FILES, *STORY_FILES):
            share(draft.posts.folder / name, out / name)
    else:
        tally = write_posts(out, themed(draft.posts, topics), feed.timezone)
        write_stories(out, draft.stories, feed.timezone)
    for name, source in draft.files.items():
        shutil.copyfile(source, out / name)
    write_parts(out / "quarantine.parquet", map(methodcaller("read"), draft.quarantine))

    topics = tally.beside(topics)
    topics = topics.assign(state=topics["topic"].map(ledger.state))[TOPIC_COLUMNS]
    trends = _trends(Result(out), tally, topics["topic"].tolist(), feed, ledger.born())
    trends["signal"] = trends["signal"].mask(trends["topic"].isin(ledger.curation.muted))
    if draft.earlier_days is not None:
        trends = with_history(trends, merge_topics(draft.earlier_days, ledger.curation.merged_into))
    reported = trends[:0] if draft.reported is None else draft.reported
    write_topics(out, topics, labeller.topics.name_by_theme())
    tables = {
        "trends": trends,
        "reported": remembering(trends, reported) if draft.state.is_history else reported,
        "ledger": pd.DataFrame(ledger.entries()),
    }
    for name, table in tables.items():
        table.to_parquet(out / f"{name}.parquet", index=False)
    write_typed(out / "ledger.json", ledger)
    write_typed(out / "state.json", draft.state)
    storage.save(labeller, topics["posts"].tolist(), out / "model")
    findings = _with_causes(_findings(topics, trends, feed.date), Result(out), feed, labeller)
    summary = tally.into(replace(draft.summary, findings=findings))
    return with_headlines(summary, Result(out).table("stories"))


def _trends(
    result: Result, tally: Tally, topics: list[int], feed: Feed, born: list[ShownId]
) -> pd.DataFrame:
    trends = measure_trends(tally.counts, topics, feed.date, born)
    if not feed.date or not feed.until:
        return trends
    posts = (part.read() for part in result.parts("assignments"))
    counts = count_same_hours(posts, feed.timezone, time.fromisoformat(feed.until))
    return with_last_day(trends, measure_trends(counts, topics, feed.date, born), feed.date)


def _with_causes(findings: Findings, result: Result, feed: Feed, labeller: Labeller) -> Findings:
    if not feed.days:
        return findings
    rising = [signal.topic for signal in findings.signals if signal.signal != "fading"]
    posts = (part.read(CAUSE_COLUMNS) for part in result.parts("assignments"))
    causes = find_causes(posts, rising, feed.days, labeller.lexicon)
    signals = [
        replace(signal, **vars(causes[signal.topic])) if signal.topic in causes else signal
        for signal in findings.signals
    ]
    return replace(findings, signals=signals)


def _findings(topics: pd.DataFrame, trends: pd.DataFrame, day: str | None) -> Findings:
    that_day = trends[trends["date"] == date.fromisoformat(day)] if day else trends[:0]
    found = that_day.dropna(subset="signal").merge(topics[["topic", "name"]])
    found = found.sort_values("posts", ascending=False)[SIGNAL_COLUMNS]
    change = next(iter(that_day["feed_change"].dropna()), None)
    signals = [Signal(**signal) for signal in found.to_dict("records")]
    return Findings(len(topics), {}, signals, change is not None, change, topics["theme"].nunique())


def _report(result: Result, labeller: Labeller) -> None:
    """A page that cannot be drawn must not cost the night its tables."""
    try:
        write_reports(result, labeller)
    except OSError:
        raise
    except Exception as error:
        log.warning("The report failed (%s), and has only the digest.", type(error).__name__)
        # An erasure could not find a story's name in this page.
        summary = with_headlines(result.summary, no_stories())
        lines = "\n".join(["The full report could not be made.", *digest(summary)])
        page = f'<!doctype html><html><meta charset="utf-8"><pre>{html.escape(lines)}</pre></html>'
        for name in REPORTS:
            (result.folder / name).write_text(page, "utf-8")


def _log_without_quotes(run: Run, result: Result) -> None:
    """More people can read MLflow, and a post that is deleted later cannot be taken out of it."""
    with TemporaryDirectory() as scratch:
        report, topics = Path(scratch, REPORT), Path(scratch, "topics.parquet")
        share(result.folder / QUOTELESS_REPORT, report)
        result.table("topics").drop(columns="examples").to_parquet(topics, index=False)
        run.log_files([result.folder / "summary.json", report, topics])
