"""A model on disk: JSON and safetensors, with a format version. Nothing is pickled."""

import hashlib
import json
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from undersong.core.errors import DamageError, InputError
from undersong.core.topics import Topics
from undersong.core.vocabulary import Vocabulary
from undersong.embeddings.encoder import SentenceEncoder
from undersong.models import catalog
from undersong.settings.model import ModelSettings
from undersong.text.lexicon import Lexicon
from undersong.topics.format_1 import upgrade
from undersong.topics.labeller import Labeller

FORMAT_VERSION = 2
DESCRIPTION, ARRAYS = "model.json", "arrays.safetensors"
REMEDY = "If a workspace published it, that workspace's next run restores it."
STATE_PREFIX = "state."


def save(labeller: Labeller, posts_per_topic: list[int], folder: Path) -> None:
    state = labeller.model.get_state()
    arrays = {
        STATE_PREFIX + name: value for name, value in state.items() if isinstance(value, np.ndarray)
    }
    arrays["word_weights"] = labeller.topics.word_weights
    content = safetensors.numpy.save(
        {name: np.asarray(value, order="C") for name, value in arrays.items()}
    )
    description = {
        "format_version": FORMAT_VERSION,
        "arrays_sha256": hashlib.sha256(content).hexdigest(),
        "settings": asdict(labeller.settings),
        "topics": labeller.topics.description(),
        "lexicon": labeller.lexicon.description(),
        "posts": posts_per_topic,
        "history": labeller.model.history,
        "vocabulary": asdict(labeller.vocabulary),
        "state": {
            name: value for name, value in state.items() if not isinstance(value, np.ndarray)
        },
    }
    folder.mkdir(parents=True, exist_ok=True)
    files = {ARRAYS: content, DESCRIPTION: json.dumps(description, ensure_ascii=False).encode()}
    for name, data in files.items():  # both are whole before either replaces an older model's
        (folder / f".{name}.new").write_bytes(data)
    for name in files:
        (folder / f".{name}.new").replace(folder / name)


def load(folder: Path, device: str = "auto") -> tuple[Labeller, list[int]]:
    """The model, and how many of its training posts each topic had."""
    description, arrays = _read(folder.resolve())  # `current` may switch between the two files
    settings = ModelSettings(**description["settings"] | {"device": device})
    model = catalog.create(settings, SentenceEncoder(settings.encoder, device))
    topics = Topics(arrays.pop("word_weights"), **description["topics"])
    model.set_state(
        description["state"]
        | {name.removeprefix(STATE_PREFIX): value for name, value in arrays.items()}
    )
    model.history = description["history"]
    vocabulary = Vocabulary(**description["vocabulary"])
    labeller = Labeller(settings, Lexicon(**description["lexicon"]), vocabulary, model, topics)
    return labeller, description["posts"]


def load_topics(folder: Path) -> Topics:
    description, arrays = _read(folder)
    return Topics(arrays["word_weights"], **description["topics"])


def require_whole(folder: Path) -> None:
    _read(folder)


def load_once(folder: Path, device: str) -> Labeller:
    """For the parts of one feed: the model also remembers the words that it has looked up."""
    written = max((file.stat().st_mtime_ns for file in folder.glob("*")), default=0)
    return _load_latest(folder.resolve(), device, written)


@lru_cache(1)
def _load_latest(folder: Path, device: str, written: int) -> Labeller:
    return load(folder, device)[0]


def _read(folder: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        version = int(description["format_version"])
        content = (folder / ARRAYS).read_bytes() if version <= FORMAT_VERSION else b""
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DamageError(
            f"{folder} does not hold a whole Undersong model ({error}). {REMEDY}"
        ) from error
    if version > FORMAT_VERSION:
        raise InputError(
            f"The model in {folder} has format version {version}, and this Undersong reads up to "
            f"{FORMAT_VERSION}. Upgrade Undersong."
        )
    if hashlib.sha256(content).hexdigest() != description.get("arrays_sha256"):
        raise DamageError(f"{folder / ARRAYS} is damaged, or belongs to another model. {REMEDY}")
    arrays = safetensors.numpy.load(content)
    if version == 1:
        upgrade(description, arrays)
    return description, arrays
