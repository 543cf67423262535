from functools import partial
from itertools import chain
from pathlib import Path

from undersong.core.parts import Part, parts_of, regroup, write_parts
from undersong.core.progress import track
from undersong.core.spreading import spread
from undersong.feeds.files.locations import File
from undersong.feeds.reading import read_chunks, require_named_columns, require_rows
from undersong.feeds.schema import ROW_SCHEMA
from undersong.settings.feed import FeedSettings
from undersong.store.stages import Notes, Stage, reuse_or_build
from undersong.store.workspace import Workspace
from undersong.tasks.stage import plain_task, stage
from undersong.trends.window import Window


@plain_task
def read(workspace: Workspace, files: list[File], settings: FeedSettings) -> list[Stage]:
    """Parse each file into a stage of its own, so that a night reads only new deliveries."""
    parsed = list(spread(partial(read_file, workspace, settings), track(files, "reading")))
    require_named_columns([file.notes for file in parsed], settings)
    return parsed


def read_file(workspace: Workspace, settings: FeedSettings, file: File) -> Stage:
    def parse(out: Path) -> Notes:
        notes: Notes = {}
        write_parts(out / "rows.parquet", read_chunks(file, settings, notes), ROW_SCHEMA)
        return notes

    return reuse_or_build(workspace.stages, "read", [file, settings], parse)


@stage
def ingest(out: Path, files: list[Stage], window: Window | None, partition: int) -> Notes:
    """Gather the rows, good or bad, of the whole feed or of one window, in parts of one size."""
    if window is None:
        require_rows([file.notes for file in files])
    by_file = (map(Part.read, parts_of(file / "rows.parquet")) for file in files)
    wanted = chain.from_iterable(map(window.select, by_file) if window else by_file)
    rows = write_parts(out / "rows.parquet", regroup(wanted, partition), ROW_SCHEMA)
    read_rows = sum(file.notes["rows"] for file in files)
    return {"files": [file.notes for file in files], "outside_window": read_rows - rows}
