"""Record runs through `MlflowClient`: the fluent API keeps state per thread, which tasks lose."""

import json
import logging
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import sqlalchemy.exc
from mlflow import MlflowClient
from mlflow.artifacts import download_artifacts
from mlflow.entities import (
    Dataset,
    DatasetInput,
    LoggedModel,
    LoggedModelOutput,
    Metric,
    Param,
    RunTag,
)
from mlflow.exceptions import MlflowException

import undersong
from undersong.core.errors import InputError, ServiceError
from undersong.store.summary import Data, Summary
from undersong.store.workspace import Workspace
from undersong.tracking.packaging import package_model
from undersong.tracking.store import VARIABLES, has_own_store, registry_uri, relocate, tracking_uri

ALIAS = "champion"
STILL_OPEN = "status = 'RUNNING' and tags.undersong != ''"


class Tracker:
    def __init__(self, workspace: Workspace, experiment: str) -> None:
        logging.getLogger("mlflow").setLevel(logging.CRITICAL)  # its errors are raised too
        os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
        self.workspace, self.name = workspace, experiment
        artifacts = None
        self.is_own = has_own_store(workspace)
        with _reporting_failures():
            if self.is_own:
                artifacts = workspace.mlflow_artifacts.as_uri()
                if not workspace.mlflow_database.exists():
                    _create_store(workspace.mlflow_database)
                relocate(workspace)
            self.client = MlflowClient(tracking_uri(workspace), registry_uri(workspace))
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
        """For the holder of the workspace's lock, so any run that seems open was killed."""
        if self.is_own:
            with _reporting_failures():
                for killed in self.client.search_runs([self.experiment_id], STILL_OPEN):
                    self.client.set_terminated(killed.info.run_id, "KILLED")
        return _open_run(self.client, self.experiment_id, name, {})

    def crown(self, model_uri: str) -> None:
        """Move the `champion` alias of the registered model, which has the experiment's name."""
        with _reporting_failures():
            with _ignoring("RESOURCE_ALREADY_EXISTS"):
                self.client.create_registered_model(self.name)
            with _ignoring("RESOURCE_DOES_NOT_EXIST"):  # it was logged on another server
                logged = self.client.get_logged_model(_model_id(model_uri))
                version = self._version_of(logged) or self._register(logged)
                self.client.set_registered_model_alias(self.name, ALIAS, version)

    def fetch_model(self, model_uri: str, folder: Path) -> None:
        """Leaves `folder` empty if this store does not have the model."""
        with (
            _reporting_failures(),
            _ignoring("RESOURCE_DOES_NOT_EXIST"),
            tempfile.TemporaryDirectory() as scratch,
        ):
            logged = self.client.get_logged_model(_model_id(model_uri))
            fetched = download_artifacts(
                f"{logged.artifact_location}/artifacts/model",
                dst_path=scratch,
                tracking_uri=tracking_uri(self.workspace),
            )
            shutil.copytree(fetched, folder, dirs_exist_ok=True)

    def discard_model(self, model_uri: str) -> None:
        """Only from the workspace's own store: a team's server has its own retention."""
        if not self.is_own or registry_uri(self.workspace) != tracking_uri(self.workspace):
            return
        with _reporting_failures(), _ignoring("RESOURCE_DOES_NOT_EXIST"):
            if version := self._version_of(self.client.get_logged_model(_model_id(model_uri))):
                self.client.delete_model_version(self.name, version)
            self.client.delete_logged_model(_model_id(model_uri))
        shutil.rmtree(self.model_folder(model_uri).parent, ignore_errors=True)

    def has_model(self, model_uri: str) -> bool:
        with _reporting_failures(), _ignoring("RESOURCE_DOES_NOT_EXIST"):
            self.client.get_logged_model(_model_id(model_uri))
            return not self.is_own or self.model_folder(model_uri).exists()
        return False

    def model_folder(self, model_uri: str) -> Path:
        """Where the workspace's own store has it."""
        return self.workspace.mlflow_artifacts / "models" / _model_id(model_uri) / "artifacts"

    def _version_of(self, logged: LoggedModel) -> str | None:
        found = self.client.search_model_versions(f"run_id = '{logged.source_run_id}'")
        return next((entry.version for entry in found if entry.name == self.name), None)

    def _register(self, logged: LoggedModel) -> str:
        # A `models:/` source would be looked up at the global tracking URI, not at this client's.
        created = self.client.create_model_version(
            self.name, logged.artifact_location, logged.source_run_id, model_id=logged.model_id
        )
        return str(created.version)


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

    def log_summary(self, summary: Summary, history: Sequence[Mapping[str, float]]) -> None:
        feed, training, work, gate = summary.feed, summary.training, summary.work, summary.work.gate
        groups: dict[str, Mapping[str, Any]] = {
            "": work.metrics
            | {"topics": summary.findings.topics, "themes": summary.findings.themes},
            "coverage_": {kind: training.coverage[kind] for kind in ("types", "tokens")},
            "rows_": asdict(feed.rows),
            "seconds_": {name: stage.seconds for name, stage in work.stages.items()},
            "drift_": work.drift,
            "champion_": gate.champion or {},
            "challenger_": gate.challenger or {},
        }
        metrics = {kind + name: n for kind, group in groups.items() for name, n in group.items()}
        tags = {
            "command": summary.release.command,
            "date": feed.date,
            "prefect_flow_run_id": summary.release.prefect_flow_run_id,
            "verdict": gate.verdict,
            "reason": gate.reason,
        }
        used = {"encoder": training.model.encoder, "window": feed.window and list(feed.window)}
        self.log(training.settings | used, metrics, history, tags)
        self.log_data(feed.data)

    def log_data(self, data: Data) -> None:
        dataset = Dataset("feed", data.digest, "local", json.dumps({"uri": data.files[0]["path"]}))
        self.client.log_inputs(self.id, [DatasetInput(dataset)])
        self.client.log_param(self.id, "data_digest", data.digest)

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
    tags = tags | {"undersong": undersong.__version__}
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


def _create_store(database: Path) -> None:
    """Aside, since MLflow cannot open a store whose migrations were cut short."""
    with tempfile.TemporaryDirectory() as scratch:
        draft, whole = Path(scratch, "draft.db"), database.with_name(f".{database.name}.new")
        whole.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")  # halves the time that they take
            MlflowClient(f"sqlite:///{draft}").search_experiments()
            connection.execute("VACUUM INTO ?", [str(whole)])
        whole.replace(database)


def _model_id(model_uri: str) -> str:
    return model_uri.removeprefix("models:/")


@contextmanager
def _ignoring(error_code: str) -> Iterator[None]:
    try:
        yield
    except MlflowException as error:
        if error.error_code != error_code:
            raise


@contextmanager
def _reporting_failures() -> Iterator[None]:
    try:
        yield
    except MlflowException as error:
        # About a server, its text may hold the address and a password.
        named = " and ".join(filter(os.environ.get, VARIABLES))
        cause = f"{error.error_code}; check {named}" if named else error.message
        raise ServiceError(
            f"MLflow failed ({cause}). Run again: finished stages are kept."
        ) from None
    except (sqlite3.OperationalError, sqlalchemy.exc.OperationalError) as error:
        raise ServiceError(f"MLflow's store failed ({getattr(error, 'orig', error)}).") from None
