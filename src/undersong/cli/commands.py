"""Each command checks what it can at once, then imports and calls the one thing that it needs."""

import os
import sqlite3
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from undersong.cli import display
from undersong.cli.flags import items
from undersong.cli.servers.orchestrator import run_flow
from undersong.comparing.grid import variants
from undersong.core.errors import InputError, require_choice
from undersong.nightly import webhook
from undersong.settings.config import Config
from undersong.store.atomic import read_json
from undersong.store.locking import changing, mend_link
from undersong.store.sources import Sources
from undersong.store.workspace import Workspace
from undersong.tracking import store
from undersong.trends.window import windows

Result = dict[str, Any]
DEMO_NIGHTS = 4
DEMO_WORKSPACE = "undersong-demo"
TEAM_VARIABLES = (*store.VARIABLES, webhook.VARIABLE, "PREFECT_API_URL")


def run(arguments: Namespace) -> Result:
    return _flow("run", arguments.inputs, arguments.settings)


def nightly(arguments: Namespace) -> Result:
    settings = arguments.settings
    config = Config.from_settings(settings)
    dates = {"date": arguments.date, "since": arguments.since}
    windows(arguments.date, arguments.since, config.window, config.feed.timezone, datetime.now(UTC))
    return _flow("nightly", arguments.inputs, settings, force=arguments.force, **dates)


def schedule(arguments: Namespace) -> Result:
    from undersong.cli.servers.scheduler import serve

    serve(arguments.inputs, arguments.settings, arguments.cron)
    return {}


def topics(arguments: Namespace) -> Result:
    from undersong.store.result import Result as Published

    workspace, action, values = _workspace(arguments), arguments.action, arguments.values
    if action != "list":
        from undersong.nightly.editing import curate

        ids = _topic_ids(values[:1] if action == "rename" else values)
        changes: dict[str, Callable[[Any], Any]] = {
            "rename": lambda ledger: ledger.rename(ids[0], " ".join(values[1:])),
            "merge": lambda ledger: ledger.merge(ids[0], ids[1:]),
            "mute": lambda ledger: ledger.mute(ids),
            "unmute": lambda ledger: ledger.mute(ids, muted=False),
        }
        with _apart_if_demo(workspace):
            curate(workspace, changes[action], _config(arguments).model.device)
    return Published(workspace.published_result()).listing()


def rollback(arguments: Namespace) -> Result:
    from undersong.nightly.editing import roll_back

    workspace = _workspace(arguments)
    with _apart_if_demo(workspace):
        return roll_back(workspace, _config(arguments).model.device).to_json()


def compare(arguments: Namespace) -> Result:
    settings = arguments.settings
    base = Config.from_settings(settings).model
    if "grid_models" not in arguments:
        raise InputError("Name the models to compare, as in --models distilled,etm,lda.")
    seeds = items(getattr(arguments, "grid_seeds", [str(base.seed)]))
    grid: Result = {
        "models": items(arguments.grid_models),
        "embeddings": items(getattr(arguments, "grid_embeddings", [base.embeddings])),
        "seeds": [int(seed) if seed.isdecimal() else seed for seed in seeds],
    }
    variants(base, **grid)
    return _flow("compare", arguments.inputs, settings, **grid)


def assign(arguments: Namespace) -> Result:
    settings = arguments.settings
    config = Config.from_settings(settings)
    mend_link(Workspace(config.workspace))
    if config.dask:
        return _flow("assign", arguments.inputs, settings, output=str(arguments.output))
    from undersong.cli.assigning import assign_files

    return assign_files(arguments.inputs, arguments.output, config)


def inspect(arguments: Namespace) -> Result:
    from undersong.cli.inspecting import inspect_files

    return inspect_files(arguments.inputs, _config(arguments))


