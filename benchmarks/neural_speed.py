"""Time an epoch of ETM, ProdLDA and NSTM against TopMost's, and RETM against our ETM.

    pip install --no-deps --target /tmp/topmost topmost==1.0.2
    python benchmarks/neural_speed.py --data FOLDER --topmost /tmp/topmost

Both sides get the same counts, 50 topics, batches of 256, a trained 300-wide table where the model
has one, and hidden layers of 500. Epochs alternate between the sides, and the median is reported.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import torch
from torch.utils.data import DataLoader

from undersong.core.corpus import Corpus, Tokens
from undersong.core.vocabulary import WordVectors
from undersong.models.neural.model import NeuralTopicModel
from undersong.settings.model import ModelSettings

CORPORA = ("stackoverflow", "googlenews", "stc-searchsnippets")
TOPICS, BATCH, WIDTH, DIMENSIONS = 50, 256, 500, 300
SIZES = {"batch_size": BATCH, "min_batches": 1, "dimensions": DIMENSIONS}
ENCODERS = {
    "etm": {"layers": 2, "hidden": WIDTH, "dropout": 0.0},
    "prodlda": {"layers": 2, "hidden": WIDTH, "dropout": 0.4},
    "nstm": {"layers": 1, "hidden": WIDTH, "dropout": 0.25},
}
"""Depth and dropout as in TopMost's."""
EXACT = {"first_layer": "counts", "sampled_words": 0, "masking": 0.0}
"""TopMost's own layers and loss: a first layer as wide as the vocabulary, and the full softmax."""

Epoch = Callable[[], object]


def read(path: Path, texts: int) -> tuple[Corpus, WordVectors]:
    """A sample of the texts with the whole file's vocabulary. Vectors are random."""
    tokens = Tokens.from_lists(pd.read_parquet(path).text.str.split())
    random = np.random.default_rng(0)
    tokens = tokens.take(random.permutation(np.flatnonzero(tokens.lengths))[:texts])
    matrix = random.normal(0, DIMENSIONS**-0.5, (len(tokens.words), DIMENSIONS)).astype(np.float32)
    return Corpus([""] * len(tokens), tokens, tokens, np.arange(len(tokens.words))), WordVectors(
        matrix, matrix.any(axis=1)
    )


def ours(name: str, corpus: Corpus, vectors: WordVectors, options: dict) -> Epoch:
    model = NeuralTopicModel(ModelSettings(name, TOPICS, options=options), encode=None)
    return model.trainer(corpus, vectors, torch.device("cpu")).epoch


def theirs(name: str, corpus: Corpus, vectors: WordVectors) -> Epoch:
    """TopMost's model, under the steps of its `BasicTrainer`."""
    module = {"etm": "ETM", "prodlda": "ProdLDA", "nstm": "NSTM.NSTM"}[name]
    build = getattr(import_module(f"topmost_models.{module}"), module.rpartition(".")[2])
    table = {} if name == "prodlda" else {"pretrained_WE": vectors.matrix.copy(), "train_WE": True}
    model = build(len(vectors.matrix), num_topics=TOPICS, en_units=WIDTH, **table)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.002)
    loader = DataLoader(torch.from_numpy(corpus.lemmas.counts().toarray()), BATCH, shuffle=True)

    def epoch() -> None:
        for counts in loader:
            loss = model(counts)["loss"]
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()

    return epoch


def race(epochs: dict[str, Epoch], repeats: int) -> dict[str, float]:
    """Median milliseconds, after one epoch each to warm up."""
    times: dict[str, list[float]] = {name: [] for name in epochs}
    for _ in range(repeats + 1):
        for name, epoch in epochs.items():
            started = time.perf_counter()
            epoch()
            times[name].append(1000 * (time.perf_counter() - started))
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="folder of CORPUS.parquet")
    parser.add_argument("--topmost", type=Path, required=True, help="where TopMost is installed")
    parser.add_argument("--corpora", nargs="+", default=CORPORA)
    parser.add_argument("--batches", type=int, default=6, help="in an epoch")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)

    # TopMost's own package imports torchvision and more; its model files need only torch.
    package = sys.modules["topmost_models"] = ModuleType("topmost_models")
    package.__path__ = [str(arguments.topmost / "topmost/models/basic")]

    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads; milliseconds an epoch")
    for corpus_name in arguments.corpora:
        data = read(arguments.data / f"{corpus_name}.parquet", arguments.batches * BATCH)
        print(f"\n{corpus_name}: {len(data[0]):,} texts, {len(data[1].matrix):,} words")
        for name, encoder in ENCODERS.items():
            sides = {
                "TopMost": theirs(name, *data),
                "ours": ours(name, *data, SIZES | encoder),
                "ours, exact": ours(name, *data, SIZES | encoder | EXACT),
            }
            taken = race(sides, arguments.repeats)
            cells = [
                f"{side} {ms:.0f} ({taken['TopMost'] / ms:.1f}x)" for side, ms in taken.items()
            ]
            print(f"  {name:8}", "; ".join(cells), flush=True)
        for label, etm, retm in [
            ("these sizes", SIZES | ENCODERS["etm"], SIZES),
            ("default sizes", {"min_batches": 1}, {"min_batches": 1}),
        ]:
            sides = {"etm": ours("etm", *data, etm), "retm": ours("retm", *data, retm)}
            taken = race(sides, 3 * arguments.repeats)
            cost = taken["retm"] / taken["etm"]
            print(
                f"  retm     {taken['retm']:.0f}, {cost:.1f} times our ETM's at {label}", flush=True
            )


if __name__ == "__main__":
    main()
