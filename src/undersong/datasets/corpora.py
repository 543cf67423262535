"""Fetch the papers' corpora on request. Most may not be redistributed, so none is bundled."""

import hashlib
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from urllib.request import urlopen

import pandas as pd

from undersong.core.errors import InputError
from undersong.core.progress import log
from undersong.feeds.export import export

TIMEOUT_SECONDS = 60


@dataclass(frozen=True)
class Dataset:
    name: str
    source: str
    texts: int
    credit: str
    terms: str
    files: dict[str, str]
    """Each file's SHA-256."""

    def path(self, folder: Path) -> Path:
        return folder / f"{self.name}.parquet"


def list_datasets() -> dict[str, Dataset]:
    listing = tomllib.loads(files(__package__).joinpath("corpora.toml").read_text("utf-8"))
    return {
        name: Dataset(name, **entry | {"source": listing["sources"][entry["source"]]})
        for name, entry in listing["corpora"].items()
    }


def fetch(dataset: Dataset, folder: Path) -> Path:
    """A Parquet file of `text` and `label` in `folder`, downloaded unless it is there."""
    log.info("%s, from %s. Terms: %s.", dataset.name, dataset.credit, dataset.terms)
    if not dataset.path(folder).exists():
        table = _parse(
            {name: _download(dataset.source + name, sha) for name, sha in dataset.files.items()}
        )
        if len(table) != dataset.texts:
            raise InputError(
                f"{dataset.name} has {len(table)} texts where {dataset.texts} were expected."
            )
        export([table], dataset.path(folder))
    return dataset.path(folder)


def _download(address: str, sha256: str) -> bytes:
    try:
        with urlopen(address, timeout=TIMEOUT_SECONDS) as response:
            content: bytes = response.read()
    except OSError as error:
        raise InputError(f"Cannot download {address}: {error}") from error
    if sha256 and hashlib.sha256(content).hexdigest() != sha256:
        raise InputError(f"{address} does not have its recorded SHA-256, so it was not used.")
    return content


def _parse(contents: dict[str, bytes]) -> pd.DataFrame:
    (name, first), *others = contents.items()
    if name.endswith(".csv"):
        return pd.read_csv(
            BytesIO(first), header=0, names=["text", "label"], dtype=str, na_filter=False
        )
    if others:
        rows = zip(_lines(first), _lines(others[0][1]), strict=True)
        return pd.DataFrame(rows, columns=["text", "label"])
    fields = (line.split("\t") for line in _lines(first))  # text, split, label
    return pd.DataFrame([(row[0], row[-1]) for row in fields], columns=["text", "label"])


def _lines(content: bytes) -> list[str]:
    return [
        line.decode(errors="replace").strip(" \r")
        for line in content.removesuffix(b"\n").split(b"\n")
    ]
