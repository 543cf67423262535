"""Every setting of a command, under the one name that flags, TOML files and flows share."""

# ruff: noqa: RUF009 (`setting` makes a field)

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from undersong.core.errors import InputError, require_choice
from undersong.settings.feed import FeedSettings
from undersong.settings.model import ModelSettings
from undersong.settings.paths import anchor, anchor_pattern, local_folder
from undersong.settings.schema import Checked, Group, between, setting, settings_of

DEFAULT_WORKSPACE = "undersong-workspace"


def _experiment(name: str) -> str:
    if not re.fullmatch(r"[\w .-]+", name):
        raise InputError("An experiment's name may hold letters, digits, spaces, dots and dashes.")
    return name


def _dask(workers: int | str) -> int | str:
    if not (workers > 0 if isinstance(workers, int) else re.search(r":\d+/?$", workers)):
        raise InputError(
            "--dask takes a number of local workers, or a scheduler's address such as "
            "tcp://scheduler:8786."
        )
    if not find_spec("prefect_dask"):
        raise InputError("--dask needs the extra: pip install '.[dask]' in a checkout.")
    return workers


@dataclass(frozen=True)
class Config(Checked):
    feed: FeedSettings
    model: ModelSettings
    workspace: Path = setting(
        DEFAULT_WORKSPACE,
        Group.GENERAL,
        "DIR",
        "results and history (the demo has its own)",
        local_folder,
        anchor=anchor,
        accepts=str | Path,
    )
    contracts: Path | None = setting(
        None,
        Group.READING,
        "DIR",
        "suites that replace the built-in ones of the same name",
        local_folder,
        anchor=anchor,
        accepts=str | Path | None,
    )
    reference: str | None = setting(
        None,
        Group.TRAINING,
        "INPUT",
        "outside texts for a second NPMI",
        lambda given: anchor_pattern(given, Path.cwd()),
        anchor=anchor_pattern,
    )
    experiment: str = setting("undersong", Group.TRAINING, "NAME", "in MLflow", _experiment)
    window: str = setting(
        "7d", Group.NIGHTS, "DAYS", "calendar days to train on", str, accepts=int | str
    )
    keep: int = setting(
        7, Group.NIGHTS, "N", "published results to keep", between("number kept", 1, 1_000_000)
    )
    dask: int | str | None = setting(
        None, Group.SCALE, "N|ADDRESS", "work on N local workers, or on a scheduler's", _dask
    )
    partition: int = setting(
        100_000, Group.SCALE, "ROWS", "rows at a time", between("partition's size", 1, 1_000_000)
    )

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        for key in settings:
            require_choice("setting", key, KEYS)

        def share_of(holder: type) -> dict[str, Any]:
            return {it.name: settings[it.key] for it in settings_of(holder) if it.key in settings}

        feed = FeedSettings(**share_of(FeedSettings))
        return cls(feed, ModelSettings(**share_of(ModelSettings)), **share_of(cls))


SETTINGS = {
    it.key: it for holder in (FeedSettings, ModelSettings, Config) for it in settings_of(holder)
}
KEYS = list(SETTINGS)


def read_config_file(path: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the config file {path}: {error}") from error
    return anchor_paths(settings, path.absolute().parent)


def anchor_paths(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The same settings, with their relative paths starting at `folder`."""
    return dict(settings) | {
        key: it.anchor(settings[key], folder)
        for key, it in SETTINGS.items()
        if it.anchor and isinstance(settings.get(key), str)
    }
