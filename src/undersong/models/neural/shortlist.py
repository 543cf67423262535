"""The words that one training step scores, so that its cost does not grow with the vocabulary."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F


@dataclass(frozen=True)
class Shortlist:
    vectors: Tensor
    """Listed words x dimensions."""
    bias: Tensor
    """Added to each listed word's logit."""
    ids: Tensor
    """The place in the list of each token of the batch."""


def shortlist(vectors: Tensor, bias: Tensor, ids: Tensor, sampled_words: int) -> Shortlist:
    """The words of `ids` and a random sample of the others; every word if `sampled_words` is 0.

    A sampled word's bias is raised to stand for those left out, which makes the denominator of a
    softmax over the list an unbiased estimate of the whole vocabulary's.
    """
    size = len(ids) + sampled_words
    if not sampled_words or size >= len(vectors):
        return Shortlist(vectors, bias, ids)
    present = torch.zeros_like(bias).index_fill_(0, ids, 1)
    words = (present + torch.rand_like(bias) / 2).topk(size, sorted=False).indices.sort().values
    stands_for = (len(vectors) - present.sum()) / (size - present.sum())
    return Shortlist(
        F.embedding(words, vectors),
        bias[words] + (1 - present[words]) * stands_for.log(),
        torch.searchsorted(words, ids),
    )
