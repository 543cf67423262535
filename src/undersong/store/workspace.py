"""A workspace's layout. Everything in it is found from its root, so it can be moved or copied."""

from dataclasses import dataclass
from pathlib import Path

from undersong.core.errors import InputError
from undersong.feeds.files.finding import WORKSPACE_MARKER
from undersong.store.atomic import read_json

FORMAT_VERSION = 3


@dataclass(frozen=True)
class _Place:
    name: str

    def __get__(self, workspace: "Workspace", owner: type) -> Path:
        return workspace.root / self.name


@dataclass(frozen=True)
class Workspace:
    root: Path

    marker = _Place(WORKSPACE_MARKER)
    current = _Place("current")
    published = _Place("published")
    deliveries = _Place("deliveries")
    tombstones = _Place("tombstones.parquet")
    stages = _Place("stages")
    comparisons = _Place("comparisons")
    announced = _Place(".undersong.announced")  # names the last result whose digest was sent
    told = _Place(".undersong.told")  # the subjects of the latest digests' lines
    demo_feed = _Place("synthetic-feed.parquet")
    prefect_home = _Place("prefect")
    mlflow_database = _Place("mlflow.db")
    mlflow_artifacts = _Place("mlartifacts")

    def own_paths(self) -> list[Path]:
        places = vars(Workspace).values()
        return [self.root / place.name for place in places if isinstance(place, _Place)]

    def format_version(self) -> int | None:
        """None for a folder that is no workspace yet."""
        version: int | None = None
        if self.marker.is_file():
            version = read_json(self.marker)["format_version"]
        if version and version > FORMAT_VERSION:
            raise InputError(
                f"The workspace {self.root} has format version {version}, and this Undersong "
                f"reads up to {FORMAT_VERSION}. Upgrade Undersong."
            )
        return version

    def result_folders(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.published.glob("[0-9]*Z"))

    def published_result(self) -> Path:
        """The folder that `current` names now."""
        self.format_version()
        if not self.current.exists():
            raise InputError(
                f"Nothing is published in {self.root} yet. Start with `undersong run`."
            )
        return self.current.resolve()
