"""Record runs through `MlflowClient`: the fluent API keeps state per thread, which tasks lose."""

import json
import logging
import sqlite3
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Dataset, DatasetInput, LoggedModelOutput, Metric, Param, RunTag
from mlflow.exceptions import MlflowException

from undersong.core.errors import InputError, ServiceError
from undersong.tracking.packaging import package_model
from undersong.tracking.store import team_uri, tracking_uri
from undersong.workspace.folder import Workspace


class Tracker:
    def __init__(self, workspace: Workspace, experiment: str) -> None:
        logging.getLogger("mlflow").setLevel(logging.ERROR)
        artifacts = None
        if not team_uri():
            artifacts = workspace.mlflow_artifacts.as_uri()
            with closing(sqlite3.connect(workspace.mlflow_database)) as database:
                database.execute("PRAGMA journal_mode=WAL")  # halves the time to create the store
        with _reporting_failures():
            self.client = MlflowClient(tracking_uri(workspace), tracking_uri(workspace))
            found = self.client.get_experiment_by_name(experiment)
            if found and found.lifecycle_stage != "active":
                raise InputError(
                    f"The MLflow experiment {experiment!r} was deleted. Restore it, or "
                    "name another with --experiment."
                )
            self.experiment_id = (
                found.experiment_id
                if found
                else self.client.create_experiment(experiment, artifacts)
            )

    def run(self, name: str) -> AbstractContextManager["Run"]:
        return _open_run(self.client, self.experiment_id, name, {})


class Run:
    def __init__(self, client: MlflowClient, experiment_id: str, run_id: str) -> None:
        self.client = client
        self.experiment_id = experiment_id
        self.id = run_id
        self.status = "FINISHED"

    def child(self, name: str) -> AbstractContextManager["Run"]:
        return _open_run(self.client, self.experiment_id, name, {"mlflow.parentRunId": self.id})

    def fail(self, reason: str) -> None:
        self.client.set_tag(self.id, "error", reason[:2000])
        self.status = "FAILED"

    def log(
        self,
        settings: Mapping[str, Any],
        metrics: Mapping[str, float | None],
        history: Sequence[Mapping[str, float]] = (),
        tags: Mapping[str, Any] | None = None,
    ) -> None:
        now = int(time.time() * 1000)
        points = [
            Metric(name, value, now, 0) for name, value in metrics.items() if value is not None
        ]
        for epoch, losses in enumerate(history, 1):
            points += [Metric(f"epoch/{name}", value, now, epoch) for name, value in losses.items()]
        self.client.log_batch(
            self.id,
            points,
            [Param(name, str(value)) for name, value in settings.items()],
            [RunTag(name, str(value)) for name, value in (tags or {}).items()],
        )

    def log_summary(
        self, summary: Mapping[str, Any], history: Sequence[Mapping[str, float]]
    ) -> None:
        metrics = summary["metrics"] | {"topics": summary["topics"]}
        metrics |= {f"coverage_{kind}": summary["coverage"][kind] for kind in ("types", "tokens")}
        metrics |= {f"rows_{kind}": count for kind, count in summary["rows"].items()}
        metrics |= {
            f"seconds_{name}": stage["seconds"] for name, stage in summary["stages"].items()
        }
        tags = {key: summary[key] for key in ("undersong", "prefect_flow_run_id")}
        self.log(summary["settings"], metrics, history, tags)
        self.log_data(summary["data"])

    def log_data(self, data: Mapping[str, Any]) -> None:
        first = data["files"][0]["path"]
        dataset = Dataset("feed", data["digest"], "local", json.dumps({"uri": first}))
        self.client.log_inputs(self.id, [DatasetInput(dataset)])
        self.client.log_param(self.id, "data_digest", data["digest"])

    def log_files(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self.client.log_artifact(self.id, str(path))

    def log_model(self, folder: Path) -> str:
        """Returns the model's URI; `runs:/<id>/model` names it too."""
        logged = self.client.create_logged_model(self.experiment_id, "model", self.id)
        with tempfile.TemporaryDirectory() as scratch:
            package_model(folder, Path(scratch, "model"))
            self.client.log_model_artifacts(logged.model_id, str(Path(scratch, "model")))
        self.client.finalize_logged_model(logged.model_id, "READY")
        self.client.log_outputs(self.id, [LoggedModelOutput(logged.model_id, step=0)])
        return str(logged.model_uri)


@contextmanager
def _open_run(
    client: MlflowClient, experiment_id: str, name: str, tags: dict[str, str]
) -> Iterator[Run]:
    with _reporting_failures():
        run = Run(
            client,
            experiment_id,
            client.create_run(experiment_id, run_name=name, tags=tags).info.run_id,
        )
        try:
            yield run
        except BaseException:
            with suppress(MlflowException):
                client.set_terminated(run.id, "FAILED")
            raise
        client.set_terminated(run.id, run.status)


@contextmanager
def _reporting_failures() -> Iterator[None]:
    try:
        yield
    except MlflowException as error:  # its text may hold the server's address and password
        raise ServiceError(
            f"MLflow could not record the run ({error.error_code}). Check MLFLOW_TRACKING_URI and "
            "the server, then run again: finished stages are kept."
        ) from None
