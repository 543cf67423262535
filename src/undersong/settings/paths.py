"""Make the paths in settings absolute: cron jobs and Prefect workers start in other folders."""

import glob
import re
from pathlib import Path

from undersong.core.errors import InputError


def anchor(value: str, folder: Path) -> str:
    """An address such as s3://... stays as it is."""
    return value if "://" in value else str(folder / Path(value).expanduser())


def anchor_pattern(value: str, folder: Path) -> str:
    """A glob's wildcards count, and brackets in the folder's name do not."""
    is_glob = re.search(r"[*?[]", value) and not Path(anchor(value, folder)).exists()
    return anchor(value, Path(glob.escape(str(folder))) if is_glob else folder)


def anchor_if_present(value: str, folder: Path) -> str:
    """For a setting that is a path or a name."""
    path = anchor(value, folder)
    return path if value not in ("auto", "encoder", "cbow") and Path(path).exists() else value


def local_folder(value: str | Path) -> Path:
    if "://" in str(value):  # not quoted: an address may hold a password
        raise InputError("The workspace and the contracts must be local folders, not addresses.")
    return Path(value).expanduser().absolute()
