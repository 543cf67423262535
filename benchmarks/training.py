"""The time of an epoch, beside TopMost and plain PyTorch. `gpu` runs on a bare GPU machine."""

import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from benchmarks.timing import Lines, race
from undersong.core.corpus import Corpus, Tokens
from undersong.core.device import choose_device
from undersong.core.vocabulary import WordVectors
from undersong.models.neural.model import NeuralTopicModel
from undersong.models.stc2.model import SelfTaught
from undersong.settings.model import ModelSettings

CPU = torch.device("cpu")
TOPICS, BATCH, WIDTH, DIMENSIONS = 50, 256, 500, 300
ROWS, BITS, CNN_BATCH, TOP_K = 48, 30, 200, 5
SIZES = {"min_batches": 1, "dimensions": DIMENSIONS}
ENCODERS = {
    "ETM": {"layers": 2, "hidden": WIDTH, "dropout": 0.0},
    "ProdLDA": {"layers": 2, "hidden": WIDTH, "dropout": 0.4},
    "NSTM": {"layers": 1, "hidden": WIDTH, "dropout": 0.25},
}
"""Depth and dropout as in TopMost's."""
EXACT = {"first_layer": "counts", "sampled_words": 0, "masking": 0.0}
"""TopMost's own layers and loss: a first layer as wide as the vocabulary, and the full softmax."""

Epoch = Callable[[], object]


def topmost(
    data: Path,
    installed: Path,
    corpora: tuple[str, ...] = ("stackoverflow", "googlenews", "stc-searchsnippets"),
    batches: int = 5,
    repeats: int = 3,
) -> Lines:
    """Milliseconds an epoch. First: pip install --no-deps --target INSTALLED topmost==1.0.2"""
    from benchmarks.inputs import corpus

    torch.set_num_threads(1)
    # TopMost's own package imports torchvision and more; its model files need only torch.
    sys.modules["basic"] = ModuleType("basic")
    sys.modules["basic"].__path__ = [str(installed / "topmost/models/basic")]
    for corpus_name in corpora:
        texts = Tokens.from_lists(corpus(corpus_name, data)["text"].str.split())
        rows = np.random.default_rng(0).permutation(np.flatnonzero(texts.lengths))
        texts = texts.take(rows[: batches * BATCH])
        for name, encoder in ENCODERS.items():
            sides = {
                "TopMost": _theirs(name, texts),
                "ours": _ours(name.lower(), texts, SIZES | encoder),
                "exact": _ours(name.lower(), texts, SIZES | encoder | EXACT),
            }
            yield f"{len(texts.words):,} words, {name}: {_compared(sides, repeats)}"
        sides = {name: _ours(name, texts, {"min_batches": 1}) for name in ("retm", "etm")}
        yield f"{len(texts.words):,} words, default sizes: {_compared(sides, 3 * repeats)}"


def cnn(
    data: Path,
    corpora: tuple[str, ...] = ("stc-searchsnippets", "stc-stackoverflow", "stc-biomedical"),
    repeats: int = 3,
) -> Lines:
    """Milliseconds for 20 steps of STC2's CNN, beside the network as one would first write it."""
    from benchmarks.inputs import corpus
    from undersong.text.clean import clean
    from undersong.text.sample import draw_sample
    from undersong.text.vocabulary import build_vocabulary

    torch.set_num_threads(1)
    for name in corpora:
        sample = draw_sample(clean(corpus(name, data)["text"]), "auto")
        texts = sample.corpus(build_vocabulary(sample.words, sample.lemmas)).lemmas
        texts = texts.take(np.arange(min(20 * CNN_BATCH, len(texts))))
        yield f"{name}: {_compared(_cnn_sides(texts, CPU), repeats)}"


def gpu(
    device: str = "auto",
    words: tuple[int, ...] = (2000, 8000, 30_000),
    batches: int = 80,
    repeats: int = 3,
) -> Lines:
    """Milliseconds an epoch on synthetic texts, beside a plain loop on the same device."""
    place, random = choose_device(device), np.random.default_rng(0)
    yield f"torch {torch.__version__} on {place}"
    for n_words in words:
        lengths, zipf = 1 + random.poisson(7, BATCH * batches), 1 / np.arange(10, n_words + 10)
        ids = random.choice(n_words, lengths.sum(), p=zipf / zipf.sum())
        texts = Tokens.from_lengths(ids, lengths, list(map(str, range(n_words))))
        for name in ("etm", "prodlda"):
            sides = {
                "plain": _plain(Dense(n_words, name == "prodlda"), BATCH, _counts(texts), place),
                "ours": _ours(name, texts, SIZES | {"layers": 2, "hidden": WIDTH}, place),
            }
            yield f"{n_words:,} words, {name}: {_compared(sides, repeats, place)}"
        yield f"{n_words:,} words, stc2: {_compared(_cnn_sides(texts, place), repeats, place)}"


def _compared(sides: dict[str, Epoch], repeats: int, device: torch.device = CPU) -> str:
    wait = torch.get_device_module(device).synchronize
    taken = race({it: lambda it=it: (sides[it](), wait(device)) for it in sides}, repeats)
    first = next(iter(taken.values()))
    return "; ".join(f"{side} {ms:.0f} ({first / ms:.1f}x)" for side, ms in taken.items())


def _counts(texts: Tokens) -> list[Tensor]:
    return [torch.from_numpy(texts.counts().toarray())]


def _vectors(texts: Tokens, size: int) -> WordVectors:
    matrix = np.random.default_rng(0).normal(0, size**-0.5, (len(texts.words), size))
    return WordVectors(matrix.astype(np.float32), np.ones(len(matrix), dtype=bool))


