"""The dynamic CNN: twice a wide convolution, folding, k-max pooling and tanh."""

from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from undersong.models.learning.batches import Batch, Layout
from undersong.models.stc2.operations import OVERHANG, WIDTH, convolve_and_fold, k_max

MAPS = (12, 8)
TOP_K = 5
FOLDED = 4
"""Two foldings make one row of this many."""

_LAYOUTS: WeakKeyDictionary[Layout, tuple[Layout, Layout, Layout]] = WeakKeyDictionary()
"""All training batches share them, and a CUDA graph reads them for as long as it is replayed."""


class Convolution(nn.Module):
    def __init__(self, rows: int, maps: int, new_maps: int) -> None:
        super().__init__()
        inputs = 2 * maps * WIDTH
        self.filters = nn.Parameter(torch.randn(rows, maps, WIDTH, new_maps) * inputs**-0.5)
        self.biases = nn.Parameter(torch.zeros(rows // 2, new_maps))

    def forward(self, maps: Tensor) -> Tensor:
        return convolve_and_fold(maps, self.filters, self.biases)


class DynamicCnn(nn.Module):
    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.spare_rows = -dimensions % FOLDED
        rows = dimensions + self.spare_rows
        self.first = Convolution(rows, 1, MAPS[0])
        self.second = Convolution(rows // 2, *MAPS)
        self.size = rows // FOLDED * MAPS[1] * TOP_K

    def forward(self, words: Tensor, batch: Batch) -> Tensor:
        """Tokens x dimensions, zero for padding, to texts x features."""
        if batch.layout not in _LAYOUTS:
            _LAYOUTS[batch.layout] = _layouts(batch.layout)
        wide, middle, top = _LAYOUTS[batch.layout]
        lengths = batch.lengths[:, 0].long()
        k = ((lengths + 1) // 2).clamp_min(TOP_K)
        slots = wide.starts[batch.layout.rows] + batch.layout.positions
        spaced = words.new_zeros(len(wide.rows), words.shape[1]).index_copy(0, slots, words)
        maps = F.pad(spaced.T, (0, 0, 0, self.spare_rows))[:, None]
        maps = k_max(self.first(maps), wide, lengths + OVERHANG, middle, k).tanh()
        maps = k_max(self.second(maps), middle, k + OVERHANG, top, torch.full_like(k, TOP_K)).tanh()
        return maps.view(-1, len(k), TOP_K).transpose(0, 1).flatten(1)


def _layouts(layout: Layout) -> tuple[Layout, Layout, Layout]:
    """Of the first convolution, the second, and the features."""
    widths, device = layout.widths, layout.rows.device
    return (
        Layout(widths + OVERHANG, device),
        Layout(np.maximum((widths + 1) // 2, TOP_K) + OVERHANG, device),
        Layout(np.full_like(widths, TOP_K), device),
    )
