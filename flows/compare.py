from typing import Any

from prefect import flow

from undersong.comparing.grid import variants
from undersong.config import Config
from undersong.flows.steps import gather, prepare
from undersong.sources import Sources
from undersong.tasks.compare import rank, try_variant
from undersong.tasks.ingest import read
from undersong.tracking.runs import Tracker
from undersong.workspace.folder import Workspace


@flow(name="undersong-compare", persist_result=False)
def compare(
    inputs: list[str],
    models: list[str],
    embeddings: list[str],
    seeds: list[int],
    settings: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Prepare a feed once, then train and score each model x embedding mode x seed on it."""
    config = Config.from_settings(settings or {})
    grid = variants(config.model, models, embeddings, seeds)
    sources = Sources.find(inputs, config)
    workspace = Workspace(config.workspace)
    with workspace.changing():
        gathered = gather(workspace, sources, read(workspace, sources.feed, config.feed))
        prepared = prepare(workspace, config, sources, gathered)
        with Tracker(workspace, config.experiment).run("compare") as parent:
            parent.log({"models": models, "embeddings": embeddings, "seeds": seeds}, {})
            parent.log_data(prepared["ingest"].notes | prepared["validate"].notes)
            rows = [try_variant(workspace, prepared, sources, variant, parent) for variant in grid]
            return rank(workspace, rows, prepared["vocabulary"], parent)
