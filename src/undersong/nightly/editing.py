"""Change what is published without training: analysts' edits, rollback, and late deletions."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from undersong.core.errors import DamageError, InputError, ServiceError
from undersong.nightly import calendar
from undersong.nightly.publishing import Draft, publish, renumbered
from undersong.nightly.upkeep import mend_model
from undersong.store.erasure import Erasure, find_erasure
from undersong.store.locking import changing
from undersong.store.result import MODEL_FILES, STORY_MEMORY, Result
from undersong.store.summary import Summary
from undersong.store.workspace import Workspace
from undersong.topics import storage
from undersong.topics.ledger import Ledger


def curate(
    workspace: Workspace, change: Callable[[Ledger], Ledger], device: str = "auto"
) -> Summary:
    workspace.published_result()
    with changing(workspace):
        mend_model(workspace)
        current = Result(workspace.published_result())
        return publish(workspace, _again(current, "topics", change(current.ledger), device))


def roll_back(workspace: Workspace, device: str = "auto") -> Summary:
    """Publish the last good result again, with today's edits and deletions."""
    workspace.published_result()
    with changing(workspace):
        current = Result(workspace.published_result())
        name = current.state.rollback_target
        if not name or not (workspace.published / name).exists():
            raise InputError("There is no earlier model to go back to.")
        target = Result(workspace.published / name)
        ledger = current.ledger.restore(target.ledger, current.summary.feed.date)
        draft = _again(target, "rollback", ledger, device, find_erasure(workspace, target))
        state = calendar.rolled_back(current.state, target.state)
        with suppress(DamageError):  # stories do not depend on the model, so their ids stay
            draft = replace(draft, files={**draft.files, STORY_MEMORY: current.story_memory})
        return publish(workspace, replace(draft, state=state))


def finish_erasing(workspace: Workspace, erasure: Erasure) -> None:
    """If no other result has been published, this one is replaced first, so readers see no gap."""
    result = erasure.result
    try:
        if result == Result.current(workspace):
            with suppress(InputError, ServiceError):
                publish(workspace, _again(result, "deletion", result.ledger, "cpu", erasure))
    finally:
        if result.folder.exists():
            erasure.carry_out()


def _again(
    result: Result, command: str, ledger: Ledger, device: str, erasure: Erasure | None = None
) -> Draft:
    summary, trends = result.summary.released(command=command), result.table("trends")
    if ledger.curation != result.ledger.curation:  # the served model answers with ids and names
        summary = summary.released(mlflow_model_uri="")
    merges = ledger.curation.merged_into
    posts, quarantine = result.posts(), result.parts("quarantine")
    if erasure:
        posts, quarantine = erasure.posts_left(), erasure.quarantine_left()
    is_recounted = erasure or merges != result.ledger.curation.merged_into
    return Draft(
        summary,
        result.state,
        ledger,
        storage.load(result.model, device)[0],
        renumbered(posts, merges) if is_recounted else result,
        quarantine,
        result.files(*MODEL_FILES, STORY_MEMORY),
        result.table("reported"),
        # The last day's signals follow mutes and merges.
        trends[trends["date"].astype("str") != summary.feed.date],
        result.table("stories"),
    )
