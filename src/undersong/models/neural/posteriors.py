"""From hidden features to a latent vector, and the divergence from the prior that it costs."""

import math

import torch
from torch import Tensor, nn

from undersong.models.neural.options import Options


class Point(nn.Module):
    def __init__(self, options: Options, n_topics: int) -> None:
        super().__init__()
        self.mean = nn.Linear(options.hidden, n_topics)
        # A fixed spread over the batch is what keeps the texts from collapsing onto one point.
        self.spread = (
            nn.BatchNorm1d(n_topics, affine=False) if options.batch_norm else nn.Identity()
        )

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor | None]:
        return self.spread(self.mean(features)), None


class Gaussian(Point):
    """Samples in training and gives its mean afterwards. The prior is the standard normal."""

    def __init__(self, options: Options, n_topics: int) -> None:
        super().__init__(options, n_topics)
        self.log_variance = nn.Linear(options.hidden, n_topics)
        self.prior_variance = 1.0

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor | None]:
        mean, _ = super().forward(features)
        log_variance = self.log_variance(features).clamp(-20, 10)
        kl = gaussian_kl(mean, log_variance, self.prior_variance)
        if not self.training:
            return mean, kl
        return torch.addcmul(mean, (log_variance / 2).exp(), torch.randn_like(mean)), kl


class DirichletSurrogate(Gaussian):
    """The prior is Laplace's approximation of a symmetric Dirichlet, in the softmax basis."""

    def __init__(self, options: Options, n_topics: int) -> None:
        super().__init__(options, n_topics)
        self.prior_variance = (1 - 1 / n_topics) / options.dirichlet


def gaussian_kl(mean: Tensor, log_variance: Tensor, prior_variance: float) -> Tensor:
    """For each row, the divergence from a centred Gaussian."""
    log_ratio = log_variance - math.log(prior_variance)
    return (log_ratio.exp() + mean.square() / prior_variance - log_ratio - 1).sum(dim=1) / 2
