"""A patched torch stands in for a GPU."""

import pytest
import torch

from undersong.core.device import choose_device
from undersong.core.errors import InputError

choose = choose_device.__wrapped__  # past the cache


@pytest.mark.parametrize("has_kernels", [True, False])
def test_auto_takes_a_gpu_only_if_it_computes(monkeypatch, has_kernels):
    def ones(size, device):
        if not has_kernels:
            raise RuntimeError("CUDA error: no kernel image is available for execution")
        return torch.tensor([1.0])

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones)
    assert choose("auto").type == ("cuda" if has_kernels else "cpu")
    if not has_kernels:
        with pytest.raises(InputError, match="'cuda' is not available"):
            choose("cuda")


@pytest.mark.parametrize("name", ["abacus", "meta", "cuda:99"])
def test_a_device_that_cannot_compute_is_refused(name):
    with pytest.raises(InputError, match="not available"):
        choose(name)
