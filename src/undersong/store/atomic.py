"""Write aside, then rename: a reader, or the run after a crash, sees all of a change or none."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

READY = ".ready"
"""Ends the name of a folder that is whole, and about to replace the one of its name."""


@contextmanager
def new_folder(final: Path) -> Iterator[Path]:
    aside = final.with_name(f".{final.name}-{uuid4().hex[:8]}")
    aside.mkdir(parents=True)
    remove(final.with_name(final.name + READY))
    try:
        yield aside
        for path in aside.rglob("*"):
            if path.is_dir() or path.stat().st_nlink == 1:  # a shared file is not new
                _flush(path)
        _take_over(aside.rename(final.with_name(final.name + READY)))
    finally:
        shutil.rmtree(aside, ignore_errors=True)


@contextmanager
def new_file(final: Path) -> Iterator[Path]:
    aside = _cleared_aside(final)
    yield aside
    _flush(aside)
    aside.replace(final)


def recover(folder: Path) -> None:
    """Finish the changes in `folder` that a kill cut short, or take them back."""
    for ready in folder.glob(f"*{READY}"):
        _take_over(ready)
    for half_written in folder.glob(".*"):
        remove(half_written)


def remove(path: Path) -> None:
    """A folder is hidden first, so that a kill cannot leave half of it in sight."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path.rename(path.with_name(f".{uuid4().hex}")), ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def share(source: str | Path, target: str | Path) -> None:
    """Results never change a file in place, so they can have one in common."""
    with suppress(OSError):  # not every disk has hard links
        return os.link(source, target)
    shutil.copyfile(source, target)


def point(link: Path, target: Path) -> None:
    """The link is relative, so that a workspace can be moved or mounted elsewhere."""
    aside = _cleared_aside(link)
    aside.symlink_to(target.relative_to(link.parent))
    aside.replace(link)
    _flush(link.parent)


def write_json(path: Path, content: object) -> None:
    with new_file(path) as aside:
        text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
        aside.write_text(text, "utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _cleared_aside(final: Path) -> Path:
    aside = final.with_name(f".{final.name}.new")
    aside.unlink(missing_ok=True)
    return aside


def _take_over(ready: Path) -> None:
    final = ready.with_name(ready.name.removesuffix(READY))
    remove(final)
    ready.rename(final)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
