"""Serve the nightly flow on a cron schedule, until stopped."""

from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Any

from undersong.cli.servers.orchestrator import orchestrator, require_server
from undersong.core.errors import InputError
from undersong.core.progress import log
from undersong.feeds.files.finding import anchor_input
from undersong.settings.config import Config
from undersong.store.locking import changing
from undersong.store.sources import Sources
from undersong.store.workspace import Workspace
from undersong.trends.window import windows


def serve(inputs: list[str], settings: dict[str, Any], cron: str) -> None:
    config, now = Config.from_settings(settings), datetime.now(UTC)
    zone, workspace = config.feed.timezone, Workspace(config.workspace)
    Sources.find(inputs, config)
    windows(None, None, config.window, zone, now)
    parameters = {
        "inputs": list(map(anchor_input, inputs)),
        "settings": settings | {"workspace": str(workspace.root)},
    }
    with ExitStack() as serving:
        # Only the start holds the workspace's lock: each night takes it for itself.
        with changing(workspace), ExitStack() as starting:
            starting.enter_context(
                orchestrator(workspace.prefect_home / "schedule", scheduling=True)
            )
            require_cron(cron)
            serving.push(starting.pop_all())
        from prefect.schedules import Cron
        from prefect.types.entrypoint import EntrypointType

        from undersong.flows.nightly import nightly

        require_server()
        log.info("Nights run at %r in %s while this command runs. Ctrl-C stops it.", cron, zone)
        nightly.serve(
            config.experiment,
            schedule=Cron(cron, timezone=zone),
            parameters=parameters,
            limit=1,
            pause_on_shutdown=False,  # or a restart of this command would find it paused
            print_starting_message=False,
            entrypoint_type=EntrypointType.MODULE_PATH,
        )


def require_cron(line: str) -> None:
    """Asks the parser that will run it, so call it only once Prefect may be imported."""
    from prefect._vendor.croniter import croniter
    from prefect.schedules import Cron

    try:
        if len(line.split()) > 5:
            raise ValueError("some tools count seconds first and others last")
        Cron(line)
        croniter(line).get_next()  # 30 February is well formed
    except ValueError as error:
        raise InputError(
            f"{line!r} is not a cron schedule: {str(error).rstrip('.')}. Give five fields, as in "
            "'0 3 * * *', or a name such as @daily."
        ) from error
