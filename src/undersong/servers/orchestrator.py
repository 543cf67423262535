"""Run a flow against the team's Prefect server if PREFECT_API_URL is set, else against its own."""

import os
import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any

from undersong.core.errors import ServiceError
from undersong.servers.child import child
from undersong.workspace.folder import Workspace

SECONDS_TO_RECORD = 10
LOGGING = {
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",  # the command reports for itself
    "PREFECT_LOGGING_EXTRA_LOGGERS": "undersong",
    "PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW": "ignore",
}
CLIENT_SETTINGS = {
    "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
    "PREFECT_API_REQUEST_TIMEOUT": "300",  # the first request waits for the database to be made
}
SERVER_SETTINGS = {
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_UI_ENABLED": "false",
    # By default it records one task event at a time, and most would be lost at exit.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_READ_BATCH_SIZE": "100",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "0.1",
}


def run_flow(name: str, workspace: Workspace, **parameters: Any) -> dict[str, Any]:
    """For a process that has not imported Prefect yet: it reads its settings once."""
    embedded = not os.environ.get("PREFECT_API_URL")
    for key, value in LOGGING.items():
        os.environ.setdefault(key, value)
    with (
        workspace.changing(),
        _embedded_server(workspace.prefect_home) if embedded else nullcontext(),
    ):
        flow = getattr(import_module(f"undersong.flows.{name}"), name)
        _require_server(
            f"see {workspace.prefect_home / 'server.log'}" if embedded else "check PREFECT_API_URL"
        )
        state = flow(**parameters, return_state=True)
        if embedded:
            _wait_until_recorded(state.state_details.flow_run_id)
        result: dict[str, Any] = state.result()
        return result


@contextmanager
def _embedded_server(home: Path) -> Iterator[None]:
    home.mkdir(mode=0o700, exist_ok=True)
    password = f"undersong:{secrets.token_urlsafe()}"
    settings = SERVER_SETTINGS | {
        "PREFECT_SERVER_API_AUTH_STRING": password,
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{home / 'prefect.db'}",
    }
    os.environ.update(CLIENT_SETTINGS, PREFECT_HOME=str(home))
    os.environ.pop("PREFECT_API_KEY", None)
    with ExitStack() as stack:
        # Requests queue on the socket until the server is ready, so imports can go on meanwhile.
        with (
            socket.create_server(("127.0.0.1", 0)) as listener,
            (home / "server.log").open("wb") as log,
        ):
            module = ["undersong.servers.prefect_app", str(listener.fileno())]
            stack.enter_context(child(module, settings, log, [listener.fileno()]))
            address = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
        exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        os.environ.update(
            PREFECT_API_URL=address,
            PREFECT_API_AUTH_STRING=password,
            no_proxy=f"{exempt},127.0.0.1" if exempt else "127.0.0.1",
        )
        yield


def _require_server(advice: str) -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise ServiceError(
                f"The Prefect server does not answer ({type(error).__name__}); {advice}."
            )


def _wait_until_recorded(flow_run_id: Any) -> None:
    """Task states reach the database a moment after the tasks end."""
    from prefect.client.orchestration import get_client
    from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all()
    APILogWorker.drain_all()
    deadline = time.monotonic() + SECONDS_TO_RECORD
    this_run = FlowRunFilter(id=FlowRunFilterId(any_=[flow_run_id]))
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            time.sleep(0.15)
            tasks = client.read_task_runs(flow_run_filter=this_run)
            if all(task.state and task.state.is_final() for task in tasks):
                return
