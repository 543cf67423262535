from typing import Any

from prefect import flow
from prefect.runtime import flow_run

from undersong.core.errors import ContractError, TooFewPostsError, TrainingError
from undersong.core.progress import log
from undersong.flows.steps import fit, gather, prepare
from undersong.nightly import calendar as nights
from undersong.settings.config import Config
from undersong.store.result import Draft, Result, Summary
from undersong.store.sources import Sources
from undersong.store.stages import Stage
from undersong.store.workspace import Workspace
from undersong.tasks.describe import challenge, keep_champion
from undersong.tasks.ingest import read
from undersong.tasks.judge import judge, require_data
from undersong.tasks.publish import announce, mend_alias, mend_model, publish, tidy
from undersong.tasks.stage import Stages
from undersong.tasks.train import Yesterday
from undersong.tasks.workers import workers
from undersong.trends.window import Window, windows


@flow(name="undersong-nightly", persist_result=False)
def nightly(
    inputs: list[str],
    settings: dict[str, Any] | None = None,
    date: str | None = None,
    since: str | None = None,
    force: bool = False,
) -> Summary:
    """Retrain, judge and publish each night from `since` to `date`, by default just yesterday."""
    config = Config.from_settings(settings or {})
    planned = windows(
        date, since, config.window, config.feed.timezone, flow_run.scheduled_start_time
    )
    sources = Sources.find(inputs, config)
    workspace = Workspace(config.workspace)
    with workspace.changing(), workers(config):
        mend_model(workspace)
        mend_alias(workspace)
        if workspace.announced.exists():  # a crash may have held back the last night's digest
            announce(workspace)
        files = read(workspace, sources.feed, config.feed)
        nights.require_times(files)
        for window in nights.still_due(planned, Result.current(workspace)):
            log.info("== night of %s", window.last)
            try:
                night(workspace, config, sources, files, window, force)
            except TooFewPostsError as error:  # and no champion yet to label the day
                if window == planned[-1]:
                    raise
                log.info("Skipped. %s", error)
        return nights.outcome(Result(workspace.published_result()), planned[-1])


def night(
    workspace: Workspace,
    config: Config,
    sources: Sources,
    files: list[Stage],
    window: Window,
    force: bool,
) -> None:
    champion = Result.current(workspace)
    stages = gather(workspace, config, sources, files, window)
    identity = nights.identity(config, stages, window)
    if champion and nights.is_done(champion, window, identity, force):
        log.info("Already published from the same posts and settings; nothing changes.")
    else:
        draft = contest(workspace, config, sources, stages, champion, window, force)
        publish(workspace, nights.record(draft, identity), sources.contracts)
    announce(workspace)
    tidy(workspace, config.keep)


def contest(
    workspace: Workspace,
    config: Config,
    sources: Sources,
    stages: Stages,
    champion: Result | None,
    window: Window,
    force: bool,
) -> Draft:
    """The challenger's draft if it passes the gate, and otherwise the champion's."""
    yesterday = Yesterday.of(champion, config, window) if champion else None
    try:
        require_data(stages, None if force else champion, window)
        prepared = prepare(workspace, config, sources, stages, yesterday)
        stages = fit(workspace, config.model, sources, prepared, yesterday)
    except (ContractError, TooFewPostsError, TrainingError) as error:
        if not champion:
            raise
        gate = {"verdict": "refused", "reason": str(error)}
        return keep_champion(workspace, config, stages, champion, window, gate)
    draft = challenge(config, stages, champion, window)
    if not champion:
        return draft
    gate = judge(draft.summary["gate"], force)
    if gate["verdict"] == "accepted":
        return draft.noting(gate=gate)
    kept = keep_champion(workspace, config, stages, champion, window, gate)
    return kept.noting(drift=draft.summary["drift"])
