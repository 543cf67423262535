"""Publish a draft: write it aside, record it in MLflow, switch `current`, then move the alias."""

import html
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

import undersong
from undersong.core.errors import DamageError
from undersong.core.parts import write_parts
from undersong.core.progress import log
from undersong.nightly.digest import digest
from undersong.nightly.tables import ASSIGNMENT_COLUMNS, Tables
from undersong.report.morning import write_report
from undersong.store.atomic import new_folder, point, write_json
from undersong.store.result import Draft, Result, Summary
from undersong.store.workspace import Workspace
from undersong.topics import storage
from undersong.topics.labeller import Labeller
from undersong.tracking.runs import Tracker

ARTIFACTS = ("summary.json", "report.html", "topics.parquet")


def release(workspace: Workspace, draft: Draft, tables: Tables) -> Summary:
    """A draft whose summary has no `mlflow_model_uri` has its model logged, and made champion."""
    now = datetime.now(UTC)
    final = workspace.published / now.strftime("%Y%m%dT%H%M%S.%fZ")
    facts = tables.facts(draft.summary["date"])
    summary = draft.summary | facts
    summary |= {
        "rows": draft.summary["rows"] | facts["rows"],
        "undersong": undersong.__version__,
        "workspace": str(workspace.root),
        "published_at": now.isoformat(timespec="seconds"),
    }
    tracker = Tracker(workspace, summary["experiment"])
    name = " ".join(
        filter(None, [summary["command"], summary["settings"]["model"], summary["date"]])
    )
    with tracker.run(name) as run, new_folder(final) as out:
        _write_tables(draft, tables, out)
        summary["mlflow_run_id"] = run.id
        summary["mlflow_model_uri"] = summary.get("mlflow_model_uri") or run.log_model(
            out / "model"
        )
        write_json(out / "summary.json", summary)
        _report(out, tables.labeller, summary)
        run.log_summary(summary, draft.history)
        run.log_files(out / artifact for artifact in ARTIFACTS)
    point(workspace.current, final)
    tracker.crown(summary["mlflow_model_uri"])
    return summary


def mend_alias(workspace: Workspace) -> None:
    """A crash between switching `current` and moving the alias leaves the alias behind."""
    if current := Result.current(workspace):
        Tracker(workspace, current.summary["experiment"]).crown(current.summary["mlflow_model_uri"])


def mend_model(workspace: Workspace) -> None:
    """A published model that a disk or a copy has damaged comes back from MLflow."""
    if not (current := Result.current(workspace)):
        return
    try:
        storage.require_whole(current.folder / "model")
    except DamageError:
        log.warning("The published model is damaged; restoring it from MLflow.")
        with new_folder(current.folder / "model") as out:
            tracker = Tracker(workspace, current.summary["experiment"])
            tracker.fetch_model(current.summary["mlflow_model_uri"], out)
            if not any(out.iterdir()):
                raise DamageError(
                    f"{current.folder / 'model'} is damaged, and MLflow has no copy. Restore it "
                    "from a backup, or use `undersong rollback`."
                ) from None
            storage.require_whole(out)


def _report(out: Path, labeller: Labeller, summary: Summary) -> None:
    """A page that cannot be drawn must not cost the night its tables."""
    try:
        write_report(out, labeller)
    except OSError:
        raise
    except Exception as error:
        log.warning("The report failed (%s), and has only the digest.", type(error).__name__)
        lines = html.escape("\n".join(["The full report could not be made.", *digest(summary)]))
        page = f'<!doctype html><html><meta charset="utf-8"><pre>{lines}</pre></html>'
        (out / "report.html").write_text(page, "utf-8")


def _write_tables(draft: Draft, tables: Tables, out: Path) -> None:
    for name, source in draft.files.items():
        shutil.copyfile(source, out / name)
    storage.save(tables.labeller, tables.topics["posts"].tolist(), out / "model")
    assignments = (part.read(ASSIGNMENT_COLUMNS) for part in tables.assignments)
    write_parts(out / "assignments.parquet", assignments)
    for name in ("topics", "trends"):
        getattr(tables, name).to_parquet(out / f"{name}.parquet", index=False)
    write_json(out / "ledger.json", draft.ledger.to_json())
    pd.DataFrame(draft.ledger.entries()).to_parquet(out / "ledger.parquet", index=False)
