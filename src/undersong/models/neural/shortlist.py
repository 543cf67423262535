"""The words that one training step scores, so that its cost does not grow with the vocabulary."""

from dataclasses import dataclass

import torch
from torch import Tensor

from undersong.models.learning.word_table import look_up


@dataclass(frozen=True)
class Shortlist:
    vectors: Tensor
    """Listed words x dimensions."""
    bias: Tensor
    """Added to each listed word's logit."""
    ids: Tensor
    """The place in the list of each token of the batch, if it is needed."""


def shortlist(whole: Shortlist, needed: Tensor, size: int) -> Shortlist:
    """The words of the `needed` tokens, which must be fewer than `size`, and random others.

    A sampled word's bias is raised to stand for those left out, which makes the denominator of a
    softmax over the list an unbiased estimate of the whole vocabulary's.
    """
    if size >= len(whole.vectors):
        return whole
    present = torch.zeros_like(whole.bias).index_add_(0, whole.ids, needed).sign()
    words = (present + torch.rand_like(present) / 2).topk(size, sorted=False).indices
    stands_for = (len(present) - present.sum()) / (size - present.sum())
    places = torch.zeros_like(present, dtype=torch.int64)
    places.index_copy_(0, words, torch.arange(size, device=words.device))
    return Shortlist(
        look_up(words, whole.vectors),
        whole.bias[words] + (1 - present[words]) * stands_for.log(),
        places[whole.ids],
    )
