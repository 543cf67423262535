"""The steps that the training flows share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from undersong.feeds.reading import require_named_columns, require_rows
from undersong.nightly.editing import finish_erasing
from undersong.settings.config import Config
from undersong.settings.model import ModelSettings
from undersong.store.deliveries import Delivery
from undersong.store.erasure import widened
from undersong.store.locking import changing
from undersong.store.sources import Sources
from undersong.store.stages import Stages
from undersong.store.summary import Feed
from undersong.store.workspace import Workspace
from undersong.tasks.draft import describe_feed
from undersong.tasks.gather import clean, erase, ingest, read, validate
from undersong.tasks.label import assign, evaluate
from undersong.tasks.train import Yesterday, train
from undersong.tasks.words import lemmatise, vocabulary
from undersong.tasks.workers import workers
from undersong.topics.training import has_vectors_to_score
from undersong.trends.window import Window


@dataclass(frozen=True)
class Job:
    config: Config
    sources: Sources
    workspace: Workspace


@contextmanager
def starting(inputs: list[str], config: Config) -> Iterator[Job]:
    job = Job(config, Sources.find(inputs, config), Workspace(config.workspace))
    with changing(job.workspace), workers(config):
        yield job


@contextmanager
def receiving(job: Job, span: Window | None = None) -> Iterator[list[Delivery]]:
    """Read the new files. However the block ends, no file then holds a post that they delete."""
    workspace, settings = job.workspace, job.config.feed
    deliveries, errors = read(
        workspace, job.sources.feed, settings, span and widened(workspace, span)
    )
    still_published = erase(workspace, deliveries, settings.deleted, span is not None)
    try:
        if errors:
            raise errors[0]
        require_named_columns([delivery.notes for delivery in deliveries], settings)
        yield deliveries
    finally:
        if still_published:
            finish_erasing(job.workspace, still_published)


def gather(job: Job, deliveries: list[Delivery], window: Window | None) -> tuple[Feed, Stages]:
    if window is None:
        require_rows([delivery.notes for delivery in deliveries])
    zone, wanted = job.config.feed.timezone, [d for d in deliveries if d.reaches(window)]
    ingested = ingest(job.workspace, wanted, window, job.config.partition)
    validated = validate(job.workspace, ingested, job.sources.contracts["posts"], zone)
    stages = {"ingest": ingested, "validate": validated, "clean": clean(job.workspace, validated)}
    return describe_feed(deliveries, stages, window, zone), stages


def prepare(
    job: Job, stages: Stages, models: Sequence[ModelSettings], yesterday: Yesterday | None = None
) -> Stages:
    settings, contracts = job.config.model, job.sources.contracts
    lemmatised = lemmatise(job.workspace, stages, settings.language, contracts["cleaned_posts"])
    stages = stages | {"lemmatise": lemmatised}
    words = vocabulary(
        job.workspace,
        stages,
        settings.for_vectors(),
        job.sources.vectors if any(map(has_vectors_to_score, models)) else None,
        yesterday.word_embeddings if yesterday else [],
        contracts["vocabulary"],
    )
    return stages | {"vocabulary": words}


def fit(job: Job, stages: Stages, yesterday: Yesterday | None = None) -> Stages:
    stages = prepare(job, stages, [job.config.model], yesterday)
    return stages | {"train": train(job.workspace, stages, job.config.model, yesterday)}


def label(job: Job, stages: Stages, with_classifiers: bool = False) -> Stages:
    """With the model that was just trained."""
    model, device = stages["train"] / "model", job.config.model.device
    stages = stages | {"assign": assign(job.workspace, stages["clean"], model, device)}
    scores = evaluate(job.workspace, stages, job.sources.reference, with_classifiers)
    return stages | {"evaluate": scores}
