"""Let one run at a time change a workspace, and hand it one that is in order."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from undersong.core.errors import InputError
from undersong.store.atomic import point, recover, remove, write_json
from undersong.store.workspace import FORMAT_VERSION, Workspace

LOCK = ".undersong.lock"


@contextmanager
def changing(workspace: Workspace) -> Iterator[None]:
    """Hold the lock. If the input turns out to be wrong, take back what was added."""
    root = workspace.root
    if re.search(r"\?|%[\dA-Fa-f]{2}", str(root)):  # MLflow would read its store's path as a URL
        raise InputError(
            f"Cannot use {root} as a workspace: its path holds '?' or a code such as %20."
        )
    workspace.format_version()
    new_folders = [folder for folder in (root, *root.parents) if not folder.exists()]
    with _locked(root) as is_outermost:
        if not is_outermost:  # a command holds the lock around its flow
            yield
            return
        is_new = workspace.format_version() is None
        _create(workspace) if is_new else _put_in_order(workspace)
        before, published = _caches(workspace), workspace.current.resolve()
        try:
            yield
        except InputError:
            if workspace.current.resolve() == published:  # a backfill's earlier nights stand
                added = [*workspace.own_paths(), root / LOCK] if is_new else []
                for path in [*_caches(workspace) - before, *added]:
                    remove(path)
                for folder in new_folders:
                    with suppress(OSError):  # something else has been put there
                        folder.rmdir()
            raise


def mend_link(workspace: Workspace) -> None:
    """For a command that would otherwise only read, in a workspace that has just been unpacked."""
    if workspace.format_version() and not workspace.current.is_symlink():
        with suppress(InputError), changing(workspace):  # it may be in use, or read-only
            pass


def new_result_name() -> str:
    return datetime.now(UTC).strftime("%Y%m%dT%H%M%S.%fZ")


@contextmanager
def _locked(root: Path) -> Iterator[bool]:
    try:
        root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(root.resolve() / LOCK, timeout=0, is_singleton=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is using the workspace {root}.") from None
    except OSError as error:
        raise InputError(f"Cannot use {root} as a workspace: {error.strerror}.") from error
    try:
        yield lock.lock_counter == 1
    finally:
        lock.release()


def _caches(workspace: Workspace) -> set[Path]:
    return {*workspace.stages.glob("*"), *workspace.deliveries.glob("*")}


def _create(workspace: Workspace) -> None:
    if taken := [path.name for path in workspace.own_paths() if path.exists()]:
        raise InputError(
            f"{workspace.root} is not a workspace, yet holds {taken[0]!r}. Choose another folder."
        )
    write_json(workspace.marker, {"format_version": FORMAT_VERSION})


def _put_in_order(workspace: Workspace) -> None:
    """After a kill, a copy, or an upgrade of Undersong."""
    for folder in (workspace.stages, workspace.deliveries, workspace.published):
        recover(folder)
    _link_current(workspace)
    if workspace.format_version() != FORMAT_VERSION:
        from undersong.store.migration import migrate

        migrate(workspace)


def _link_current(workspace: Workspace) -> None:
    """A zip or a bucket turns the link into a second copy of its result, or leaves it out."""
    current, results = workspace.current, workspace.result_folders()
    if current.is_symlink() and current.resolve().parent == workspace.published.resolve():
        return
    if not results and (current / "summary.json").exists():
        workspace.published.mkdir(exist_ok=True)
        results = [current.rename(workspace.published / new_result_name())]
    if results:
        if not current.is_symlink() and current.is_dir():
            current.rename(workspace.published / ".current")
        point(current, results[-1])
        recover(workspace.published)
