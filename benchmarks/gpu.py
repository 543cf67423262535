"""Time an epoch of ETM, ProdLDA and STC2 against a plain PyTorch loop on the same device.

    PYTHONPATH=src python benchmarks/gpu.py [--device cpu]

It needs only NumPy, SciPy, scikit-learn and torch, and makes a synthetic corpus of short texts.
For ETM and ProdLDA, both sides have 50 topics, batches of 256, a 500-500 encoder and a trained
300-wide table. The plain loop keeps its texts x words matrix on the device, and never reads a loss
back. stc2_plain.py has the two sides of STC2.
"""

import argparse
import statistics
import time
from collections.abc import Callable

import numpy as np
import torch
from stc2_plain import our_epoch, plain_epoch
from torch import Tensor, nn

from undersong.core.corpus import Corpus, Tokens
from undersong.core.device import choose_device
from undersong.models.neural.model import NeuralTopicModel
from undersong.settings.model import ModelSettings

TOPICS, BATCH, WIDTH, DIMENSIONS = 50, 256, 500, 300
SIZES = {"layers": 2, "hidden": WIDTH, "dimensions": DIMENSIONS, "min_batches": 1}

Epoch = Callable[[], object]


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

    def forward(self, counts: Tensor) -> Tensor:
        mean, log_variance = self.encoder(counts).chunk(2, dim=1)
        theta = (mean + (log_variance / 2).exp() * torch.randn_like(mean)).softmax(dim=1)
        logits = self.topics @ self.table.T
        if self.product:
            log_words = (theta @ logits).log_softmax(dim=1)
        else:
            log_words = (theta @ logits.softmax(dim=1) + 1e-12).log()
        kl = (log_variance.exp() + mean**2 - log_variance - 1).sum() / 2
        return (kl - (counts * log_words).sum()) / len(counts)


def synthetic_corpus(n_texts: int, n_words: int) -> Corpus:
    """About eight words a text, with Zipf's frequencies."""
    random = np.random.default_rng(0)
    lengths = 1 + random.poisson(7, n_texts)
    weights = 1 / np.arange(10, n_words + 10)
    ids = random.choice(n_words, lengths.sum(), p=weights / weights.sum())
    tokens = Tokens.from_lengths(ids, lengths, [str(word) for word in range(n_words)])
    return Corpus([""] * n_texts, tokens, tokens, np.arange(len(tokens.words)))


def plain(name: str, corpus: Corpus, device: torch.device) -> Epoch:
    if name == "stc2":
        return plain_epoch(corpus.lemmas, device)
    counts = torch.from_numpy(corpus.lemmas.counts().toarray()).to(device)
    network = Dense(counts.shape[1], product=name == "prodlda").to(device)
    optimiser = torch.optim.Adam(network.parameters())

    def epoch() -> None:
        for rows in torch.randperm(len(counts), device=device).split(BATCH):
            optimiser.zero_grad()
            network(counts[rows]).backward()
            optimiser.step()

    return epoch


def ours(name: str, corpus: Corpus, device: torch.device) -> Epoch:
    if name == "stc2":
        return our_epoch(corpus.lemmas, device)
    settings = ModelSettings(name, TOPICS, embeddings="scratch", options=SIZES)
    return NeuralTopicModel(settings, encode=None).trainer(corpus, None, device).epoch


def milliseconds(epoch: Epoch, device: torch.device, repeats: int) -> float:
    """The median, after one epoch to warm up and capture the graph."""
    times = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        epoch()
        torch.get_device_module(device).synchronize(device)
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="auto")
    parser.add_argument("--words", type=int, nargs="+", default=[2000, 8000, 30_000])
    parser.add_argument("--batches", type=int, help="in an epoch: 80 on a GPU, otherwise 4")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    device = choose_device(arguments.device)
    on_gpu = device.type == "cuda"
    n_texts = BATCH * (arguments.batches or (80 if on_gpu else 4))

    hardware = torch.cuda.get_device_name(device) if on_gpu else "no GPU: only a smoke check"
    print(f"torch {torch.__version__}, {hardware}; milliseconds an epoch of {n_texts:,} texts")
    for n_words in arguments.words:
        corpus = synthetic_corpus(n_texts, n_words)
        for name in ("etm", "prodlda", "stc2"):
            slow, fast = (
                milliseconds(side(name, corpus, device), device, arguments.repeats)
                for side in (plain, ours)
            )
            times = f"plain {slow:.0f}, ours {fast:.0f}"
            print(f"{n_words:>7,} words {name:8} {times}: {slow / fast:.1f}x")


if __name__ == "__main__":
    main()
