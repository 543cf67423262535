"""Runs of steps that the training flows share."""

from undersong.settings.config import Config
from undersong.settings.model import ModelSettings
from undersong.store.sources import Sources
from undersong.store.stages import Stage
from undersong.store.workspace import Workspace
from undersong.tasks.assign import assign
from undersong.tasks.clean import clean
from undersong.tasks.evaluate import evaluate
from undersong.tasks.ingest import ingest
from undersong.tasks.lemmatise import lemmatise
from undersong.tasks.stage import Stages
from undersong.tasks.train import Yesterday, train
from undersong.tasks.validate import validate
from undersong.tasks.vocabulary import vocabulary
from undersong.trends.window import Window


def gather(
    workspace: Workspace,
    config: Config,
    sources: Sources,
    files: list[Stage],
    window: Window | None = None,
) -> Stages:
    """The posts, cleaned: all that any model needs to label them."""
    ingested = ingest(workspace, files, window, config.partition)
    validated = validate(workspace, ingested, sources.contracts["posts"])
    return {"ingest": ingested, "validate": validated, "clean": clean(workspace, validated)}


def prepare(
    workspace: Workspace,
    config: Config,
    sources: Sources,
    stages: Stages,
    yesterday: Yesterday | None = None,
) -> Stages:
    """Words and their vectors: all that any model needs to train."""
    contracts, known = sources.contracts, yesterday.word_embeddings if yesterday else []
    lemmatised = lemmatise(workspace, stages, config.model.language, contracts["cleaned_posts"])
    stages = stages | {"lemmatise": lemmatised}
    settings = config.model.for_vectors()
    words = vocabulary(workspace, stages, settings, known, sources.vectors, contracts["vocabulary"])
    return stages | {"vocabulary": words}


def fit(
    workspace: Workspace,
    settings: ModelSettings,
    sources: Sources,
    stages: Stages,
    yesterday: Yesterday | None = None,
    with_classifiers: bool = False,
) -> Stages:
    trained = train(workspace, stages, settings, yesterday)
    assigned = assign(workspace, stages["clean"], trained / "model", settings.device)
    stages = stages | {"train": trained, "assign": assigned}
    return stages | {"evaluate": evaluate(workspace, stages, sources.reference, with_classifiers)}
