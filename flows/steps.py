"""Runs of steps that the training flows share."""

from undersong.config import Config
from undersong.monitoring.window import Window
from undersong.sources import Sources
from undersong.tasks.clean import clean
from undersong.tasks.evaluate import evaluate
from undersong.tasks.ingest import ingest
from undersong.tasks.train import Yesterday, train
from undersong.tasks.validate import validate
from undersong.tasks.vocabulary import vocabulary
from undersong.workspace.folder import Workspace
from undersong.workspace.stages import Stage

Stages = dict[str, Stage]


def gather(
    workspace: Workspace, sources: Sources, files: list[Stage], window: Window | None = None
) -> Stages:
    ingested = ingest(workspace, files, window)
    return {
        "ingest": ingested,
        "validate": validate(workspace, ingested, sources.contracts["posts"]),
    }


def prepare(
    workspace: Workspace,
    config: Config,
    sources: Sources,
    stages: Stages,
    yesterday: Yesterday | None = None,
) -> Stages:
    contracts, known = sources.contracts, yesterday.word_embeddings if yesterday else []
    cleaned = clean(
        workspace, stages["validate"], config.model.language, contracts["cleaned_posts"]
    )
    embedded = vocabulary(
        workspace,
        cleaned,
        config.model.for_vectors(),
        known,
        sources.vectors,
        contracts["vocabulary"],
    )
    return stages | {"clean": cleaned, "vocabulary": embedded}


def fit(
    workspace: Workspace,
    config: Config,
    sources: Sources,
    stages: Stages,
    yesterday: Yesterday | None = None,
) -> Stages:
    stages = prepare(workspace, config, sources, stages, yesterday)
    cleaned, embedded = stages["clean"], stages["vocabulary"]
    trained = train(workspace, cleaned, embedded, config.model, yesterday)
    scored = evaluate(workspace, cleaned, embedded, trained, sources.reference, False)
    return stages | {"train": trained, "evaluate": scored}
