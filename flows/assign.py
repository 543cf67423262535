from pathlib import Path
from typing import Any

from prefect import flow

from undersong.assigning import assign_files
from undersong.config import Config
from undersong.tasks.cluster import cluster
from undersong.tasks.stage import plain_task


@flow(name="undersong-assign", persist_result=False)
def assign(
    inputs: list[str], output: str, settings: dict[str, Any] | None = None
) -> dict[str, Any]:
    """Label posts with the published model."""
    config = Config.from_settings(settings or {})
    with cluster(config):
        return plain_task(assign_files)(inputs, Path(output), config)
