"""The one table of word vectors that a network owns, in any of the three embedding modes."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from undersong.models.grouping.vectors import unit


class WordTable(nn.Module):
    def __init__(self, matrix: np.ndarray, mode: str) -> None:
        super().__init__()
        self.mode = mode
        self.vectors = nn.Parameter(
            torch.tensor(matrix, dtype=torch.float32), requires_grad=mode != "frozen"
        )

    def parameter_group(self, scratch_rate: float, finetune_rate: float) -> dict:
        """For an optimiser. A frozen table gets no gradient, and so never moves."""
        rate = scratch_rate if self.mode == "scratch" else finetune_rate
        return {"params": [self.vectors], "lr": rate}


def look_up(ids: Tensor, table: Tensor) -> Tensor:
    """On a CPU the gradient is sparse, since allocating a dense one costs more than the step."""
    return F.embedding(ids, table, sparse=table.is_cpu)


def random_vectors(n_words: int, dimensions: int) -> np.ndarray:
    """Rows of about unit length."""
    return torch.randn(n_words, dimensions).numpy() * dimensions**-0.5


def standardise(matrix: np.ndarray, dimensions: int) -> np.ndarray:
    """Centred rows of unit length, on at most `dimensions` principal axes.

    Pretrained vectors share a large common part, which would make all topics start alike.
    """
    known = matrix.any(axis=1, keepdims=True)  # the fill rule "zero" must survive centring
    rows = unit(matrix)
    centred = (rows - rows.sum(axis=0) / max(known.sum(), 1)) * known
    if centred.shape[1] > dimensions:
        centred = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -dimensions:]
    return unit(centred).astype(np.float32)
