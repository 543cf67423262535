from pathlib import Path
from typing import Any

from undersong.cli.assigning import assign_files
from undersong.settings.config import Config
from undersong.tasks.stage import plain_flow, plain_task
from undersong.tasks.workers import workers


@plain_flow("undersong-assign")
def assign(
    inputs: list[str], output: str, settings: dict[str, Any] | None = None
) -> dict[str, Any]:
    """Label posts with the published model."""
    config = Config.from_settings(settings or {})
    with workers(config):
        return plain_task(assign_files)(inputs, Path(output), config)
