"""Everything that decides which model comes out of a corpus. Loads nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from undersong.core.errors import InputError, require_choice

EMBEDDING_MODES = ("scratch", "frozen", "finetune")
FILL_RULES = ("context", "mean", "zero")
PRESETS = ("default", "paper")
MAX_TOPICS = 1000


@dataclass(frozen=True)
class ModelSettings:
    model: str = "distilled"
    n_topics: int | str = "auto"
    granularity: float = 1.0
    embeddings: str = "finetune"
    vectors: str = "encoder"
    fill: str = "context"
    encoder: str = "auto"
    language: str = "auto"
    seed: int = 0
    epochs: int | None = None
    device: str = "auto"
    preset: str = "default"
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_choice("embedding mode", self.embeddings, EMBEDDING_MODES)
        require_choice("fill rule", self.fill, FILL_RULES)
        require_choice("preset", self.preset, PRESETS)
        if self.n_topics != "auto":
            self._require_whole("n_topics", "number of topics, unless 'auto',", 2, MAX_TOPICS)
        if self.epochs is not None:
            self._require_whole("epochs", "number of epochs", 0, 100_000)
        self._require_whole("seed", "seed", 0, 2**32 - 1)
        if not isinstance(self.granularity, Real) or not 0.1 <= self.granularity <= 10:
            raise InputError(f"The granularity must be from 0.1 to 10, not {self.granularity!r}.")

    def for_vectors(self) -> "ModelSettings":
        """Only what word vectors depend on, so that other changes can reuse them."""
        seed = self.seed if self.vectors == "cbow" else 0
        return ModelSettings(
            vectors=self.vectors,
            fill=self.fill,
            encoder=self.encoder,
            seed=seed,
            device=self.device,
        )

    def _require_whole(self, name: str, meaning: str, least: int, most: int) -> None:
        value = getattr(self, name)
        if not isinstance(value, Integral) or not least <= int(value) <= most:
            raise InputError(
                f"The {meaning} must be a whole number from {least} to {most}, not {value!r}."
            )
        object.__setattr__(self, name, int(value))  # a NumPy integer would not save as JSON
