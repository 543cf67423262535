"""The pretrained sentence encoder."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from undersong.core.errors import InputError
from undersong.core.progress import log, track

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_PIECES = 128
MAX_REMEMBERED = 150_000
PIECES_PER_BATCH = {"cpu": 1024, "cuda": 32_768}
STATIC_BATCH = 1024


def choose_encoder(setting: str, languages: Sequence[str]) -> str:
    if setting != "auto":
        return setting
    return ENGLISH if list(languages) == ["en"] else MULTILINGUAL


class SentenceEncoder:
    """Sentences in, unit vectors out. The network loads on the first call."""

    def __init__(self, name: str, device: str = "auto") -> None:
        self.name = name
        self.device = device
        self.known: dict[bytes, np.ndarray] = {}
        """By the text's hash: a model that embeds to fit embeds the same texts again to assign."""
        self.used: dict[bytes, np.ndarray] = {}

    @property
    def identity(self) -> str:
        """The name, and when a local folder last changed."""
        changed = [file.stat().st_mtime for file in Path(self.name).rglob("*")]
        return f"{self.name} {max(changed, default='')}"

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        if len(self.used) > MAX_REMEMBERED:
            self.known, self.used = {}, {}
        keys = [blake2b(text.encode(), digest_size=12).digest() for text in texts]
        if new := {
            key: text for key, text in zip(keys, texts, strict=True) if key not in self.known
        }:
            self.known.update(zip(new, self._embed(list(new.values())), strict=True))
        self.used.update((key, self.known[key]) for key in keys)
        return np.array([self.known[key] for key in keys])

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        network = _load(self.name, self.device)
        vectors = np.zeros((len(texts), network.get_embedding_dimension() or 0), dtype=np.float32)
        for batch in track(_batches(network, texts), "embedding"):
            vectors[batch] = network.encode(
                [texts[row] for row in batch],
                batch_size=len(batch),
                normalize_embeddings=True,
                show_progress_bar=False,
            )
        return vectors


def _batches(network: "SentenceTransformer", texts: Sequence[str]) -> list[np.ndarray]:
    """Rows of equal length in word pieces: no time goes on padding."""
    if not _is_transformer(network):
        return np.array_split(np.arange(len(texts)), -(-len(texts) // STATIC_BATCH))
    pieces = network.tokenizer(list(texts), truncation=True, max_length=network.max_seq_length)
    lengths = np.array([len(ids) for ids in pieces["input_ids"]])
    budget = PIECES_PER_BATCH.get(network.device.type, PIECES_PER_BATCH["cpu"])
    batches = []
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        batches += np.array_split(rows, -(-len(rows) * max(length, 1) // budget))
    return batches


def _is_transformer(network: "SentenceTransformer") -> bool:
    """A static encoder, such as model2vec, averages a table's rows: it has no length to limit."""
    return network.transformers_model is not None


@contextmanager
def _garbage_collection_paused() -> Iterator[None]:
    """It finds nothing while libraries load, and takes a quarter of their time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@cache
@_garbage_collection_paused()
def _load(name: str, device: str) -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    from undersong.core.device import choose_device

    disable_progress_bar()
    load = partial(SentenceTransformer, name, device=str(choose_device(device)))
    network = None
    with suppress(OSError, ValueError, TypeError):
        network = load(local_files_only=True)  # a nightly job must not depend on the hub being up
    if network is None:
        log.info("  fetching the sentence encoder %s", name)
        try:
            network = load()
        except Exception as error:  # the hub's client raises whatever its HTTP library does
            raise InputError(
                f"The sentence encoder {name!r} could not be fetched ({type(error).__name__}). "
                "Check the name and the connection to huggingface.co, give --encoder a local "
                "folder, or use --vectors cbow, which needs no download."
            ) from error
    if _is_transformer(network):
        network.max_seq_length = min(network.max_seq_length or MAX_PIECES, MAX_PIECES)
    return network
