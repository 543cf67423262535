"""Measure what STC2-LPI costs on a corpus: a whole fit, and the CNN beside a plain version.

    OMP_NUM_THREADS=1 python benchmarks/stc2_cost.py FOLDER/stc-biomedical.parquet [--profile]

The peak memory is the whole process's, with the sentence encoder. An epoch is 4,000 texts.
"""

import argparse
import cProfile
import pstats
import resource
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from stc2_plain import BATCH, our_epoch, plain_epoch

from undersong import TopicModel
from undersong.metrics.clustering import agreement
from undersong.text.clean import clean
from undersong.text.sample import draw_sample
from undersong.text.vocabulary import build_vocabulary

STEPS, REPEATS = 20, 3


def cpu_seconds(job: Callable[[], object]) -> float:
    started = time.process_time()
    job()
    return time.process_time() - started


def whole_fit(posts: pd.DataFrame) -> None:
    model = TopicModel("stc2-lpi", posts.label.nunique(), device="cpu")
    seconds = cpu_seconds(lambda: model.fit(posts.text))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # kilobytes, on Linux
    accuracy = agreement(posts.label, model.labels_)["accuracy"]
    print(f"fit: {seconds:.0f} CPU seconds, {peak:.2f} GB at the peak, accuracy {accuracy:.3f}")
    print(f"assign: {len(posts) / cpu_seconds(lambda: model.predict(posts.text)):.0f} a second")


def steps(posts: pd.DataFrame, profile: bool) -> None:
    sample = draw_sample(clean(posts.text), "auto")
    lemmas = sample.corpus(build_vocabulary(sample.words, sample.lemmas)).lemmas
    lemmas = lemmas.take(np.arange(min(STEPS * BATCH, len(lemmas))))
    epochs = [side(lemmas, torch.device("cpu")) for side in (plain_epoch, our_epoch)]
    rounds = [list(map(cpu_seconds, epochs)) for _ in range(REPEATS)]
    plain, ours = (1000 * statistics.median(side) / STEPS for side in zip(*rounds, strict=True))
    print(f"a step: plain {plain:.0f} ms, ours {ours:.0f} ms, {plain / ours:.1f}x")
    if profile:
        with cProfile.Profile(time.process_time) as profiler:
            epochs[1]()
        pstats.Stats(profiler).strip_dirs().sort_stats("cumulative").print_stats(20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="Parquet with the columns text and label")
    parser.add_argument("--profile", action="store_true", help="show where our step's time goes")
    parser.add_argument("--steps-only", action="store_true", help="leave out the whole fit")
    arguments = parser.parse_args()
    posts = pd.read_parquet(arguments.corpus)
    if not arguments.steps_only:
        whole_fit(posts)
    steps(posts, arguments.profile)


if __name__ == "__main__":
    main()
