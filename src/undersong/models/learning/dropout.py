"""Dropout that takes four draws from each random number: torch's is slow on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    def forward(self, features: Tensor) -> Tensor:
        if not (self.training and self.p and features.is_cpu):
            return super().forward(features)
        bits = torch.empty(-(-features.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: features.numel()].view(features.shape)
        kept = draws >= int(self.p * 2**16) - 2**15
        return features * kept.to(features.dtype).div_(1 - self.p)
