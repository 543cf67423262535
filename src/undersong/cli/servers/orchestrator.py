"""Run a flow against the team's Prefect server if PREFECT_API_URL is set, else against its own."""

import os
import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import Any

from undersong.cli.servers.child import child
from undersong.core.errors import ServiceError
from undersong.store.locking import changing
from undersong.store.workspace import Workspace

SECONDS_TO_RECORD = 10
MIGRATED = "migrated"
LOGGING = {
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",  # the command reports for itself
    "PREFECT_LOGGING_EXTRA_LOGGERS": "undersong",
    "PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW": "ignore",
}
CLIENT_SETTINGS = {
    "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
    "PREFECT_API_REQUEST_TIMEOUT": "300",  # the first request waits for the database to be made
    "PREFECT_CLIENT_MAX_RETRIES": "2",  # enough for a busy database; a dead child stays dead
}
SERVER_SETTINGS = {
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    "PREFECT_SERVER_UI_ENABLED": "false",
    # Record each task event as it comes. A flush interval under a second would be a busy loop.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
}


def run_flow(name: str, workspace: Workspace, **parameters: Any) -> dict[str, Any]:
    embedded = not os.environ.get("PREFECT_API_URL")
    with changing(workspace), orchestrator(workspace.prefect_home):
        flow = getattr(import_module(f"undersong.flows.{name}"), name)
        require_server()
        started = datetime.now(UTC)
        try:
            result: dict[str, Any] = flow(**parameters)
        except import_module("httpx").HTTPError as error:
            raise _server_failure(error) from error
        finally:
            _wait_until_recorded(started, embedded)
        return result


def orchestrator(home: Path, scheduling: bool = False) -> AbstractContextManager[None]:
    """For a process that has not imported Prefect yet: it reads its settings once."""
    for key, value in LOGGING.items():
        os.environ.setdefault(key, value)
    os.environ.setdefault("PREFECT_LOCAL_STORAGE_PATH", str(home / "storage"))
    return (
        nullcontext() if os.environ.get("PREFECT_API_URL") else _embedded_server(home, scheduling)
    )


@contextmanager
def _embedded_server(home: Path, scheduling: bool) -> Iterator[None]:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (home / MIGRATED).exists():  # the first start was cut short, or is this one
        for file in home.glob("prefect.db*"):
            file.unlink()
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
            module = [
                "undersong.cli.servers.prefect_app",
                str(listener.fileno()),
                "scheduling" if scheduling else "plain",
                str(home / MIGRATED),
            ]
            stack.enter_context(child(module, settings, log, [listener.fileno()]))
            address = f"http://127.0.0.1:{listener.getsockname()[1]}/api"
        exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        os.environ.update(
            PREFECT_API_URL=address,
            PREFECT_API_AUTH_STRING=password,
            no_proxy=f"{exempt},127.0.0.1" if exempt else "127.0.0.1",
        )
        yield


def require_server() -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise _server_failure(error)


def _server_failure(error: Exception) -> ServiceError:
    return ServiceError(
        f"The Prefect server does not answer ({type(error).__name__}). Check PREFECT_API_URL if "
        "you set it, or else the disk and prefect/server.log in the workspace. Then run again: "
        "finished stages are kept."
    )


def _wait_until_recorded(started: datetime, embedded: bool) -> None:
    """Logs and task states reach the server a moment after the tasks end."""
    from prefect.client.orchestration import get_client
    from prefect.client.schemas.filters import TaskRunFilter
    from prefect.client.schemas.sorting import TaskRunSort
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    deadline = time.monotonic() + SECONDS_TO_RECORD
    EventsWorker.drain_all(SECONDS_TO_RECORD)
    APILogWorker.drain_all(SECONDS_TO_RECORD)
    if not embedded:  # a team's server goes on recording after this process ends
        return
    recent = TaskRunFilter.model_validate({"start_time": {"after_": started}})
    with (
        suppress(Exception),
        get_client(sync_client=True) as client,
    ):  # the result stands either way
        while time.monotonic() < deadline:
            time.sleep(0.15)
            tasks = client.read_task_runs(
                task_run_filter=recent, sort=TaskRunSort.EXPECTED_START_TIME_DESC
            )
            if all(task.state and task.state.is_final() for task in tasks):
                return
