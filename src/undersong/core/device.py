"""Where to compute. Asking does not load torch on a machine that has no GPU."""

from ctypes import CDLL
from functools import cache
from typing import TYPE_CHECKING

from undersong.core.errors import InputError
from undersong.core.progress import log

if TYPE_CHECKING:
    import torch

GPU_DRIVERS = ("libcuda.so.1", "nvcuda.dll", "/opt/rocm/lib/libamdhip64.so")


def is_accelerated(setting: str) -> bool:
    """Refuses a device that was asked for and is not there."""
    if setting == "cpu" or (setting == "auto" and not any(map(_is_installed, GPU_DRIVERS))):
        return False
    return choose_device(setting).type != "cpu"


@cache
def choose_device(setting: str) -> "torch.device":
    import torch

    if setting != "auto":
        if not _computes(setting):
            raise InputError(f"The device {setting!r} is not available; try 'auto' or 'cpu'.")
        return torch.empty(0, device=setting).device
    if torch.cuda.is_available():
        if _computes("cuda"):
            return torch.device("cuda")
        log.warning("This build of torch cannot compute on the GPU, so the CPU is used.")
    return torch.device("cpu")


@cache
def _is_installed(library: str) -> bool:
    try:
        return bool(CDLL(library))
    except OSError:
        return False


def _computes(device: str) -> bool:
    """torch finds, and allocates on, a GPU that it has no kernels for. Only running one tells."""
    import torch

    try:
        return torch.ones(1, device=device).add(1).item() == 2
    except (RuntimeError, AssertionError, ImportError):
        return False
