"""What is known of each input file, so that a night opens only the new ones.

A delivery's folder always holds its notes and its *traces*: the rows that delete or edit posts,
without any text. It holds all of its rows only for as long as they are in a night's window.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from undersong.core.errors import InputError
from undersong.core.progress import track
from undersong.core.spreading import spread
from undersong.feeds.files.locations import File
from undersong.feeds.reading import read_chunks
from undersong.feeds.schema import ROW_SCHEMA, TEXT, WITHDRAWN
from undersong.feeds.settling.deletions import are_deletions, with_text_names
from undersong.settings.feed import FeedSettings
from undersong.store.atomic import new_folder, read_json, remove, write_json
from undersong.store.stages import Notes, content_digest, key_of
from undersong.store.workspace import Workspace
from undersong.tables.parts import Part, parts_of, with_column, write_parts
from undersong.trends.window import Window, local_days

MANIFEST, DIGESTS = "delivery.json", "digests.json"
SCHEMA = ROW_SCHEMA.append(pa.field("night", pa.date32()))
SECONDS_TO_SETTLE = 2
"""A file that changed so lately may change again within the same tick of its disk's clock."""


@dataclass(frozen=True)
class Delivery:
    folder: Path
    notes: Notes
    nights: list[str]
    """The days that its posts are dated."""
    notices: int
    """Its rows that are marked as deleted. They count on every night."""
    trace_bytes: int
    """0 if it has no traces."""

    @property
    def rows(self) -> Path:
        return self.folder / "rows.parquet"

    @property
    def traces(self) -> Path:
        return self.folder / "traces.parquet"

    def reaches(self, window: Window | None) -> bool:
        return window is None or any(map(window.covers, self.nights))


def receive(
    workspace: Workspace, files: Sequence[File], settings: FeedSettings, span: Window | None
) -> tuple[list[Delivery], list[InputError]]:
    """And the errors of unreadable files, which must not hold up the others' deletions.

    Afterwards, only the deliveries that reach into the `span` hold their rows.
    """
    workspace.deliveries.mkdir(exist_ok=True)
    versions = _versions(files, workspace.deliveries / DIGESTS)
    folders = {
        file: workspace.deliveries / key_of([str(file), version, settings])
        for file, version in zip(files, versions, strict=True)
    }
    found = {file: _open(folder, span) for file, folder in folders.items()}
    new = [(file, folders[file]) for file in files if not found[file]]
    parsed = iter(list(spread(partial(parse_file, settings, span), track(new, "reading"))))
    outcomes = [found[file] or next(parsed) for file in files]
    deliveries = [outcome for outcome in outcomes if isinstance(outcome, Delivery)]
    for delivery in deliveries:
        if not delivery.reaches(span):
            delivery.rows.unlink(missing_ok=True)
    return deliveries, [outcome for outcome in outcomes if isinstance(outcome, InputError)]


def keep_only(workspace: Workspace, deliveries: Iterable[Delivery]) -> None:
    """Forget files that have changed or left the input."""
    kept = {workspace.deliveries / DIGESTS, *(delivery.folder for delivery in deliveries)}
    for folder in set(workspace.deliveries.glob("*")) - kept:
        remove(folder)


def rows_within(rows: Path, window: Window | None) -> Iterator[pa.Table]:
    for part in parts_of(rows):
        if window is None:
            yield part.read(ROW_SCHEMA.names)
            continue
        nights = part.read(["night"])[0]
        first, last = pa.array([window.first, window.last]).cast(pa.date32())
        inside = pc.and_(pc.greater_equal(nights, first), pc.less_equal(nights, last))
        if pc.any(inside := inside.fill_null(True)).as_py():
            chosen = part.read(ROW_SCHEMA.names)
            chosen = chosen.filter(pc.and_not(inside, chosen["deleted"]))
            is_undated = pc.and_not(chosen["time"].is_null(), chosen["skipped"])
            problems = pc.if_else(is_undated, pa.scalar("no time", TEXT), None)
            yield with_column(chosen, "problem", pc.coalesce(chosen["problem"], problems))


