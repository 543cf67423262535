"""Where torch computes."""

from functools import cache

import torch

from undersong.core.errors import InputError
from undersong.core.progress import log


@cache
def choose_device(setting: str) -> torch.device:
    if setting != "auto":
        if not _computes(setting):
            raise InputError(f"The device {setting!r} is not available; try 'auto' or 'cpu'.")
        return torch.empty(0, device=setting).device
    if torch.cuda.is_available():
        if _computes("cuda"):
            return torch.device("cuda")
        log.warning("This build of torch cannot compute on the GPU, so the CPU is used.")
    return torch.device("cpu")


def _computes(device: str) -> bool:
    """torch finds, and allocates on, a GPU that it has no kernels for. Only running one tells."""
    try:
        return torch.ones(1, device=device).add(1).item() == 2
    except (RuntimeError, AssertionError, ImportError):
        return False
