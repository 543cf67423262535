"""Format 2 keeps state, links and counts beside a result, and no quotes outside it."""

from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from undersong.core.errors import DamageError
from undersong.feeds.schema import LINK_COLUMNS, ROW_SCHEMA
from undersong.store.atomic import new_file, read_json, remove
from undersong.store.erasure import (
    readable_results,
    remove_stages,
    trace_results,
)
from undersong.store.result import QUOTELESS_REPORT, REPORT, Result, write_typed
from undersong.store.state import Layout, Night, State
from undersong.store.tombstones import Tombstones
from undersong.store.workspace import Workspace
from undersong.tables.database import database, load
from undersong.tables.parts import Part, frames, with_column, write_parts
from undersong.trends.counting import count_posts

_LACK_OF_POSTS = ("There are no posts", "Too little", "Too few")
# The first post with a text is taken for the original. Short texts are alike by chance.
_POSTS = "SELECT row, id, time, CASE WHEN strlen(text) >= 30 THEN hash(text) END AS words FROM part"
_LINKS = """
SELECT 0 AS revision, NULL AS identity,
    CASE WHEN words IS NOT NULL AND id != original THEN [original] END AS deleted_with
FROM (SELECT *, first(id) OVER (PARTITION BY words ORDER BY time, id) AS original FROM posts)
ORDER BY row
"""


def complete_results(workspace: Workspace) -> None:
    remove_stages(workspace)
    remove(workspace.prefect_home / "storage")  # pickled errors, which may quote posts
    for copy in workspace.published.glob("copied-*"):  # what was left of a copied link
        remove(copy)
    last_with_posts = None
    for result in map(Result, workspace.result_folders()):
        with suppress(DamageError):  # it is reported when it is needed
            state = _state(result, last_with_posts)
            write_typed(result.folder / "state.json", state)
            last_with_posts = state.stands_in_for or result.name
            _add_files(result)
    for topics in workspace.mlflow_artifacts.glob("*/artifacts/topics.parquet"):
        _remove_quotes(topics)


def catch_up(workspace: Workspace) -> None:
    """With the deletions and digests that format 1 kept no track of."""
    if current := Result.current(workspace):
        with suppress(DamageError):
            _erase_known_deletions(workspace, current)
        if not workspace.announced.exists():
            workspace.announced.write_text(current.name)


def _state(result: Result, last_with_posts: str | None) -> State:
    """Format 1 kept it in the summary."""
    summary, stored = result.summary, read_json(result.folder / "summary.json")
    nights = {day: Night(n["verdict"], n["reason"]) for day, n in stored.get("nights", {}).items()}
    read = filter(None, map(Layout.of, summary.feed.data.files))
    layouts = {str(layout.columns): layout for layout in read}
    return State(
        nights,
        layouts=list(layouts.values()) if nights else [],
        previous=stored.get("previous"),
        stands_in_for=last_with_posts
        if summary.work.gate.reason.startswith(_LACK_OF_POSTS)
        else None,
        has_all_links=False,
    )


def _add_files(result: Result) -> None:
    folder, feed = result.folder, result.summary.feed
    with new_file(folder / "reported.parquet") as aside:
        result.table("trends").to_parquet(aside, index=False)
    _write_list_of_topics(result.table("topics"), folder / QUOTELESS_REPORT)
    posts = result.parts("assignments")
    with new_file(folder / "links.parquet") as aside:
        _write_links(result, aside)
    with new_file(folder / "counts.parquet") as aside:
        count_posts((part.read() for part in posts), feed.timezone).to_parquet(aside, index=False)
    quarantine = result.parts("quarantine")
    if "deleted_with" not in quarantine[0].read().column_names:
        with new_file(folder / "quarantine.parquet") as aside:
            write_parts(aside, (_unlinked(part.read()) for part in quarantine))


def _unlinked(rows: pa.Table) -> pa.Table:
    for name in LINK_COLUMNS:
        rows = with_column(rows, name, pa.nulls(len(rows), ROW_SCHEMA.field(name).type))
    return rows


def _write_links(result: Result, path: Path) -> None:
    """Format 1 did not keep what a platform's post reposts, but gave it the original's text."""
    posts = result.parts("assignments")
    if not any(file.get("platforms") for file in result.summary.feed.data.files):
        write_parts(path, (_unlinked(part.read(["id"])).select(LINK_COLUMNS) for part in posts))
        return
    with database() as db:
        load(db, "posts", _POSTS, (part.read(["id", "time", "text"]) for part in posts))
        links = db.sql(_LINKS).to_arrow_table()
    starts = np.cumsum([0, *(len(part.read(["topic"])) for part in posts)])
    schema = pa.schema(map(ROW_SCHEMA.field, LINK_COLUMNS))
    write_parts(path, (links[start:end].cast(schema) for start, end in pairwise(starts)))


def _erase_known_deletions(workspace: Workspace, current: Result) -> None:
    """Format 1 left deleted posts in its older results."""
    ids = current.table("deleted")["id"]
    for posts in frames(current.parts("assignments"), "id"):  # ids may restart in each file
        ids = ids[~ids.isin(posts["id"])]
    if len(ids):
        notices = pa.Table.from_pylist(
            [{"id": id, "text": "", "deleted": True} for id in ids], ROW_SCHEMA
        )
        stored = Tombstones.load(workspace)
        older = [result for result in readable_results(workspace) if result != current]
        _, erasures, tombstones = trace_results([Part.of(notices)], older, stored.in_force())
        stored.save(workspace, tombstones)
        for erasure in filter(None, erasures):
            erasure.carry_out()


def _remove_quotes(topics: Path) -> None:
    """From a run in the workspace's own MLflow store."""
    with suppress(ValueError):
        table = pd.read_parquet(topics)
        _write_list_of_topics(table, topics.with_name(REPORT))
        with new_file(topics) as aside:
            table.drop(columns="examples", errors="ignore").to_parquet(aside, index=False)


def _write_list_of_topics(topics: pd.DataFrame, path: Path) -> None:
    shown = topics[["topic", "name", "posts"]].assign(keywords=topics["keywords"].str.join(", "))
    with new_file(path) as aside:
        page = f'<!doctype html><html><meta charset="utf-8">{shown.to_html(index=False)}</html>'
        aside.write_text(page, "utf-8")
