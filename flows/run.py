from typing import Any

from prefect import flow

from undersong.flows.steps import fit, gather, prepare
from undersong.settings.config import Config
from undersong.store.result import Result, Summary
from undersong.store.sources import Sources
from undersong.store.workspace import Workspace
from undersong.tasks.describe import challenge
from undersong.tasks.ingest import read
from undersong.tasks.publish import mend_model, publish
from undersong.tasks.workers import workers


@flow(name="undersong-run", persist_result=False)
def run(inputs: list[str], settings: dict[str, Any] | None = None) -> Summary:
    """Fit one model on a feed and publish it. `settings` has the keys of the config file."""
    config = Config.from_settings(settings or {})
    sources = Sources.find(inputs, config)
    workspace = Workspace(config.workspace)
    with workspace.changing(), workers(config):
        mend_model(workspace)
        stages = gather(workspace, config, sources, read(workspace, sources.feed, config.feed))
        stages = fit(workspace, config.model, sources, prepare(workspace, config, sources, stages))
        draft = challenge(config, stages, Result.current(workspace), None)
        return publish(workspace, draft.noting(command="run"), sources.contracts)
