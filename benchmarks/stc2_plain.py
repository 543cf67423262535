"""An epoch of STC2's CNN as one would first write it, and as Undersong runs it. For timing only."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from undersong.core.corpus import Tokens
from undersong.core.vocabulary import WordVectors
from undersong.models.stc2.model import SelfTaught
from undersong.settings.model import ModelSettings

ROWS, BITS, BATCH, TOP_K = 48, 30, 200, 5


class PaddedCnn(nn.Module):
    """Grouped `Conv1d` and `topk`, on a batch that is padded to its longest text."""

    def __init__(self, n_words: int) -> None:
        super().__init__()
        self.table = nn.Embedding(n_words + 1, ROWS, padding_idx=n_words)
        self.first = nn.Conv1d(ROWS, ROWS * 12, 3, padding=2, groups=ROWS)
        self.second = nn.Conv1d(ROWS // 2 * 12, ROWS // 2 * 8, 3, padding=2, groups=ROWS // 2)
        self.output = nn.Sequential(nn.Dropout(0.5), nn.Linear(ROWS // 4 * 8 * TOP_K, BITS))

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        k = ((lengths + 1) // 2).clamp_min(TOP_K)
        maps = pool(fold(self.first(self.table(ids).mT), 12), lengths + 2, k)
        maps = pool(fold(self.second(maps), 8), k + 2, torch.full_like(k, TOP_K))
        return self.output(maps.flatten(1))


def fold(maps: Tensor, per_row: int) -> Tensor:
    return maps.unflatten(1, (-1, 2, per_row)).sum(dim=2).flatten(1, 2)


def pool(maps: Tensor, lengths: Tensor, k: Tensor) -> Tensor:
    places = torch.arange(maps.shape[2], device=maps.device)
    scores = maps.detach().masked_fill(places >= lengths[:, None, None], -torch.inf)
    best = scores.topk(int(k.max())).indices
    spare = places[: best.shape[2]] >= torch.minimum(k, lengths)[:, None, None]
    in_order = best.masked_fill(spare, len(places) - 1).sort().values
    return maps.gather(2, in_order).masked_fill(spare, 0).tanh()


def random_bits(lemmas: Tokens) -> np.ndarray:
    return np.random.default_rng(0).random((len(lemmas), BITS)) > 0.5


def plain_epoch(lemmas: Tokens, device: torch.device) -> Callable[[], object]:
    texts = torch.tensor(lemmas.ids).long().split(lemmas.lengths.tolist())
    ids = nn.utils.rnn.pad_sequence(texts, True, len(lemmas.words)).to(device)
    lengths = torch.tensor(lemmas.lengths, device=device)
    bits = torch.tensor(random_bits(lemmas), dtype=torch.float32, device=device)
    network = PaddedCnn(len(lemmas.words)).to(device)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)

    def epoch() -> None:
        for rows in torch.randperm(len(ids), device=device).split(BATCH):
            optimiser.zero_grad()
            logits = network(ids[rows, : lengths[rows].max()], lengths[rows])
            F.binary_cross_entropy_with_logits(logits, bits[rows]).backward()
            optimiser.step()

    return epoch


def our_epoch(lemmas: Tokens, device: torch.device) -> Callable[[], object]:
    """Below 4,000 texts its batches are smaller than the plain side's."""
    matrix = np.random.default_rng(0).normal(size=(len(lemmas.words), ROWS))
    vectors = WordVectors(matrix, np.ones(len(matrix), dtype=bool))
    model = SelfTaught(ModelSettings("stc2-lpi"), encode=None)
    return model.student(lemmas, vectors, random_bits(lemmas), device).epoch
