"""From theta to the probability of words. A topic is a vector in the word table's space."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from undersong.models.learning.batches import Layout
from undersong.models.neural.options import Options
from undersong.models.neural.shortlist import Shortlist


class Decoder(nn.Module):
    def __init__(self, options: Options, n_topics: int, dimensions: int) -> None:
        super().__init__()
        self.options = options
        self.topics = nn.Parameter(torch.randn(n_topics, dimensions) * dimensions**-0.5)

    def affinities(self, vectors: Tensor) -> Tensor:
        """Words x topics."""
        return vectors @ (self.options.topic_scale * self.topics).T

    def log_topic_words(self, affinities: Tensor, bias: Tensor) -> Tensor:
        """Words x topics: the log probabilities in a text that is about one topic alone."""
        return (affinities + bias[:, None]).log_softmax(dim=0)


class Mixture(Decoder):
    """Each token comes from one topic, so only the words that are present need mixing."""

    def forward(
        self, theta: Tensor, affinities: Tensor, words: Shortlist, layout: Layout
    ) -> Tensor:
        """The log probability of each token."""
        in_topics = F.embedding(words.ids, self.log_topic_words(affinities, words.bias)).exp()
        return ((layout.spread(theta) * in_topics).sum(dim=1) + 1e-20).log()


class Product(Decoder):
    """A product of experts: the topics' logits are mixed before the softmax."""

    def forward(
        self, theta: Tensor, affinities: Tensor, words: Shortlist, layout: Layout
    ) -> Tensor:
        log_words = torch.addmm(words.bias, theta, affinities.T).log_softmax(dim=1)
        # The backward pass may add to a cell in any order: a repeated word adds equal amounts.
        return log_words.flatten().gather(0, layout.rows * len(affinities) + words.ids)


class CosineProduct(Product):
    def affinities(self, vectors: Tensor) -> Tensor:
        return _UnitRowsProduct.apply(vectors, self.options.topic_scale * F.normalize(self.topics))


class _UnitRowsProduct(torch.autograd.Function):
    """`normalize(vectors) @ topics.T`, without autograd's five temporaries of the table's size."""

    @staticmethod
    def forward(context: Any, vectors: Tensor, topics: Tensor) -> Tensor:
        lengths = vectors.norm(dim=1, keepdim=True).clamp_min(1e-3)
        product = vectors @ topics.T / lengths
        context.save_for_backward(vectors, topics, lengths, product)
        return product

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor]:
        vectors, topics, lengths, product = context.saved_tensors
        gradient = gradient / lengths
        to_vectors = None
        if context.needs_input_grad[0]:
            outwards = (gradient * product).sum(dim=1, keepdim=True) / lengths
            to_vectors = (gradient @ topics).addcmul_(vectors, outwards, value=-1)
        return to_vectors, gradient.T @ vectors
