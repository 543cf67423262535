"""A bidirectional LSTM or GRU, to stand in for the CNN."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from undersong.models.learning.batches import Batch, Layout

CELLS = {"lstm": nn.LSTMCell, "gru": nn.GRUCell}


class BidirectionalRnn(nn.Module):
    def __init__(self, cell: str, dimensions: int, hidden: int, pooling: str) -> None:
        super().__init__()
        self.forwards, self.backwards = (CELLS[cell](dimensions, hidden) for _ in range(2))
        self.pooling, self.size = pooling, 2 * hidden

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        """Tokens x dimensions to texts x features. Padding comes last in both directions."""
        layout, lengths = batch.layout, batch.lengths[:, 0].long()
        last = layout.starts + lengths - 1
        mirrored = torch.where(batch.mask > 0, last[layout.rows] - layout.positions, layout.slots)
        both = [(self.forwards, words), (self.backwards, F.embedding(mirrored, words))]
        states = torch.cat([_read(cell, inputs, layout) for cell, inputs in both], dim=1)
        if self.pooling == "last":
            return F.embedding(last, states)
        if self.pooling == "mean":
            return layout.sum(states, batch.shares)
        states = states.masked_fill(batch.mask[:, None] == 0, -1)  # below every state
        rows = layout.rows[:, None].expand_as(states)
        return states.new_full((len(last), self.size), -1).scatter_reduce(0, rows, states, "amax")


def _read(cell: nn.Module, words: Tensor, layout: Layout) -> Tensor:
    """The state after each token. A step takes only the texts that are still running."""
    order, inverse = layout.by_position
    outputs: list[Tensor] = []
    state = None
    for step in F.embedding(order, words).split(layout.texts_at_position):
        if isinstance(state, tuple):  # an LSTM's output and memory
            state = cell(step, tuple(part[: len(step)] for part in state))
        else:
            state = cell(step, None if state is None else state[: len(step)])
        outputs.append(state[0] if isinstance(state, tuple) else state)
    return F.embedding(inverse, torch.cat(outputs))
