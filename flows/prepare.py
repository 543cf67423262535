"""The steps that every training flow begins with."""

from undersong.config import Config
from undersong.sources import Sources
from undersong.tasks.clean import clean
from undersong.tasks.ingest import ingest
from undersong.tasks.validate import validate
from undersong.tasks.vocabulary import vocabulary
from undersong.workspace.folder import Workspace
from undersong.workspace.stages import Stage


def prepare(workspace: Workspace, config: Config, sources: Sources) -> dict[str, Stage]:
    contracts = sources.contracts
    ingested = ingest(workspace, sources.feed, config.feed)
    validated = validate(workspace, ingested, contracts["posts"])
    cleaned = clean(workspace, validated, config.model.language, contracts["cleaned_posts"])
    embedded = vocabulary(
        workspace, cleaned, config.model.for_vectors(), sources.vectors, contracts["vocabulary"]
    )
    return {stage.name: stage for stage in (ingested, validated, cleaned, embedded)}
