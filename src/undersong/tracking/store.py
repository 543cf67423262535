"""Where runs are recorded. Loads nothing heavy."""

import os

from undersong.store.workspace import Workspace


def team_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def tracking_uri(workspace: Workspace) -> str:
    return team_uri() or f"sqlite:///{workspace.mlflow_database}"
