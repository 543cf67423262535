"""Batches of texts as flat runs of tokens. All training batches have the same shape."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from undersong.core.corpus import Tokens

MAX_TRAINING_LENGTH = 1000
"""Every batch has room for the longest text, so training reads no further than this."""
SMALLEST_BATCH = 16
TEXTS_PER_CHUNK = 256
TOKENS_PER_CHUNK = 32_768


class Layout:
    """Where each text's tokens lie in a batch. The widths must not increase."""

    def __init__(self, widths: np.ndarray, device: torch.device) -> None:
        starts = np.cumsum(widths) - widths
        rows = np.repeat(np.arange(len(widths)), widths)
        positions = np.arange(len(rows)) - starts[rows]
        self.widths = widths
        self.starts = torch.tensor(starts, device=device)
        self.rows = torch.tensor(rows, device=device)
        self.positions = torch.tensor(positions, device=device)
        self.slots = torch.arange(len(rows), device=device)
        self._bag = partial(F.embedding_bag, offsets=self.starts, mode="sum")
        self.texts_at_position: list[int] = np.bincount(positions).tolist()

    @cached_property
    def by_position(self) -> tuple[Tensor, Tensor]:
        """The order with all first words, then all second words and so on; and its inverse."""
        order = self.positions.argsort(stable=True)
        return order, order.argsort()

    # Embedding kernels, unlike `index_add`, add in a fixed order on a GPU, forwards and backwards.
    def sum(self, per_token: Tensor, weights: Tensor | None = None) -> Tensor:
        """Tokens x n to texts x n."""
        return self._bag(self.slots, per_token, per_sample_weights=weights)

    def bag(self, ids: Tensor, table: Tensor, weights: Tensor) -> Tensor:
        """For each text, the weighted sum of its tokens' rows of `table`. See `look_up`."""
        return self._bag(ids, table, per_sample_weights=weights, sparse=table.is_cpu)

    def spread(self, per_text: Tensor) -> Tensor:
        """Texts x n to tokens x n."""
        return F.embedding(self.rows, per_text)


@dataclass(frozen=True)
class Batch:
    layout: Layout
    ids: Tensor
    """Each token's word."""
    mask: Tensor
    """One for a token and zero for the padding that may follow a text."""
    extra: Tensor | None
    """Texts x anything that the caller attached, such as sentence embeddings or targets."""

    @cached_property
    def lengths(self) -> Tensor:
        """Texts x 1. At least one, so that it can divide."""
        return self.layout.sum(self.mask[:, None]).clamp_min(1)

    @property
    def shares(self) -> Tensor:
        """Each token's share of its text."""
        return self.mask / self.layout.spread(self.lengths)[:, 0]


class Texts:
    """A corpus that lives on the device."""

    def __init__(
        self,
        tokens: Tokens,
        device: torch.device,
        extra: np.ndarray | None = None,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        self.device, self.dtype = device, dtype
        self.lengths = tokens.lengths
        self._ids = torch.tensor(np.append(tokens.ids, 0), dtype=torch.int64, device=device)
        self._offsets = torch.tensor(tokens.offsets, device=device)
        self._extra = None if extra is None else torch.tensor(extra, dtype=dtype, device=device)

    def batch(self, texts: Tensor, layout: Layout) -> Batch:
        places = self._offsets[texts][layout.rows] + layout.positions
        real = places < self._offsets[texts + 1][layout.rows]
        extra = None if self._extra is None else self._extra[texts]
        return Batch(layout, self._ids[places * real], real.to(self.dtype), extra)

    def chunks(self) -> Iterator[tuple[np.ndarray, Batch]]:
        """Every text once and whole, in batches of bounded size, each with its row numbers."""
        order = np.argsort(-self.lengths, kind="stable")
        while len(order):
            widths = np.maximum(self.lengths[order[:TEXTS_PER_CHUNK]], 1)
            size = max(int((np.cumsum(widths) <= TOKENS_PER_CHUNK).sum()), 1)
            rows, order = order[:size], order[size:]
            texts = torch.tensor(rows, device=self.device)
            yield rows, self.batch(texts, Layout(widths[:size], self.device))


class Batches:
    """Deals texts into batches that share one layout, so that one CUDA graph can replay them all.

    The texts are ranked by length, and each batch takes one from every band of that ranking. A
    batch is thus a fair sample, and its padding adds up to less than the longest text. Batches
    shrink, as far as `SMALLEST_BATCH`, to give an epoch `min_batches` steps.
    """

    def __init__(self, texts: Texts, batch_size: int, min_batches: int = 1) -> None:
        self.texts = texts
        total = len(texts.lengths)
        batch_size = min(batch_size, max(total // min_batches, SMALLEST_BATCH))
        self.count = max(min(-(-total // batch_size), total // 2), 1)  # never a batch of one
        self.size = total // self.count
        widths = np.sort(texts.lengths)[::-1][:: self.count][: self.size]
        self.layout = Layout(widths.clip(1, MAX_TRAINING_LENGTH), texts.device)

    def deal(self, random: np.random.Generator) -> Tensor:
        """Batches x texts for one epoch. The few texts left over differ from deal to deal."""
        chosen = random.permutation(len(self.texts.lengths))[: self.count * self.size]
        ranked = chosen[np.argsort(-self.texts.lengths[chosen], kind="stable")]
        bands = random.permuted(ranked.reshape(self.size, self.count), axis=1)
        return torch.tensor(bands.T.copy(), device=self.texts.device)

    def __getitem__(self, texts: Tensor) -> Batch:
        return self.texts.batch(texts, self.layout)
