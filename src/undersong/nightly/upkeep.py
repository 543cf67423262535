"""Keep a workspace and MLflow in step: before a run, and after a night."""

from undersong.core.errors import DamageError
from undersong.core.progress import log
from undersong.nightly import webhook
from undersong.nightly.digest import digest
from undersong.store.atomic import new_folder, remove
from undersong.store.result import Result
from undersong.store.retention import outdated_results, readable, remove_spent_stages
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


def send_digests(workspace: Workspace) -> bool:
    """Of every night that the webhook has not taken yet, oldest first. False if it is down."""
    sent = workspace.announced.read_text() if workspace.announced.exists() else ""
    published = Result.current(workspace)
    owed = {  # of a night that was done twice, the later
        result.summary.feed.date: result
        for result in readable(workspace)
        if published and sent < result.name <= published.name
        if result.summary.release.command == "nightly"
    }
    for result in sorted(owed.values(), key=lambda result: result.name):
        if not webhook.send("\n".join(digest(result.summary))):
            return False
        workspace.announced.write_text(result.name)
    return True


def prune(workspace: Workspace, keep: int) -> None:
    remove_spent_stages(workspace)
    results, models = outdated_results(workspace, keep)
    for uri in models:
        experiment = Result(workspace.published_result()).summary.release.experiment
        Tracker(workspace, experiment).discard_model(uri)
    for result in results:
        remove(result.folder)
