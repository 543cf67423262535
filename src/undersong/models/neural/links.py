"""From a latent vector to theta, a text's weight on each topic."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from undersong.models.neural.options import Options


class Link(nn.Module):
    """Theta is the latent vector itself, so its weights are signed."""

    def __init__(self, options: Options, n_topics: int) -> None:
        super().__init__()
        self.sharpness = options.sharpness

    def forward(self, latent: Tensor) -> Tensor:
        return self.sharpness * latent


class Softmax(Link):
    def forward(self, latent: Tensor) -> Tensor:
        return (self.sharpness * latent).softmax(dim=1)


class LinearSoftmax(Link):
    def __init__(self, options: Options, n_topics: int) -> None:
        super().__init__(options, n_topics)
        self.weight = nn.Parameter(torch.eye(n_topics))

    def forward(self, latent: Tensor) -> Tensor:
        return (self.sharpness * latent @ self.weight).softmax(dim=1)


class Sticks(Link):
    def __init__(self, options: Options, n_topics: int) -> None:
        super().__init__(options, n_topics)
        self.weight = nn.Parameter(torch.eye(n_topics, n_topics - 1))
        self.bias = nn.Parameter(even_breaks(options, n_topics))

    def forward(self, latent: Tensor) -> Tensor:
        return break_sticks(self.sharpness * latent @ self.weight + self.bias)


class RecurrentSticks(Link):
    """An RNN with a learned start and no input gives the direction that each break listens to."""

    def __init__(self, options: Options, n_topics: int) -> None:
        super().__init__(options, n_topics)
        self.start = nn.Parameter(torch.eye(1, n_topics))
        self.change = nn.Parameter(torch.zeros(n_topics, n_topics))
        self.bias = nn.Parameter(even_breaks(options, n_topics))

    def forward(self, latent: Tensor) -> Tensor:
        # A random recurrence soon reaches a fixed point, after which all breaks are alike. This one
        # starts as a shift that visits every axis, and changes slowly because changes compound.
        n_topics = len(self.change)
        shift = torch.eye(n_topics, dtype=latent.dtype, device=latent.device).roll(1, dims=1)
        recurrence = shift + self.change / n_topics
        states: list[Tensor] = [self.start]
        for _ in range(n_topics - 2):
            states.append(F.normalize((states[-1] @ recurrence).tanh()))
        return break_sticks(self.sharpness * latent @ torch.cat(states).T + self.bias)


def break_sticks(logits: Tensor) -> Tensor:
    """K - 1 logits of the share broken off what is left, to K lengths that sum to one."""
    left = F.pad(F.logsigmoid(-logits).cumsum(dim=1), (1, 0))
    return (left + F.pad(F.logsigmoid(logits), (0, 1))).exp()


def even_breaks(options: Options, n_topics: int) -> Tensor:
    """Logits that give equal lengths. At zero, the first ten topics would take 99.9%."""
    if options.start == "random":
        return torch.zeros(n_topics - 1)
    return -torch.arange(n_topics - 1.0, 0, -1).log()