def _ours(name: str, texts: Tokens, options: dict[str, Any], device: torch.device = CPU) -> Epoch:
    corpus = Corpus([""] * len(texts), texts, texts, np.arange(len(texts.words)))
    model = NeuralTopicModel(ModelSettings(name, TOPICS, options=options), encode=None)
    return model.trainer(corpus, _vectors(texts, DIMENSIONS), device).epoch


def _theirs(name: str, texts: Tokens) -> Epoch:
    build = getattr(import_module("basic.NSTM.NSTM" if name == "NSTM" else f"basic.{name}"), name)
    table = {"pretrained_WE": _vectors(texts, DIMENSIONS).matrix, "train_WE": True}
    sizes = {"num_topics": TOPICS, "en_units": WIDTH} | ({} if name == "ProdLDA" else table)
    return _plain(build(len(texts.words), **sizes), BATCH, _counts(texts), CPU)


def _cnn_sides(texts: Tokens, device: torch.device) -> dict[str, Epoch]:
    bits = np.random.default_rng(0).random((len(texts), BITS)) > 0.5
    rows = torch.tensor(texts.ids).long().split(texts.lengths.tolist())
    ids = nn.utils.rnn.pad_sequence(rows, True, len(texts.words))
    columns = [ids, torch.tensor(texts.lengths), torch.tensor(bits).float()]
    model = SelfTaught(ModelSettings("stc2-lpi"), encode=None)
    return {
        "plain": _plain(PaddedCnn(len(texts.words)), CNN_BATCH, columns, device, fused=True),
        "ours": model.student(texts, _vectors(texts, ROWS), bits, device).epoch,
    }


def _plain(
    network: nn.Module, batch: int, columns: list[Tensor], device: torch.device, **adam: Any
) -> Epoch:
    """The steps of TopMost's `BasicTrainer`, for any network that returns its loss."""
    optimiser = torch.optim.Adam(network.to(device).parameters(), lr=0.002, **adam)
    columns = [column.to(device) for column in columns]

    def epoch() -> None:
        for rows in torch.randperm(len(columns[0]), device=device).split(batch):
            optimiser.zero_grad()
            network(*(column[rows] for column in columns))["loss"].backward()
            optimiser.step()

    return epoch


class Dense(nn.Module):
    def __init__(self, n_words: int, product: bool) -> None:
        super().__init__()
        self.product = product
        self.encoder = nn.Sequential(
            *(nn.Linear(n_words, WIDTH), nn.BatchNorm1d(WIDTH), nn.ReLU()),
            *(nn.Linear(WIDTH, WIDTH), nn.BatchNorm1d(WIDTH), nn.ReLU()),
            *(nn.Dropout(0.2), nn.Linear(WIDTH, 2 * TOPICS)),
        )
        self.table = nn.Parameter(torch.randn(n_words, DIMENSIONS) * DIMENSIONS**-0.5)
        self.topics = nn.Parameter(torch.randn(TOPICS, DIMENSIONS))

    def forward(self, counts: Tensor) -> dict[str, Tensor]:
        mean, log_variance = self.encoder(counts).chunk(2, dim=1)
        theta = (mean + (log_variance / 2).exp() * torch.randn_like(mean)).softmax(dim=1)
        logits = self.topics @ self.table.T
        if self.product:
            log_words = (theta @ logits).log_softmax(dim=1)
        else:
            log_words = (theta @ logits.softmax(dim=1) + 1e-12).log()
        kl = (log_variance.exp() + mean**2 - log_variance - 1).sum() / 2
        return {"loss": (kl - (counts * log_words).sum()) / len(counts)}


class PaddedCnn(nn.Module):
    """Grouped `Conv1d` and `topk`, on a batch that is padded to its longest text."""

    def __init__(self, n_words: int) -> None:
        super().__init__()
        self.table = nn.Embedding(n_words + 1, ROWS, padding_idx=n_words)
        self.first = nn.Conv1d(ROWS, ROWS * 12, 3, padding=2, groups=ROWS)
        self.second = nn.Conv1d(ROWS // 2 * 12, ROWS // 2 * 8, 3, padding=2, groups=ROWS // 2)
        self.output = nn.Sequential(nn.Dropout(0.5), nn.Linear(ROWS // 4 * 8 * TOP_K, BITS))

    def forward(self, ids: Tensor, lengths: Tensor, bits: Tensor) -> dict[str, Tensor]:
        k = ((lengths + 1) // 2).clamp_min(TOP_K)
        maps = pool(fold(self.first(self.table(ids[:, : lengths.max()]).mT), 12), lengths + 2, k)
        maps = pool(fold(self.second(maps), 8), k + 2, torch.full_like(k, TOP_K))
        return {"loss": F.binary_cross_entropy_with_logits(self.output(maps.flatten(1)), bits)}


def fold(maps: Tensor, per_row: int) -> Tensor:
    return maps.unflatten(1, (-1, 2, per_row)).sum(dim=2).flatten(1, 2)


def pool(maps: Tensor, lengths: Tensor, k: Tensor) -> Tensor:
    places = torch.arange(maps.shape[2], device=maps.device)
    scores = maps.detach().masked_fill(places >= lengths[:, None, None], -torch.inf)
    best = scores.topk(int(k.max())).indices
    spare = places[: best.shape[2]] >= torch.minimum(k, lengths)[:, None, None]
    in_order = best.masked_fill(spare, len(places) - 1).sort().values
    return maps.gather(2, in_order).masked_fill(spare, 0).tanh()
