from functools import partial
from typing import Any

from undersong.comparing.grid import variants
from undersong.core.errors import InputError, TrainingError
from undersong.core.progress import log
from undersong.core.spreading import spread
from undersong.flows.steps import Job, gather, label, prepare, receiving, starting
from undersong.settings.config import Config
from undersong.settings.model import ModelSettings
from undersong.store.stages import Stages
from undersong.tasks.compare import Trial, rank, record
from undersong.tasks.stage import plain_flow
from undersong.tasks.train import train
from undersong.tracking.runs import Tracker


@plain_flow("undersong-compare")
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
    with starting(inputs, config) as job, receiving(job) as deliveries:
        feed, gathered = gather(job, deliveries, None)
        prepared = prepare(job, gathered, grid)
        with Tracker(job.workspace, config.experiment).run("compare") as parent:
            parent.log({"models": models, "embeddings": embeddings, "seeds": seeds}, {})
            parent.log_data(feed.data)
            trials = spread(partial(try_variant, job, prepared), grid, training=True)
            rows = [record(trial, feed.data, parent) for trial in trials]
            return rank(job.workspace, rows, prepared["vocabulary"], parent)


def try_variant(job: Job, prepared: Stages, variant: ModelSettings) -> Trial:
    """A failure is a row of the leaderboard, and sinks nothing else."""
    log.info("== %s", Trial(variant).name)
    try:
        trained = prepared | {"train": train(job.workspace, prepared, variant, None)}
        return Trial(variant, label(job, trained, with_classifiers=True))
    except Exception as error:
        known = isinstance(error, InputError | TrainingError)
        return Trial(variant, error=str(error) if known else f"{type(error).__name__}: {error}")
