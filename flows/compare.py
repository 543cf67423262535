from functools import partial
from typing import Any

from prefect import flow

from undersong.comparing.grid import variants
from undersong.core.errors import InputError, TrainingError
from undersong.core.progress import log
from undersong.core.spreading import spread
from undersong.flows.steps import fit, gather, prepare
from undersong.settings.config import Config
from undersong.settings.model import ModelSettings
from undersong.store.sources import Sources
from undersong.store.workspace import Workspace
from undersong.tasks.compare import Trial, rank, record
from undersong.tasks.ingest import read
from undersong.tasks.stage import Stages
from undersong.tasks.workers import workers
from undersong.tracking.runs import Tracker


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
    with workspace.changing(), workers(config):
        gathered = gather(workspace, config, sources, read(workspace, sources.feed, config.feed))
        prepared = prepare(workspace, config, sources, gathered)
        data = prepared["ingest"].notes | prepared["validate"].notes
        with Tracker(workspace, config.experiment).run("compare") as parent:
            parent.log({"models": models, "embeddings": embeddings, "seeds": seeds}, {})
            parent.log_data(data)
            trials = spread(partial(try_variant, workspace, sources, prepared), grid, training=True)
            rows = [record(trial, data, parent) for trial in trials]
            return rank(workspace, rows, prepared["vocabulary"], parent)


def try_variant(
    workspace: Workspace, sources: Sources, prepared: Stages, variant: ModelSettings
) -> Trial:
    """A failure is a row of the leaderboard, and sinks nothing else."""
    log.info("== %s", Trial(variant).name)
    try:
        return Trial(variant, fit(workspace, variant, sources, prepared, with_classifiers=True))
    except Exception as error:
        known = isinstance(error, InputError | TrainingError)
        return Trial(variant, error=str(error) if known else f"{type(error).__name__}: {error}")
