import shutil
from collections.abc import Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run

import undersong
from undersong.config import Config
from undersong.core.progress import log
from undersong.report.page import write_report
from undersong.workspace.atomic import new_folder, point, write_json
from undersong.workspace.folder import Workspace
from undersong.workspace.stages import Stage

Summary = dict[str, Any]

PUBLISHED_FILES = {
    "validate": ["quarantine.parquet"],
    "vocabulary": ["vocabulary.parquet"],
    "describe": ["assignments.parquet", "topics.parquet", "trends.parquet"],
}


@task(cache_policy=NO_CACHE, persist_result=False)
def publish(workspace: Workspace, config: Config, stages: Mapping[str, Stage]) -> Summary:
    """Gather the result, record it in MLflow, and only then switch `current` to it."""
    from undersong.tracking.runs import Tracker

    log.info("publish ...")
    now = datetime.now(UTC)
    final = workspace.published / now.strftime("%Y%m%dT%H%M%S.%fZ")
    summary = summarise(config, stages) | {"published_at": now.isoformat(timespec="seconds")}
    tracker = Tracker(workspace, config.experiment)
    with tracker.run(f"{config.model.model} {now:%Y-%m-%d %H:%M}") as run, new_folder(final) as out:
        for name, files in PUBLISHED_FILES.items():
            for file in files:
                shutil.copyfile(stages[name] / file, out / file)
        shutil.copytree(stages["train"] / "model", out / "model")
        summary |= {"mlflow_run_id": run.id, "mlflow_model_uri": run.log_model(out / "model")}
        write_json(out / "summary.json", summary)
        write_report(out)
        run.log_summary(summary, stages["train"].notes["history"])
        run.log_files(out / name for name in ("summary.json", "report.html", "topics.parquet"))
    point(workspace.current, final)
    return summary


def summarise(config: Config, stages: Mapping[str, Stage]) -> Summary:
    notes = {name: stage.notes for name, stage in stages.items()}
    rows, statuses = notes["validate"]["rows"], notes["describe"]["statuses"]
    assigned = statuses.get("assigned", 0)
    return {
        "undersong": undersong.__version__,
        "workspace": str(config.workspace),
        "settings": asdict(config.model)
        | {"encoder": notes["train"]["encoder"], "timezone": config.feed.timezone},
        "data": notes["ingest"]
        | {key: notes["clean"][key] for key in ("languages", "training_texts")},
        "rows": rows
        | {
            "assigned": assigned,
            "unassigned": rows["posts"] - assigned,
            "excluded": rows["quarantined"] + rows["duplicates"],
        },
        "statuses": statuses,
        "quarantine": notes["validate"]["quarantine"],
        "coverage": notes["vocabulary"]["coverage"],
        "topics": notes["train"]["topics"],
        "metrics": notes["evaluate"]["metrics"],
        "contracts": [result for note in notes.values() for result in note.get("contracts", [])],
        "gate": {"verdict": "accepted", "reason": "Every contract holds."},
        "feed_change": False,
        "stages": {name: {"seconds": s.seconds, "reused": s.reused} for name, s in stages.items()},
        "prefect_flow_run_id": flow_run.id,
    }
