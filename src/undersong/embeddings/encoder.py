"""The pretrained sentence encoder."""

from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path

import numpy as np

from undersong.core.device import is_accelerated
from undersong.core.model import Encoder
from undersong.embeddings.checkpoint import Checkpoint

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_REMEMBERED = 150_000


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
        return _load(self.name, self.device)(texts)


@cache
def _load(name: str, device: str) -> Encoder:
    if not is_accelerated(device) and (checkpoint := Checkpoint.find(name)):
        from undersong.embeddings.quantised import QuantisedNetwork, can_quantise

        if can_quantise(checkpoint):
            return QuantisedNetwork(checkpoint)
    from undersong.embeddings.torch_network import TorchNetwork

    return TorchNetwork(name, device)
