"""Run any encoder with sentence-transformers: on a GPU, or where it cannot be quantised."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from sentence_transformers import SentenceTransformer
from transformers.utils.logging import disable_progress_bar

from undersong.core.device import choose_device
from undersong.embeddings.batches import MAX_PIECES, equal_lengths, in_order
from undersong.embeddings.checkpoint import not_fetched

PIECES_PER_BATCH = {"cpu": 1024, "cuda": 32_768}


class TorchNetwork:
    def __init__(self, name: str, device: str) -> None:
        self.network = _load(name, str(choose_device(device)))
        # A static encoder, such as model2vec, averages a table's rows: it has no length to limit.
        self.is_static = self.network.transformers_model is None
        if not self.is_static:
            self.network.max_seq_length = min(self.network.max_seq_length or MAX_PIECES, MAX_PIECES)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        budget = PIECES_PER_BATCH.get(self.network.device.type, PIECES_PER_BATCH["cpu"])
        batches = equal_lengths(self._lengths(texts), budget)
        return in_order(batches, (self._embed([texts[row] for row in rows]) for rows in batches))

    def _lengths(self, texts: Sequence[str]) -> list[int]:
        if self.is_static:
            return [1] * len(texts)
        limit = self.network.max_seq_length
        pieces = self.network.tokenizer(list(texts), truncation=True, max_length=limit)
        return list(map(len, pieces["input_ids"]))

    def _embed(self, texts: list[str]) -> np.ndarray:
        vectors = self.network.encode(
            texts, batch_size=len(texts), normalize_embeddings=True, show_progress_bar=False
        )
        return np.asarray(vectors, np.float32)


def _load(name: str, device: str) -> SentenceTransformer:
    disable_progress_bar()
    load = partial(SentenceTransformer, name, device=device)
    with suppress(OSError, ValueError, TypeError):
        return load(local_files_only=True)  # a nightly job must not depend on the hub being up
    try:
        return load()
    except Exception as error:  # the hub's client raises whatever its HTTP library does
        raise not_fetched(name, error) from error
