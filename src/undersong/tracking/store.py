"""Where runs are recorded: on a team's server, or in the workspace. Loads nothing heavy."""

import os
import sqlite3
from contextlib import closing

from undersong.store.workspace import Workspace

VARIABLES = ("MLFLOW_TRACKING_URI", "MLFLOW_REGISTRY_URI")
_LOCATIONS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def tracking_uri(workspace: Workspace) -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or _own_uri(workspace)


def registry_uri(workspace: Workspace) -> str:
    return os.environ.get("MLFLOW_REGISTRY_URI") or tracking_uri(workspace)


def has_own_store(workspace: Workspace) -> bool:
    return tracking_uri(workspace) == _own_uri(workspace)


def relocate(workspace: Workspace) -> None:
    """MLflow records absolute paths and cannot change them, so a moved store is told its place."""
    if not workspace.mlflow_database.exists():
        return
    here = workspace.mlflow_artifacts.as_uri()
    query = "SELECT artifact_location FROM experiments WHERE artifact_location GLOB ?"
    with closing(sqlite3.connect(workspace.mlflow_database)) as store, store:
        places = store.execute(query, [f"file:*/{workspace.mlflow_artifacts.name}"]).fetchall()
        for before in {place for (place,) in places} - {here}:
            for table, column in _LOCATIONS:
                store.execute(
                    f"UPDATE {table} SET {column} = :here || substr({column}, length(:before) + 1) "
                    f"WHERE instr({column}, :before) = 1",
                    {"here": here, "before": before},
                )


def _own_uri(workspace: Workspace) -> str:
    return f"sqlite:///{workspace.mlflow_database}"
