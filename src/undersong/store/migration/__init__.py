"""Bring an older workspace up to date. Each module has the steps that lead to its format.

Every step can be done again, and the marker changes last, so a kill costs nothing.
"""

from undersong.core.progress import log
from undersong.store.atomic import write_json
from undersong.store.migration import format_2, format_3
from undersong.store.workspace import FORMAT_VERSION, Workspace


def migrate(workspace: Workspace) -> None:
    log.info("Upgrading the workspace to format %d.", FORMAT_VERSION)
    is_format_1 = workspace.format_version() == 1
    if is_format_1:
        format_2.complete_results(workspace)
    format_3.add_themes(workspace)
    format_3.add_stories(workspace)
    if is_format_1:  # it writes results as today's format has them, so it comes last
        format_2.catch_up(workspace)
    write_json(workspace.marker, {"format_version": FORMAT_VERSION})
