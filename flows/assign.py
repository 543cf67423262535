from pathlib import Path
from typing import Any

from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from undersong.assigning import assign_files
from undersong.config import Config


@flow(name="undersong-assign", persist_result=False)
def assign(
    inputs: list[str], output: str, settings: dict[str, Any] | None = None
) -> dict[str, Any]:
    """Label posts with the published model."""
    label = task(assign_files, cache_policy=NO_CACHE, persist_result=False)
    return label(inputs, Path(output), Config.from_settings(settings or {}))
