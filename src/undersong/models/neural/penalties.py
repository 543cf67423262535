"""The terms that some models add to reconstruction and KL."""

import torch
from torch import Tensor
from torch.nn import functional as F

from undersong.models.learning.batches import Batch

ALMOST_ONE = 1 - 1e-6
"""The arc cosine's slope is infinite at one."""
STEPS_BETWEEN_CHECKS = 10
MAX_UNCHECKED_STEPS = 50
"""On a GPU the tolerance is never checked, since that would make the host wait."""


def angle_spread(topics: Tensor) -> Tensor:
    """The mean of the angles between topic vectors, less their variance. Higher is more diverse."""
    unit = F.normalize(topics)
    angles = (unit @ unit.T).abs().clamp_max(ALMOST_ONE).acos()
    return angles.mean() - angles.var(correction=0)


def mmd(first: Tensor, second: Tensor) -> Tensor:
    """The unbiased squared discrepancy of two samples on the simplex, by the diffusion kernel."""
    first, second = first.clamp_min(1e-12).sqrt(), second.clamp_min(1e-12).sqrt()

    def kernel(left: Tensor, right: Tensor) -> Tensor:
        return (-(left @ right.T).clamp_max(ALMOST_ONE).acos().square()).exp()

    def within(sample: Tensor) -> Tensor:
        pairs = kernel(sample, sample)
        return (pairs.sum() - pairs.diagonal().sum()) / (len(sample) * (len(sample) - 1))

    return within(first) + within(second) - 2 * kernel(first, second).mean()


def sinkhorn(
    theta: Tensor, cost: Tensor, batch: Batch, alpha: float, steps: int, tolerance: float
) -> Tensor:
    """The mean entropic cost of moving a text's words onto its theta; `cost` is tokens x topics.

    The value is the dual objective. At its optimum the gradient needs no pass back through the
    iterations, so they are not recorded.
    """
    layout, shares = batch.layout, batch.shares
    with torch.no_grad():
        kernel = (-alpha * (cost - cost.amin(dim=1, keepdim=True))).exp() + 1e-20
        target = theta + 1e-12
        scale = target
        # Checking for convergence would make the host wait for a GPU.
        for step in range(1, 1 + (steps if theta.is_cpu else min(steps, MAX_UNCHECKED_STEPS))):
            arriving = layout.sum(kernel, shares / (kernel * layout.spread(scale)).sum(dim=1))
            checks = theta.is_cpu and step % STEPS_BETWEEN_CHECKS == 0
            if checks and (scale * arriving - target).abs().sum(dim=1).max() < tolerance:
                break
            scale = F.normalize(target / (arriving + 1e-30), p=1).clamp_min(1e-30)
        potential = (scale / target).log()
    log_reach = layout.spread(potential + (theta + 1e-12).log()) - alpha * cost
    dual = (theta * potential).sum() - (shares * log_reach.logsumexp(dim=1)).sum()
    return dual / (alpha * len(theta))
