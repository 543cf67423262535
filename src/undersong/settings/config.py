"""Every setting of a command, under the one name that flags, TOML files and flows share."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from undersong.core.errors import InputError, require_choice
from undersong.models import catalog
from undersong.settings.feed import FeedSettings
from undersong.settings.model import ModelSettings

DEFAULT_WORKSPACE = "undersong-workspace"
MAX_PARTITION = 1_000_000
FEED_KEYS = [field.name for field in fields(FeedSettings)]
MODEL_KEYS = [
    "topics" if field.name == "n_topics" else field.name for field in fields(ModelSettings)
]
KEYS = [
    *FEED_KEYS,
    *MODEL_KEYS,
    "workspace",
    "contracts",
    "reference",
    "experiment",
    "window",
    "keep",
    "dask",
    "partition",
]
PATH_KEYS = ("workspace", "contracts", "reference")
NAME_OR_PATH_KEYS = ("vectors", "encoder")
_NOT_TEXT: dict[str, Any] = {
    "topics": int | str,
    "granularity": int | float,
    "seed": int,
    "keep": int,
    "dask": int | str,
    "partition": int,
    "window": int | str,
    "epochs": int,
    "header_row": int,
    "options": dict,
}


@dataclass(frozen=True)
class Config:
    workspace: Path
    feed: FeedSettings
    model: ModelSettings
    contracts: Path | None
    reference: Path | None
    experiment: str
    window: str
    keep: int
    dask: int | str | None
    partition: int

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        for key, value in settings.items():
            require_choice("setting", key, KEYS)
            if not isinstance(value, _NOT_TEXT.get(key, str)) or isinstance(value, bool):
                raise InputError(f"The setting {key!r} cannot be {value!r}.")
        model = {key: settings[key] for key in MODEL_KEYS if key in settings}
        model["n_topics"] = model.pop("topics", "auto")
        paths = {key: Path(settings[key]).absolute() for key in PATH_KEYS if key in settings}
        config = cls(
            workspace=paths.get("workspace", Path(DEFAULT_WORKSPACE).absolute()),
            feed=FeedSettings(**{key: settings[key] for key in FEED_KEYS if key in settings}),
            model=ModelSettings(**model),
            contracts=paths.get("contracts"),
            reference=paths.get("reference"),
            experiment=settings.get("experiment", "undersong"),
            window=str(settings.get("window", "7d")),
            keep=settings.get("keep", 7),
            dask=settings.get("dask"),
            partition=settings.get("partition", 100_000),
        )
        if config.keep < 1:
            raise InputError("At least one result must be kept.")
        if not 1 <= config.partition <= MAX_PARTITION:
            raise InputError(f"A partition must have 1 to {MAX_PARTITION:,} rows.")
        if config.dask is not None:
            _require_dask(config.dask)
        if not re.fullmatch(r"[\w .-]+", config.experiment):
            raise InputError(
                "An experiment's name may hold letters, digits, spaces, dots and dashes."
            )
        catalog.entry(config.model.model)
        return config


def _require_dask(setting: int | str) -> None:
    if not (setting > 0 if isinstance(setting, int) else re.search(r":\d+/?$", setting)):
        raise InputError(
            "--dask takes a number of local workers, or a scheduler's address such as "
            "tcp://scheduler:8786."
        )
    if not find_spec("prefect_dask"):
        raise InputError("--dask needs the extra: pip install '.[dask]' in a checkout.")


def read_config_file(path: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the config file {path}: {error}") from error
    return anchor_paths(settings, path.absolute().parent)


def anchor_paths(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Make paths absolute: cron jobs and Prefect workers start in other folders."""
    anchored = dict(settings)
    for key in (*PATH_KEYS, *NAME_OR_PATH_KEYS):
        if isinstance(value := settings.get(key), str) and value not in ("auto", "encoder", "cbow"):
            path = folder / Path(value).expanduser()
            if key in PATH_KEYS or path.exists():
                anchored[key] = str(path)
    return anchored
