from functools import partial
from pathlib import Path

from prefect.artifacts import create_markdown_artifact

from undersong.contracts.checking import check, check_parts, require
from undersong.core.progress import log
from undersong.nightly import announcing, publishing, upkeep
from undersong.nightly.digest import digest_markdown
from undersong.store.posts import ASSIGNMENT_COLUMNS
from undersong.store.result import Result
from undersong.store.summary import Summary
from undersong.store.workspace import Workspace
from undersong.tasks.stage import plain_task

mend_model = plain_task(upkeep.mend_model)
mend_alias = plain_task(upkeep.mend_alias)
announce = plain_task(announcing.send_digests)
tidy = plain_task(upkeep.prune)


@plain_task
def publish(workspace: Workspace, draft: publishing.Draft, contracts: dict[str, Path]) -> Summary:
    """Count and write the tables that analysts will read, validate them, and release them."""
    log.info("publish ...")
    is_judged = draft.summary.work.gate.is_accepted and not draft.summary.feed.until
    summary = publishing.publish(workspace, draft, partial(_check, contracts, is_judged))
    if summary.release.command == "nightly":
        create_markdown_artifact(digest_markdown(summary), key="undersong-digest")
    return summary


def _check(contracts: dict[str, Path], is_judged: bool, result: Result) -> list[dict[str, str]]:
    checks = check(result.table("topics"), contracts["topics"])
    checks += check(result.table("themes"), contracts["themes"])
    checks += check(result.table("stories"), contracts["stories"])
    if is_judged:  # where the champion stays, the posts are what they are
        posts = result.parts("assignments")
        checks += check_parts(posts, ASSIGNMENT_COLUMNS, contracts["assignments"])
    return require(checks)
