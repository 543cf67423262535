"""Serve the nightly flow on a cron schedule, until stopped."""

from datetime import UTC, datetime
from typing import Any

from cronsim import CronSim, CronSimError

from undersong.cli.servers.orchestrator import orchestrator, require_server
from undersong.core.errors import InputError
from undersong.core.progress import log
from undersong.feeds.files.finding import anchor_input
from undersong.feeds.files.remote import require_no_credentials
from undersong.settings.config import Config
from undersong.store.locking import changing
from undersong.store.sources import Sources
from undersong.store.workspace import Workspace
from undersong.trends.window import windows


def serve(inputs: list[str], settings: dict[str, Any], cron: str) -> None:
    config, now = Config.from_settings(settings), datetime.now(UTC)
    zone, workspace = config.feed.timezone, Workspace(config.workspace)
    require_no_credentials(inputs)
    Sources.find(inputs, config)
    windows(None, None, config.window, zone, now)
    try:
        CronSim(cron, now)
    except CronSimError as error:
        raise InputError(f"{cron!r} is not a cron schedule: {error}.") from error
    with changing(workspace):  # marks the folder; each night takes the lock for itself
        pass
    parameters = {
        "inputs": list(map(anchor_input, inputs)),
        "settings": settings | {"workspace": str(workspace.root)},
    }
    with orchestrator(workspace.prefect_home / "schedule", scheduling=True):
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
