"""Take deleted posts out of every file that holds text: deliveries, stages and results."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from operator import methodcaller

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from undersong.core.errors import DamageError
from undersong.core.progress import log
from undersong.feeds.schema import ROW_SCHEMA, TEXT, WITHDRAWN
from undersong.feeds.settling.deletions import trace_deletions
from undersong.feeds.settling.made_up_ids import name_rows
from undersong.store.atomic import new_file, new_folder, remove, share, write_json
from undersong.store.deliveries import Delivery, keep_only, without_text
from undersong.store.posts import POST_FILES, TOPIC_FILES, write_posts, write_topics
from undersong.store.result import QUOTELESS_REPORT, REPORT, REPORTS, Result
from undersong.store.retention import readable
from undersong.store.stories import STORY_FILES, with_headlines, with_names, write_stories
from undersong.store.tombstones import Tombstones
from undersong.store.workspace import Workspace
from undersong.tables.parts import Part, parts_of, write_parts
from undersong.trends.window import Window

Masks = list[np.ndarray]
"""For each part of a table, which of its rows are deleted."""


@dataclass(frozen=True)
class Erasure:
    """What must go from one result."""

    result: Result
    posts: Masks
    quarantine: Masks

    def __bool__(self) -> bool:
        return any(mask.any() for mask in self.posts + self.quarantine)

    def posts_left(self) -> list[Part]:
        return _without(self.result.posts(), self.posts)

    def quarantine_left(self) -> list[Part]:
        return _without(self.result.parts("quarantine"), self.quarantine)

    def carry_out(self) -> None:
        """Its trends stay as they were reported. A rollback would count and draw it again."""
        result, rewritten = self.result, (*TOPIC_FILES, "quarantine.parquet", "summary.json")
        zone = result.summary.feed.timezone
        with new_folder(result.folder) as out:
            others = shutil.ignore_patterns(*POST_FILES, *STORY_FILES, *rewritten, *REPORTS)
            shutil.copytree(result.folder, out, True, others, share, dirs_exist_ok=True)
            tally = write_posts(out, self.posts_left(), zone)
            names = result.table("themes").set_index("theme")["name"].to_dict()
            write_topics(out, tally.beside(result.table("topics")), names)
            write_parts(out / "quarantine.parquet", (p.read() for p in self.quarantine_left()))
            write_stories(out, result.table("stories"), zone)
            stories = Result(out).table("stories")
            summary = with_headlines(tally.into(result.summary), stories)
            write_json(out / "summary.json", summary.to_json())
            with suppress(FileNotFoundError):
                page = (result.folder / QUOTELESS_REPORT).read_text("utf-8")
                (out / QUOTELESS_REPORT).write_text(with_names(page, stories), "utf-8")
                share(out / QUOTELESS_REPORT, out / REPORT)


def learn_deletions(
    workspace: Workspace, deliveries: Sequence[Delivery], option: str | None, is_night: bool
) -> Erasure | None:
    """Erase all but the published result, which readers rely on. Returns what must go from that.

    `option` is `--deleted`. Nights are all of one feed, while each `run` may be of another.
    """
    stored = Tombstones.load(workspace)
    tombstones = replace(stored, option=option or "")
    if not deliveries or not (len(stored.table) or any(d.trace_bytes for d in deliveries)):
        return None
    cached = {d.rows: parts_of(d.rows) for d in deliveries if d.rows.exists()}
    traces = [d.traces for d in deliveries if d.trace_bytes and d.rows not in cached]
    gathered = [Part.of(pq.read_table(traces))] if traces else []
    rows = [part for parts in cached.values() for part in parts] + gathered
    read = name_rows(rows or [Part.of(ROW_SCHEMA.empty_table())])
    results, known = readable_results(workspace), tombstones.in_force()
    masks, erasures, new = trace_results(read, results, known, is_night)

    # In this order, the next run would still find all that a kill leaves undone.
    by_file = iter(masks)
    to_blank = {path: [next(by_file) for _ in parts] for path, parts in cached.items()}
    to_blank = {path: found for path, found in to_blank.items() if _holds_text(cached[path], found)}
    if to_blank or len(new) or tombstones.option != stored.option:
        remove_stages(workspace)
        keep_only(workspace, deliveries)
        tombstones.save(workspace, new)
    for path, found in to_blank.items():
        with new_file(path) as aside:
            write_parts(aside, map(without_text, (part.read() for part in cached[path]), found))
    published, pending = Result.current(workspace), None
    for erasure in filter(None, erasures):
        if erasure.result == published:
            pending = erasure
        else:
            erasure.carry_out()
    return pending


def widened(workspace: Workspace, span: Window) -> Window:
    """Over the days of the results that a deletion can reach only through their deliveries."""
    for result in readable(workspace):
        with suppress(DamageError):
            if not result.state.has_all_links and (days := result.summary.feed.days):
                span = Window(min(span.first, days.first), max(span.last, days.last), span.zone)
    return span


def find_erasure(workspace: Workspace, result: Result) -> Erasure:
    return trace_results([], [result], Tombstones.load(workspace).in_force())[1][0]


def remove_stages(workspace: Workspace) -> None:
    """They can be made again, so they need not be searched."""
    for stage in list(workspace.stages.glob("*")):
        remove(stage)


def readable_results(workspace: Workspace) -> list[Result]:
    """An older result that is damaged can be neither searched nor rolled back to, so it goes."""
    results = []
    for result in map(Result, workspace.result_folders()):
        try:
            _ = result.summary, result.posts(), result.parts("quarantine")
            _ = result.table("topics"), result.table("themes"), result.table("stories")
            results.append(result)
        except DamageError:
            if result != Result.current(workspace):
                log.warning("Removing %s: it is damaged, and may hold deleted posts.", result.name)
                remove(result.folder)
    return results


def trace_results(
    parts: list[Part], results: list[Result], known: pa.Table, is_one_feed: bool = False
) -> tuple[Masks, list[Erasure], pa.Table]:
    """Which rows of `parts` are deleted, what must go from each result, and new tombstones."""
    tables = [parts]
    for result in results:
        tables += [_as_rows(result.posts(), None), _as_rows(result.parts("quarantine"), "bad")]
    sizes = [[len(part.read(["time"])) for part in table] for table in tables]
    every = [part for table in tables for part in table]
    positions, new = trace_deletions(every, known, sum(sizes[0]), is_one_feed)
    deleted = np.zeros(sum(map(sum, sizes)), bool)
    deleted[positions] = True
    each = iter(np.split(deleted, np.cumsum([size for table in sizes for size in table])))
    masks, *others = ([next(each) for _ in table] for table in sizes)
    return masks, list(map(Erasure, results, others[::2], others[1::2])), new


def _as_rows(parts: list[Part], problem: str | None) -> list[Part]:
    def filled(value: pa.Scalar, rows: pa.Table) -> pa.Array:
        return pa.repeat(value, len(rows))

    for name, value in (("problem", pa.scalar(problem, TEXT)), ("deleted", pa.scalar(False))):
        parts = [part.deriving(name, ["time"], partial(filled, value)) for part in parts]
    return parts


def _without(parts: list[Part], masks: Masks) -> list[Part]:
    return [
        part.then(methodcaller("filter", ~mask)) for part, mask in zip(parts, masks, strict=True)
    ]


def _holds_text(parts: list[Part], masks: Masks) -> bool:
    texts = (
        part.read(["text"])[0].filter(mask)
        for part, mask in zip(parts, masks, strict=True)
        if mask.any()
    )
    return any(pc.any(pc.not_equal(some, WITHDRAWN)).as_py() for some in texts)
