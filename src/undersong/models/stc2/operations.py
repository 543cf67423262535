"""The dynamic CNN's operations, on texts that lie end to end along the last axis."""

import torch
from torch import Tensor
from torch.nn import functional as F

from undersong.models.learning.batches import Layout

WIDTH = 3
"""Of a filter."""
OVERHANG = WIDTH - 1
"""A wide convolution lengthens a text by this much, so this many zeros must follow each text."""


def convolve_and_fold(maps: Tensor, filters: Tensor, biases: Tensor) -> Tensor:
    """Rows x maps x slots to rows / 2 x new maps x slots, given rows x maps x `WIDTH` x new maps.

    Each row has its own filters, and folding adds each two rows. Both are linear, so one matrix
    product for each pair of rows does both, and the unfolded maps never exist.
    """
    rows, _, slots = maps.shape
    padded = F.pad(maps, (OVERHANG, 0))
    windows = torch.stack([padded[..., shift : shift + slots] for shift in range(WIDTH)], dim=2)
    paired = filters.view(rows // 2, -1, filters.shape[-1]).mT
    return torch.baddbmm(biases[..., None], paired, windows.view(rows // 2, -1, slots))


def k_max(values: Tensor, source: Layout, lengths: Tensor, target: Layout, k: Tensor) -> Tensor:
    """The `k` largest of each text's first `lengths` values, in their order, and then zeros.

    Of equal values the earlier wins. All texts are ranked by one sort, so none is padded.
    """
    kept = target.positions < torch.minimum(k, lengths)[target.rows]
    starts = source.starts[target.rows]
    ranked = _positions_by_value(values.detach(), source, lengths, starts + target.positions * kept)
    last = starts + lengths[target.rows] - 1
    slots = _sorted(torch.maximum(ranked.add_(starts), last * ~kept).int())
    return values.gather(-1, slots.long()) * kept.to(values.dtype)


def _positions_by_value(values: Tensor, layout: Layout, lengths: Tensor, slots: Tensor) -> Tensor:
    """What `slots` would hold if each text's positions were ordered by falling value.

    A key's bits are, from the highest: the text, whether it is padding, the value, the position.
    """
    scale = 2 ** len(layout.texts_at_position).bit_length()
    bits = values.float().view(torch.int32)
    ordered = (bits >> 31).bitwise_and_(2**31 - 1).bitwise_xor_(bits)  # integers in floats' order
    run = 2 * layout.rows + (layout.positions >= lengths[layout.rows])
    keys = torch.sub(run * 2**32 * scale + layout.positions, ordered, alpha=scale)
    return _sorted(keys).gather(-1, slots.expand(*keys.shape[:-1], -1)).bitwise_and_(scale - 1)


def _sorted(keys: Tensor) -> Tensor:
    """NumPy sorts with vector instructions, and torch on a CPU does not."""
    if not keys.is_cpu:
        return keys.sort().values
    keys.numpy().sort()
    return keys
