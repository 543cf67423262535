"""Write aside, then rename: a reader, or the run after a crash, sees all of a change or none."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4


@contextmanager
def new_folder(final: Path) -> Iterator[Path]:
    aside = final.with_name(f".{final.name}-{uuid4().hex[:8]}")
    aside.mkdir(parents=True)
    try:
        yield aside
        for path in aside.rglob("*"):
            _flush(path)
        shutil.rmtree(final, ignore_errors=True)
        aside.rename(final)
    finally:
        shutil.rmtree(aside, ignore_errors=True)


def point(link: Path, target: Path) -> None:
    """The link is relative, so that a workspace can be moved or mounted elsewhere."""
    aside = link.with_name(f".{link.name}.new")
    aside.unlink(missing_ok=True)
    aside.symlink_to(target.relative_to(link.parent))
    if link.is_dir() and not link.is_symlink():  # a copied workspace, whose link was followed
        link.rename(target.with_name(f"copied-{uuid4().hex[:8]}"))
    aside.replace(link)
    _flush(link.parent)


def write_json(path: Path, content: object) -> None:
    aside = path.with_name(f".{path.name}.new")
    aside.write_text(json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False), "utf-8")
    aside.replace(path)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
