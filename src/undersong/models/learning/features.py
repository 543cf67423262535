"""Clusterers whose vectors come from a network over a word table."""

from abc import abstractmethod

import numpy as np
import torch
from torch import Tensor, nn

from undersong.core.corpus import Tokens
from undersong.core.device import choose_device
from undersong.core.model import State
from undersong.core.vocabulary import WordVectors
from undersong.models.clusterer import Clusterer
from undersong.models.learning.batches import MAX_TRAINING_LENGTH, Batch, Texts
from undersong.models.learning.loop import Trainer
from undersong.models.learning.randomness import seeded
from undersong.models.learning.word_table import WordTable

CPU = torch.device("cpu")
MIN_BATCHES = 20
"""Steps in an epoch: a small corpus gets noisier batches rather than too few updates."""


class FeatureNetwork(nn.Module):
    """`forward` gives the losses, and `features` a row of `size` numbers for each text."""

    table: WordTable
    size: int

    @abstractmethod
    def features(self, batch: Batch) -> Tensor: ...

    def parameter_groups(self, rate: float, table_rate: float) -> list[dict]:
        others = [values for values in self.parameters() if values is not self.table.vectors]
        return [{"params": others, "lr": rate}, self.table.parameter_group(table_rate, table_rate)]


class NetworkClusterer(Clusterer):
    max_length = MAX_TRAINING_LENGTH
    """A text is read no further than this."""

    @abstractmethod
    def default_epochs(self, steps_per_epoch: int) -> int: ...

    @abstractmethod
    def trainer(
        self, lemmas: Tokens, vectors: WordVectors | None, n_topics: int, device: torch.device
    ) -> Trainer:
        """Starts a new network, and returns what trains it."""

    @abstractmethod
    def network_for(self, state: State) -> FeatureNetwork:
        """An untrained network with the shapes of `state`."""

    def learn(self, lemmas: Tokens, vectors: WordVectors | None, n_topics: int) -> State:
        device, epochs = choose_device(self.settings.device), self.settings.epochs
        with seeded(self.settings.seed, device):
            trainer = self.trainer(lemmas.first(self.max_length), vectors, n_topics, device)
            if epochs is None:
                epochs = self.default_epochs(trainer.batches.count)
            self.history = trainer.fit(epochs)
        return {name: value.cpu().numpy() for name, value in trainer.network.state_dict().items()}

    def adopt(self, learned: State) -> None:
        super().adopt(learned)
        with seeded(0, CPU):
            self.network = self.network_for(learned).double().eval().requires_grad_(False)
        self.network.load_state_dict({name: torch.tensor(value) for name, value in learned.items()})

    def represent(self, lemmas: Tokens) -> np.ndarray:
        """On the CPU in double precision, so that batch mates cannot change a text's features."""
        features = np.empty((len(lemmas), self.network.size), dtype=np.float32)
        for rows, batch in Texts(lemmas.first(self.max_length), CPU, dtype=torch.float64).chunks():
            features[rows] = self.network.features(batch).numpy()
        return features