def without_text(rows: pa.Table, chosen: Any, stand_in: Any = WITHDRAWN) -> pa.Table:
    rows = with_text_names(rows)
    for name, blank in (("text", stand_in), ("author", None)):
        rows = with_column(rows, name, pc.if_else(chosen, blank, rows[name]).cast(TEXT))
    return rows


def parse_file(
    settings: FeedSettings, span: Window | None, job: tuple[File, Path]
) -> Delivery | InputError:
    try:
        return _parse(*job, settings, span)
    except InputError as error:
        return error


def _parse(file: File, folder: Path, settings: FeedSettings, span: Window | None) -> Delivery:
    notes = Notes()
    with new_folder(folder) as out:
        chunks = read_chunks(file, settings, notes)
        write_parts(out / "rows.parquet", _with_nights(chunks, settings.timezone), SCHEMA)
        parts = parts_of(out / "rows.parquet")
        has_traces = write_parts(out / "traces.parquet", map(_traces, parts))
        nights, notices, notes["with_text"] = set[str](), 0, 0
        for rows in (part.read(["night", "deleted", "text"]) for part in parts):
            notes["with_text"] += pc.sum(pc.not_equal(rows["text"], ""), min_count=0).as_py()
            nights.update(
                map(str, rows["night"].filter(pc.invert(rows["deleted"])).unique().drop_null())
            )
            notices += pc.sum(rows["deleted"], min_count=0).as_py()
        size = (out / "traces.parquet").stat().st_size if has_traces else 0
        facts: Notes = {
            "notes": notes,
            "nights": sorted(nights),
            "notices": notices,
            "trace_bytes": size,
        }
        write_json(out / MANIFEST, facts)
        if not Delivery(out, **facts).reaches(span):
            (out / "rows.parquet").unlink()
    return Delivery(folder, **read_json(folder / MANIFEST))


def _open(folder: Path, span: Window | None) -> Delivery | None:
    """None unless all that is needed of it is there, and whole."""
    with suppress(OSError, ValueError):
        delivery = Delivery(folder, **read_json(folder / MANIFEST))
        if delivery.reaches(span):
            pq.read_metadata(delivery.rows)
        if delivery.trace_bytes in (0, delivery.traces.stat().st_size):
            return delivery
    return None


def _versions(files: Sequence[File], memory: Path) -> list[str]:
    """A local file's hash, which is worked out again only if its size or times have changed."""
    known: dict[str, str] = {}
    with suppress(OSError, ValueError):
        known = read_json(memory)
    settled, versions = {}, []
    for file in files:
        if not isinstance(file, Path):
            versions.append(file.version)
            continue
        facts = file.stat()
        stamp = f"{file} {facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
        is_settled = time.time() - facts.st_ctime > SECONDS_TO_SETTLE
        versions.append(known.get(stamp) or content_digest(file))
        if is_settled:
            settled[stamp] = versions[-1]
    write_json(memory, settled)
    return versions


def _with_nights(chunks: Iterable[pa.Table], zone: str) -> Iterator[pa.Table]:
    """A row with no time is quarantined on the nights of the row above it, and not on all."""
    latest = None
    for rows in chunks:
        nights = local_days(rows["time"].to_pandas(), zone).ffill()
        nights = nights.bfill() if pd.isna(latest) else nights.fillna(latest)
        latest = next(iter(nights[-1:]), latest)
        yield rows.append_column("night", pa.array(nights).cast(pa.date32()))


def _traces(part: Part) -> pa.Table:
    rows = part.read()
    is_edit = pc.and_(rows["identity"].is_valid(), pc.greater(rows["revision"], 0).fill_null(False))
    rows = rows.filter(pc.or_(are_deletions(rows), is_edit))
    return without_text(
        rows, rows["text"].is_valid(), pc.if_else(are_deletions(rows), WITHDRAWN, "")
    )
