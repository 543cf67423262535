"""STC2 with any teacher. docs/stc2.md explains it on one page."""

import numpy as np
import torch
from torch import nn

from undersong.core.corpus import Tokens
from undersong.core.model import State
from undersong.core.vocabulary import WordVectors
from undersong.models.learning.batches import Batches, Texts
from undersong.models.learning.features import MIN_BATCHES, NetworkClusterer
from undersong.models.learning.loop import Trainer, adam
from undersong.models.learning.word_table import WordTable
from undersong.models.reducing.reductions import Reducer, word_vectors
from undersong.models.stc2.network import BitNetwork
from undersong.models.stc2.options import Options, read_options, teacher_of

EPOCHS = {"default": 3, "paper": 10}
MIN_STEPS = 100
"""A small corpus needs more epochs. Too many learn the cuts that a median makes through topics."""
MAX_GRADIENT = 40


class SelfTaught(NetworkClusterer):
    def default_epochs(self, steps_per_epoch: int) -> int:
        return max(EPOCHS[self.settings.preset], MIN_STEPS // steps_per_epoch)

    def read_options(self) -> Options:
        return read_options(self.settings)

    def trainer(
        self, lemmas: Tokens, vectors: WordVectors | None, n_topics: int, device: torch.device
    ) -> Trainer:
        reducer = Reducer(lemmas, vectors, self.options, self.settings.seed)
        bits = binarise(reducer.codes(teacher_of(self.settings), n_topics))
        return self.student(lemmas, vectors, bits, device)

    def student(
        self, lemmas: Tokens, vectors: WordVectors | None, bits: np.ndarray, device: torch.device
    ) -> Trainer:
        """What trains a new network to predict these texts x bits."""
        options, seed = self.options, self.settings.seed
        matrix = word_vectors(lemmas, vectors, options.dimensions, seed)
        table = WordTable(matrix, self.settings.embeddings)
        network = BitNetwork(table, options, bits.shape[1]).to(device)
        groups = network.parameter_groups(options.learning_rate, options.table_rate)
        batches = Batches(Texts(lemmas, device, bits), options.batch_size, MIN_BATCHES)
        trainer = (
            Trainer(network, adam(groups, device), batches, seed)
            if options.optimiser == "adam"
            else ForgetfulTrainer(network, torch.optim.Adagrad(groups), batches, seed)
        )
        if options.network != "cnn":
            trainer.optimiser.register_step_pre_hook(lambda *_: _clip(network))
        return trainer

    def network_for(self, state: State) -> BitNetwork:
        table = WordTable(state["table.vectors"], "frozen")
        return BitNetwork(table, self.options, len(state["output.bias"]))


class ForgetfulTrainer(Trainer):
    """Resets Adagrad's accumulator before each epoch, as the paper's authors do."""

    def epoch(self) -> dict[str, float]:
        for state in self.optimiser.state.values():
            state["sum"].zero_()
        return super().epoch()


def binarise(codes: np.ndarray) -> np.ndarray:
    return codes > np.median(codes, axis=0)


def _clip(network: nn.Module) -> None:
    nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT)
