"""A workspace's layout, and the lock that lets one run at a time change it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from undersong.core.errors import InputError
from undersong.feeds.files.finding import WORKSPACE_MARKER
from undersong.store.atomic import read_json, write_json

FORMAT_VERSION = 1
LOCK = ".undersong.lock"
OWN_NAMES = (
    "current",
    "published",
    "stages",
    "prefect",
    "mlflow.db",
    "mlartifacts",
    "comparisons",
    "synthetic-feed.parquet",
)


@dataclass(frozen=True)
class Workspace:
    root: Path

    @property
    def current(self) -> Path:
        return self.root / "current"

    @property
    def published(self) -> Path:
        return self.root / "published"

    @property
    def announced(self) -> Path:
        """Names the last result whose digest was sent."""
        return self.root / ".undersong.announced"

    @property
    def stages(self) -> Path:
        return self.root / "stages"

    @property
    def comparisons(self) -> Path:
        return self.root / "comparisons"

    @property
    def demo_feed(self) -> Path:
        return self.root / "synthetic-feed.parquet"

    @property
    def prefect_home(self) -> Path:
        return self.root / "prefect"

    @property
    def mlflow_database(self) -> Path:
        return self.root / "mlflow.db"

    @property
    def mlflow_artifacts(self) -> Path:
        return self.root / "mlartifacts"

    def published_result(self) -> Path:
        """The folder that `current` names now, which later runs leave as it is."""
        self._check_format()
        if not self.current.exists():
            raise InputError(
                f"Nothing is published in {self.root} yet. Start with `undersong run`."
            )
        return self.current.resolve()

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Hold the lock. If the input turns out to be wrong, take back what was added."""
        self._check_format()
        new_folders = [folder for folder in (self.root, *self.root.parents) if not folder.exists()]
        with self._locked() as outermost:
            if not outermost:  # a command holds the lock around its flow
                yield
                return
            before = {*self.root.iterdir(), *self.stages.glob("*")}
            is_new, published = self._adopt(), self.current.resolve()
            try:
                yield
            except InputError:
                if self.current.resolve() != published:  # a backfill's earlier nights stand
                    raise
                ours = (
                    [self.root / name for name in (*OWN_NAMES, WORKSPACE_MARKER)] if is_new else []
                )
                for added in {*self.stages.glob("*"), *ours} - before:
                    _delete(added)
                if is_new:
                    _delete(self.root / LOCK)
                    for folder in new_folders:
                        with suppress(OSError):  # something else has been put there
                            folder.rmdir()
                raise

    @contextmanager
    def _locked(self) -> Iterator[bool]:
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.root.resolve() / LOCK, timeout=0, is_singleton=True)
            lock.acquire()
        except Timeout:
            raise InputError(f"Another run is using the workspace {self.root}.") from None
        except OSError as error:
            raise InputError(f"Cannot use {self.root} as a workspace: {error.strerror}.") from error
        try:
            yield lock.lock_counter == 1
        finally:
            lock.release()

    def _adopt(self) -> bool:
        """Mark the folder as a workspace, or clear what a killed run left. True if it is new."""
        marker = self.root / WORKSPACE_MARKER
        if marker.exists():
            for half_written in (*self.stages.glob(".*"), *self.published.glob(".*")):
                _delete(half_written)
            return False
        if taken := [name for name in OWN_NAMES if (self.root / name).exists()]:
            raise InputError(
                f"{self.root} is not a workspace, yet holds {taken[0]!r}. Choose another folder."
            )
        write_json(marker, {"format_version": FORMAT_VERSION})
        return True

    def _check_format(self) -> None:
        marker = self.root / WORKSPACE_MARKER
        if marker.is_file() and (version := read_json(marker)["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"The workspace {self.root} has format version {version}, and this Undersong "
                f"reads up to {FORMAT_VERSION}. Upgrade Undersong."
            )


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
