"""Send the webhook what it is owed: each night's digest, and during a day what is news."""

from undersong.nightly import webhook
from undersong.nightly.digest import headline, news
from undersong.store.atomic import read_json, write_json
from undersong.store.result import Result
from undersong.store.retention import readable
from undersong.store.workspace import Workspace

SUBJECTS_REMEMBERED = 2000


def send_digests(workspace: Workspace) -> bool:
    """Those that the webhook has not taken yet, oldest first. False if it is down."""
    sent = workspace.announced.read_text() if workspace.announced.exists() else ""
    published = Result.current(workspace)
    owed = {  # of a day that was done twice, the later
        result.summary.feed.date: result
        for result in readable(workspace)
        if published and sent < result.name <= published.name
        if result.summary.release.command == "nightly"
    }
    return all(_send(workspace, it) for it in sorted(owed.values(), key=lambda it: it.name))


def _send(workspace: Workspace, result: Result) -> bool:
    summary, lines = result.summary, news(result.summary)
    told = read_json(workspace.told) if workspace.told.exists() else []
    subjects = [*(subject for subject in told if subject not in lines), *lines]
    if summary.feed.until:
        lines = {subject: line for subject, line in lines.items() if subject not in told}
    is_due = lines or not summary.feed.until
    if is_due and not webhook.send("\n".join([headline(summary), *lines.values()])):
        return False
    write_json(workspace.told, subjects[-SUBJECTS_REMEMBERED:])
    workspace.announced.write_text(result.name)
    return True
