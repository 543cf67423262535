from typing import Any

from prefect import flow

from undersong.config import Config
from undersong.flows.prepare import prepare
from undersong.sources import Sources
from undersong.tasks.describe import describe
from undersong.tasks.evaluate import evaluate
from undersong.tasks.publish import Summary, publish
from undersong.tasks.train import train
from undersong.workspace.folder import Workspace


@flow(name="undersong-run", persist_result=False)
def run(inputs: list[str], settings: dict[str, Any] | None = None) -> Summary:
    """Fit one model on a feed and publish it. `settings` has the keys of the config file."""
    config = Config.from_settings(settings or {})
    sources = Sources.find(inputs, config)
    workspace = Workspace(config.workspace)
    with workspace.changing():
        stages = prepare(workspace, config, sources)
        cleaned, embedded = stages["clean"], stages["vocabulary"]
        trained = stages["train"] = train(workspace, cleaned, embedded, config.model)
        stages["evaluate"] = evaluate(
            workspace, cleaned, embedded, trained, sources.reference, False
        )
        stages["describe"] = describe(
            workspace, cleaned, trained, config.feed.timezone, sources.contracts
        )
        return publish(workspace, config, stages)
