"""Seed torch for one fit, and give the caller's random state back."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

import torch

_ONE_FIT_AT_A_TIME = RLock()
"""torch's default generators, which its layers and CUDA graphs draw from, are shared by threads."""


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    accelerators = [] if device.type == "cpu" else [device]
    device_type = device.type if accelerators else "cuda"
    with _ONE_FIT_AT_A_TIME, torch.random.fork_rng(accelerators, device_type=device_type):
        torch.default_generator.manual_seed(seed)
        for accelerator in accelerators:  # `torch.manual_seed` would seed the other GPUs too
            state = torch.Generator(accelerator).manual_seed(seed).get_state()
            torch.get_device_module(accelerator).set_rng_state(state, accelerator)
        yield
