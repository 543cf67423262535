"""The one training loop. A network maps a `Batch` to named losses, and their sum is minimised."""

import math
from collections.abc import Callable, Iterable
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn

from undersong.core.errors import TrainingError
from undersong.core.progress import track
from undersong.models.learning.batches import Batches
from undersong.models.learning.replay import Replay

Losses = dict[str, Tensor]


def adam(groups: Iterable[dict], device: torch.device) -> torch.optim.Adam:
    return torch.optim.Adam(groups, fused=True, capturable=device.type == "cuda")


class Trainer:
    def __init__(
        self, network: nn.Module, optimiser: torch.optim.Optimizer, batches: Batches, seed: int
    ) -> None:
        self.network, self.optimiser, self.batches = network, optimiser, batches
        self.random = np.random.default_rng(seed)
        for parameter in network.parameters():
            if parameter.requires_grad:  # kept from step to step, for sparse gradients to add to
                parameter.grad = torch.zeros_like(parameter)
        self._totals: Losses = {}
        self._run_step: Callable[[Tensor], None] = self.step
        if optimiser.defaults.get("capturable"):
            self._run_step = Replay(self.step, batches.texts.device)

    def fit(
        self, epochs: int, held_out: Batches | None = None, patience: int | None = None
    ) -> list[dict[str, float]]:
        """Each epoch's mean losses. Leaves the network in evaluation mode.

        With `patience`, stops after that many epochs without a new lowest held-out loss, and goes
        back to the epoch that had it.
        """
        history: list[dict[str, float]] = []
        best_epoch, best_loss, best_state = 0, math.inf, None
        for epoch in track(range(epochs), "training"):
            losses = self.epoch()
            if held_out is not None:
                losses["held_out_loss"] = self.evaluate(held_out)
            _require_finite(losses, epoch)
            history.append(losses)
            if patience is None:
                continue
            if losses["held_out_loss"] < best_loss:
                best_epoch, best_loss = epoch, losses["held_out_loss"]
                best_state = deepcopy(self.network.state_dict())
            elif epoch - best_epoch >= patience:
                break
        if best_state is not None:
            self.network.load_state_dict(best_state)
        self.network.eval()
        return history

    def epoch(self) -> dict[str, float]:
        """One pass over the texts. The host reads the device once, at the end."""
        self.network.train()
        for total in self._totals.values():
            total.zero_()
        for texts in self.batches.deal(self.random):
            self._run_step(texts)
        means = torch.stack(list(self._totals.values())) / self.batches.count
        losses = dict(zip(self._totals, means.tolist(), strict=True))
        return {"loss": sum(losses.values())} | losses

    def step(self, texts: Tensor) -> None:
        self.optimiser.zero_grad(set_to_none=False)
        losses: Losses = self.network(self.batches[texts])
        _total(losses).backward()
        self.optimiser.step()
        if not self._totals:
            self._totals = {name: torch.zeros_like(loss) for name, loss in losses.items()}
        for name, loss in losses.items():
            self._totals[name].add_(loss.detach())

    @torch.no_grad()
    def evaluate(self, batches: Batches) -> float:
        self.network.eval()
        same_every_epoch = batches.deal(np.random.default_rng(0))
        losses = [_total(self.network(batches[texts])) for texts in same_every_epoch]
        return torch.stack(losses).mean().item()


def _total(losses: Losses) -> Tensor:
    return torch.stack(list(losses.values())).sum()


def _require_finite(losses: dict[str, float], epoch: int) -> None:
    if broken := [name for name, loss in losses.items() if not math.isfinite(loss)]:
        raise TrainingError(
            f"Training stopped in epoch {epoch + 1}, because these are not finite: "
            f"{', '.join(broken)}. Try a lower learning rate."
        )