def demo(arguments: Namespace) -> Result:
    from undersong.datasets.synthetic import FIRST_DAY, synthetic_feed
    from undersong.feeds.export import export

    settings = {
        "workspace": str(Path(DEMO_WORKSPACE).absolute()),
        "window": "4d",
    } | arguments.settings
    config = Config.from_settings(settings)
    workspace = Workspace(config.workspace)
    if workspace.current.exists() and not _shows_demo(workspace):
        raise InputError(f"{workspace.root} holds the results of a feed. Give the demo its own.")
    with _apart_from_the_team(), changing(workspace):
        posts = synthetic_feed(arguments.posts, arguments.days, config.model.seed)
        export([posts], workspace.demo_feed)
        last = FIRST_DAY + timedelta(arguments.days - 1)
        since = max(last - timedelta(DEMO_NIGHTS - 1), FIRST_DAY)
        return _flow(
            "nightly", [str(workspace.demo_feed)], settings, date=str(last), since=str(since)
        )


def ui(arguments: Namespace) -> Result:
    from undersong.cli.servers.mlflow_ui import serve

    serve(_workspace(arguments), arguments.port)
    return {}


def datasets(arguments: Namespace) -> Result:
    from undersong.datasets.corpora import fetch, list_datasets

    known = list_datasets()
    if arguments.action == "fetch" and not arguments.names:
        raise InputError("Name the corpora to fetch, or 'all'.")
    names = list(known) if arguments.names in ([], ["all"]) else items(arguments.names)
    for name in names:
        require_choice("corpus", name, known)
    listing = []
    for dataset in map(known.__getitem__, names):
        path = (
            fetch(dataset, arguments.data)
            if arguments.action == "fetch"
            else dataset.path(arguments.data)
        )
        listing.append(asdict(dataset) | {"path": str(path) if path.exists() else None})
    return {"datasets": listing}


def _flow(flow: str, inputs: list[str], settings: Result, **parameters: Any) -> Result:
    config = Config.from_settings(settings)
    Sources.find(inputs, config)
    return run_flow(
        flow, Workspace(config.workspace), inputs=inputs, settings=settings, **parameters
    )


def _config(arguments: Namespace) -> Config:
    return Config.from_settings(arguments.settings)


def _workspace(arguments: Namespace) -> Workspace:
    workspace = Workspace(_config(arguments).workspace)
    mend_link(workspace)
    with suppress(sqlite3.Error):  # it may be mounted read-only
        store.relocate(workspace)
    return workspace


def _shows_demo(workspace: Workspace) -> bool:
    with suppress(OSError, ValueError):
        files = read_json(workspace.current / "summary.json")["data"]["files"]
        names = [Path(file["path"]).name for file in files]
        return workspace.demo_feed.exists() and names == [workspace.demo_feed.name]
    return False


def _apart_if_demo(workspace: Workspace) -> AbstractContextManager[None]:
    return _apart_from_the_team() if _shows_demo(workspace) else nullcontext()


@contextmanager
def _apart_from_the_team() -> Iterator[None]:
    """Synthetic topics must never become a team's champion, or reach its channel."""
    hidden = {name: os.environ.pop(name) for name in TEAM_VARIABLES if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)


def _topic_ids(values: list[str]) -> list[int]:
    if not (ids := items(values)) or not all(topic.isdecimal() for topic in ids):
        raise InputError("Name topics by their ids, as `undersong topics list` shows them.")
    return list(map(int, ids))


COMMANDS: dict[str, tuple[Callable[[Namespace], Result], Callable[[Result], Iterable[str]]]] = {
    "run": (run, display.run),
    "nightly": (nightly, display.run),
    "schedule": (schedule, lambda _: []),
    "topics": (topics, display.topics),
    "rollback": (rollback, display.run),
    "compare": (compare, display.comparison),
    "assign": (assign, display.assignment),
    "inspect": (inspect, display.inspection),
    "demo": (demo, display.run),
    "ui": (ui, lambda _: []),
    "datasets": (datasets, display.datasets),
}
