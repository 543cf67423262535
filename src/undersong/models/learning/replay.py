"""Replay a training step as one CUDA graph: small networks spend their time launching kernels."""

from collections.abc import Callable

import torch
from torch import Tensor

WARM_UP_STEPS = 3
"""Real steps that run before the capture, so that the optimiser's state and cuBLAS are set up."""


class Replay:
    """Calls `step`, which must keep its shapes, never read the device, and work by side effect."""

    def __init__(self, step: Callable[[Tensor], None], device: torch.device) -> None:
        self.step, self.device = step, device
        self.stream = torch.cuda.Stream(device)
        self.graph = torch.cuda.CUDAGraph()
        self.calls = 0

    def __call__(self, argument: Tensor) -> None:
        with torch.cuda.device(self.device):
            if self.calls < WARM_UP_STEPS:
                self._warm_up(argument)
            else:
                if self.calls == WARM_UP_STEPS:
                    self._capture(argument)
                self.argument.copy_(argument)
                self.graph.replay()
        self.calls += 1

    def _warm_up(self, argument: Tensor) -> None:
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            self.step(argument)
        torch.cuda.current_stream().wait_stream(self.stream)

    def _capture(self, argument: Tensor) -> None:
        """Records the kernels without running them."""
        self.argument = argument.clone()
        with torch.cuda.graph(self.graph, stream=self.stream, capture_error_mode="thread_local"):
            self.step(self.argument)
