"""What a night removes after it has published."""

import shutil
import time

from undersong.core.errors import DamageError
from undersong.store.result import Result
from undersong.store.workspace import Workspace
from undersong.tracking.runs import Tracker

RESULTS_WITH_STAGES = 2
IDLE_SECONDS = 7 * 86_400


def prune(workspace: Workspace, keep: int) -> None:
    """Keep the newest `keep` results, the published one and the rollback target.

    A stage stays if one of the two newest results used it, or if no result did (a comparison's, or
    a stopped run's) and it was used in the last week.
    """
    folders = sorted(workspace.published.glob("[0-9]*"), reverse=True)
    results = list(filter(_is_readable, map(Result, folders)))
    current = Result(workspace.published_result())
    protected = {current.folder.name, current.summary["previous"]}
    kept = [
        result
        for rank, result in enumerate(results)
        if rank < keep or result.folder.name in protected
    ]

    needed = _stages([current, *results[:RESULTS_WITH_STAGES]])
    superseded = _stages(results)
    for stage in workspace.stages.iterdir():
        is_idle = time.time() - stage.stat().st_mtime > IDLE_SECONDS
        if stage.name not in needed and (stage.name in superseded or is_idle):
            shutil.rmtree(stage)

    dropped = [result for result in results if result not in kept]
    models = {result.summary["mlflow_model_uri"] for result in dropped}
    for uri in models - {result.summary["mlflow_model_uri"] for result in kept}:
        Tracker(workspace, current.summary["experiment"]).discard_model(uri)
    for result in dropped:  # hidden first, so that a crash cannot leave half a result in sight
        shutil.rmtree(result.folder.rename(result.folder.with_name(f".{result.folder.name}")))


def _is_readable(result: Result) -> bool:
    try:
        return bool(result.summary)
    except DamageError:
        return False


def _stages(results: list[Result]) -> set[str]:
    return {stage["folder"] for result in results for stage in result.summary["stages"].values()}
