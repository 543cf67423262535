"""What most models answer alike, of all that `core.model.Model` asks."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from undersong.core.corpus import Corpus
from undersong.core.model import Encoder, WeightKind
from undersong.models.options import Rules
from undersong.settings.model import ModelSettings


@dataclass(frozen=True)
class NoOptions:
    pass


class BaseModel:
    weight_kind: WeightKind = "probabilities"

    def __init__(self, settings: ModelSettings, encode: Encoder) -> None:
        self.settings, self.encode = settings, encode
        self.options = self.read_options()
        self.history: list[dict[str, float]] = []

    def read_options(self) -> Any:
        """A dataclass of the model's options, as its settings have them."""
        return Rules().override(NoOptions(), self.settings, known=())

    def recognises(self, corpus: Corpus) -> np.ndarray:
        return corpus.lemmas.lengths > 0

    def topic_words(self) -> np.ndarray | None:
        return None

    def themes(self) -> np.ndarray | None:
        return None
