"""What the pipeline asks of a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, runtime_checkable

import numpy as np

from undersong.core.corpus import Corpus, Tokens
from undersong.core.vocabulary import WordVectors
from undersong.settings.model import ModelSettings

Encoder = Callable[[Sequence[str]], np.ndarray]
"""Sentences in, unit vectors out. It loads its network on the first call."""

State = dict[str, Any]
"""What a model has learned: NumPy arrays and plain JSON values."""

WeightKind = Literal["probabilities", "signed"]


class Model(Protocol):
    weight_kind: WeightKind
    """What the rows of `transform` hold."""
    history: list[dict[str, float]]
    """One entry of named losses per epoch; empty if the model has no epochs."""

    def __init__(self, settings: ModelSettings, encode: Encoder) -> None: ...

    def fit(self, corpus: Corpus, vectors: WordVectors | None) -> None:
        """Learn from distinct, shuffled texts, each of which holds a vocabulary word."""

    def recognises(self, corpus: Corpus) -> np.ndarray:
        """Which texts the model has any evidence about. The others get no topic."""

    def transform(self, corpus: Corpus) -> np.ndarray:
        """Texts x topics. A row never depends on other texts; its largest entry is the topic."""

    def topic_words(self) -> np.ndarray | None:
        """Topics x vocabulary, or None from a model that only groups texts."""

    def themes(self) -> np.ndarray | None:
        """A group number for each topic, or None to have them grouped by their words."""

    def get_state(self) -> State: ...

    def set_state(self, state: State) -> None: ...


@dataclass(frozen=True)
class Start:
    """What an earlier model makes of each text of a corpus."""

    rows: np.ndarray
    """Its topic's row, or -1."""
    is_new: np.ndarray
    """Whether the text appeared after that model was trained."""


@runtime_checkable
class Resumable(Protocol):
    """A model that can carry on from an earlier model's topics."""

    def resume(self, corpus: Corpus, vectors: WordVectors | None, start: Start) -> None: ...


@runtime_checkable
class Discerning(Protocol):
    """A model that can tell how well a text belongs to its topic, and when it fits none."""

    def membership(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        """Each recognised text's row, or -1, and its calibrated confidence from 0 to 1.

        A row is that of the text's largest entry in `transform`.
        """


@runtime_checkable
class Generative(Protocol):
    """A model that defines a distribution over a text's words.

    It learns from the first part of `Corpus.split` only, so that the second gives its perplexity.
    """

    def log_likelihood(self, observed: Corpus, hidden: Tokens) -> float:
        """The summed log probability of each text's `hidden` lemmas, given its `observed` part."""
