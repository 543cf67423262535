"""Where torch computes."""

import torch

from undersong.core.errors import InputError


def choose_device(setting: str) -> torch.device:
    if setting == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=setting).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"The device {setting!r} is not available; try 'auto' or 'cpu'."
        ) from error
