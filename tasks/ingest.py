from functools import partial
from pathlib import Path

import pandas as pd

from undersong.core.progress import track
from undersong.feeds.reading import combine, read_file, require_deletions, require_rows
from undersong.feeds.settings import FeedSettings
from undersong.monitoring.window import Window
from undersong.tasks.stage import plain_task, stage
from undersong.workspace.folder import Workspace
from undersong.workspace.stages import Notes, Stage, reuse_or_build


@plain_task
def read(workspace: Workspace, files: list[Path], settings: FeedSettings) -> list[Stage]:
    """Parse each file into a stage of its own, so that a night reads only new deliveries."""

    def parse(file: Path, out: Path) -> Notes:
        rows, notes = read_file(file, settings)
        rows.to_parquet(out / "rows.parquet", index=False)
        return notes

    parsed = [
        reuse_or_build(workspace.stages, "read", [file, settings], partial(parse, file))
        for file in track(files, "reading")
    ]
    require_deletions([file.notes for file in parsed], settings)
    return parsed


@stage
def ingest(out: Path, files: list[Stage], window: Window | None) -> Notes:
    """Gather the rows, good or bad, of the whole feed or of one window."""
    if window is None:
        require_rows([file.notes for file in files])
    parts = (pd.read_parquet(file / "rows.parquet") for file in files)
    rows = combine(list(map(window.select, parts) if window else parts))
    rows.to_parquet(out / "rows.parquet", index=False)
    read_rows = sum(file.notes["rows"] for file in files)
    return {"files": [file.notes for file in files], "outside_window": read_rows - len(rows)}
