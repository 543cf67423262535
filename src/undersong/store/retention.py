"""What a night removes after it has published."""

import time

from undersong.core.errors import DamageError
from undersong.store.atomic import remove
from undersong.store.result import Result
from undersong.store.workspace import Workspace

IDLE_SECONDS = 7 * 86_400
"""A comparison that stopped can be resumed for this long."""


def outdated_results(workspace: Workspace, keep: int) -> tuple[list[Result], set[str]]:
    """All but the newest `keep` and the rollback targets, and the models that only they use.

    The result of a part of a day is not counted, and is kept only while it is the published one.
    """
    results, current = readable(workspace), Result(workspace.published_result())
    state, whole = current.state, [result for result in results if not result.summary.feed.until]
    kept = {current.name, state.previous, state.stands_in_for, state.last_whole}
    kept |= {result.name for result in whole[-keep:]}
    outdated = [result for result in results if result.name not in kept]
    return outdated, _models(outdated) - _models([r for r in results if r not in outdated])


def remove_spent_stages(workspace: Workspace) -> None:
    """All but the published result's, and those of the last week that no result has used."""
    needed, spent = _stages([Result(workspace.published_result())]), _stages(readable(workspace))
    for stage in list(workspace.stages.glob("*")):
        is_idle = time.time() - stage.stat().st_mtime > IDLE_SECONDS
        if stage.name not in needed and (stage.name in spent or is_idle):
            remove(stage)


def readable(workspace: Workspace) -> list[Result]:
    def is_readable(result: Result) -> bool:
        try:
            return bool(result.summary)
        except DamageError:
            return False

    return list(filter(is_readable, map(Result, workspace.result_folders())))


def _models(results: list[Result]) -> set[str]:
    return {result.summary.release.mlflow_model_uri for result in results}


def _stages(results: list[Result]) -> set[str]:
    return {stage.folder for result in results for stage in result.summary.work.stages.values()}
