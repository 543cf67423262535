"""Keep a workspace and MLflow in step: before a run, and after a night."""

from undersong.core.errors import DamageError
from undersong.core.progress import log
from undersong.store.atomic import new_folder, remove
from undersong.store.result import Result
from undersong.store.retention import outdated_results, remove_spent_stages
from undersong.store.workspace import Workspace
from undersong.topics import storage
from undersong.tracking.runs import Tracker


def mend_alias(workspace: Workspace) -> None:
    """A crash between switching `current` and moving the alias leaves the alias behind."""
    if current := Result.current(workspace):
        release = current.summary.release
        Tracker(workspace, release.experiment).crown(release.mlflow_model_uri)


def mend_model(workspace: Workspace) -> None:
    """A published model that a disk or a copy has damaged comes back from MLflow."""
    if not (current := Result.current(workspace)):
        return
    try:
        storage.require_whole(current.model)
    except DamageError:
        log.warning("The published model is damaged; restoring it from MLflow.")
        release = current.summary.release
        with new_folder(current.model) as out:
            Tracker(workspace, release.experiment).fetch_model(release.mlflow_model_uri, out)
            if not any(out.iterdir()):
                raise DamageError(
                    f"{current.model} is damaged, and MLflow has no copy. Restore it "
                    "from a backup, or use `undersong rollback`."
                ) from None
            storage.require_whole(out)


def prune(workspace: Workspace, keep: int) -> None:
    remove_spent_stages(workspace)
    results, models = outdated_results(workspace, keep)
    for uri in models:
        experiment = Result(workspace.published_result()).summary.release.experiment
        Tracker(workspace, experiment).discard_model(uri)
    for result in results:
        remove(result.folder)
