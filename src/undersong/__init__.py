"""Find what people talk about in short texts."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from undersong.core.errors import InputError
    from undersong.estimator import TopicModel
    from undersong.feeds.reading import read_posts
    from undersong.trends.stories.notebook import find_stories

__all__ = ["InputError", "TopicModel", "find_stories", "read_posts"]
__version__ = "0.1.0"

# These libraries read their telemetry switches when they are first imported.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
}.items():
    os.environ.setdefault(_name, _value)

_HOMES = {
    "InputError": "core.errors",
    "TopicModel": "estimator",
    "find_stories": "trends.stories.notebook",
    "read_posts": "feeds.reading",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import undersong` and `--help` are instant."""
    if name not in _HOMES:
        raise AttributeError(f"module 'undersong' has no attribute {name!r}")
    return getattr(import_module(f"undersong.{_HOMES[name]}"), name)
