"""MLflow's interface on a workspace's runs."""

import socket
from contextlib import suppress

from undersong.cli.servers.child import child
from undersong.core.errors import InputError, ServiceError
from undersong.core.progress import log
from undersong.store.workspace import Workspace
from undersong.tracking.store import has_own_store, relocate, tracking_uri


def serve(workspace: Workspace, port: int) -> None:
    if not has_own_store(workspace):
        raise InputError(
            "MLFLOW_TRACKING_URI is set, so runs go to that server. Open it, or unset it."
        )
    if not workspace.mlflow_database.exists():
        raise InputError(f"There are no runs in {workspace.root} yet. Start with `undersong run`.")
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise InputError(f"Port {port} cannot be used. Choose another with --port.") from error
    relocate(workspace)
    options = {
        "--backend-store-uri": tracking_uri(workspace),
        "--default-artifact-root": workspace.mlflow_artifacts.as_uri(),
        "--host": "127.0.0.1",
        "--port": port,
        "--workers": 1,
    }
    command = [
        "mlflow",
        "server",
        "--no-serve-artifacts",
        *(f"{k}={v}" for k, v in options.items()),
    ]
    log.info("MLflow will be at http://127.0.0.1:%d in a moment. Ctrl-C stops it.", port)
    # Its job runners are for other features, and would take a gigabyte.
    with (
        suppress(KeyboardInterrupt),
        child(command, {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}) as server,
    ):
        if server.wait():
            raise ServiceError("MLflow's server stopped.")
