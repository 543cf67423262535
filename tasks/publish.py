from pathlib import Path

from prefect.artifacts import create_markdown_artifact
from prefect.runtime import flow_run

from undersong.contracts.checking import check, check_parts, require
from undersong.core.progress import log
from undersong.nightly import publishing as releasing
from undersong.nightly import webhook
from undersong.nightly.digest import digest_markdown
from undersong.nightly.retention import prune
from undersong.nightly.tables import ASSIGNMENT_COLUMNS, Tables
from undersong.store.result import Draft, Result, Summary
from undersong.store.workspace import Workspace
from undersong.tasks.stage import plain_task


@plain_task
def publish(workspace: Workspace, draft: Draft, contracts: dict[str, Path]) -> Summary:
    """Validate the tables that analysts will read, then release them."""
    log.info("publish ...")
    tables = Tables.of(draft)
    checks = check(tables.topics, contracts["topics"])
    if draft.summary["gate"]["verdict"] == "accepted":  # a refused night's posts are what they are
        checks += check_parts(tables.assignments, ASSIGNMENT_COLUMNS, contracts["assignments"])
    results = draft.summary["contracts"] + require(checks)
    return releasing.release(
        workspace, draft.noting(contracts=results, prefect_flow_run_id=flow_run.id), tables
    )


@plain_task
def announce(workspace: Workspace) -> None:
    """Send the published night's digest to the webhook and to Prefect, unless that is done."""
    result, sent = Result(workspace.published_result()), workspace.announced
    is_sent = sent.exists() and sent.read_text() == result.folder.name
    if result.summary["command"] == "nightly" and not is_sent:
        webhook.notify(result.summary)
        sent.write_text(result.folder.name)
        create_markdown_artifact(digest_markdown(result.summary), key="undersong-digest")


mend_model = plain_task(releasing.mend_model)
mend_alias = plain_task(releasing.mend_alias)
tidy = plain_task(prune)
