"""Undersong's time beside BERTopic's, one after the other on the same machine."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator

import pandas as pd
from peer_quality import CONTENDERS

from undersong.datasets.synthetic import synthetic_feed

ASSIGNMENT_TRAINING_POSTS = 2000


def fitting(name: str, texts: pd.Series, python: str, patience: float) -> Iterator[str]:
    """Whole processes with each tool's defaults. BERTopic gets `patience` times our run's time."""
    with tempfile.TemporaryDirectory() as scratch:
        feed = f"{scratch}/feed.parquet"
        texts.to_frame("text").to_parquet(feed)
        job = {
            "texts": feed,
            "topics": None,
            "seed": 0,
            "embeddings": None,
            "output": f"{scratch}/out",
        }
        ours, theirs = (
            json.dumps([job | {"contender": tool}]) for tool in ("undersong", "bertopic_defaults")
        )
        measured = {
            "TopicModel.fit": _whole_process([sys.executable, CONTENDERS, ours]),
            "undersong run": _whole_process(
                [sys.executable, "-m", "undersong", "run", feed, "--workspace", f"{scratch}/w"]
            ),
        }
        limit = patience * measured["undersong run"][0]
        peer_seconds, _ = measured["BERTopic"] = _whole_process([python, CONTENDERS, theirs], limit)
    if peer_seconds >= limit:
        yield f"{name}: BERTopic was stopped unfinished, so these ratios are lower bounds"
    for tool, (seconds, gibibytes) in measured.items():
        yield f"{name}: {tool} {seconds:.1f} s, {gibibytes:.1f} GiB, {peer_seconds / seconds:.1f}x"


def assigning(posts: pd.Series, python: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        files = [f"{scratch}/training.parquet", f"{scratch}/posts.parquet"]
        shuffled = posts.drop_duplicates().sample(frac=1, random_state=0).to_frame("text")
        shuffled[:ASSIGNMENT_TRAINING_POSTS].to_parquet(files[0])
        (unseen := shuffled[ASSIGNMENT_TRAINING_POSTS:]).to_parquet(files[1])
        rates = {}
        for tool, interpreter in {"bertopic": python, "undersong": sys.executable}.items():
            output = subprocess.check_output([interpreter, CONTENDERS, "assign", tool, *files])
            rates[tool] = len(unseen) / float(output.split()[-1])
    for tool, rate in rates.items():
        yield f"assigning: {tool} {rate:,.0f} posts a second, {rate / rates['bertopic']:.0f}x"


def large_feed(posts: int) -> pd.Series:
    return synthetic_feed(posts)["text"]


def _whole_process(command: list[str], limit: float = 86_400) -> tuple[float, float]:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=sys.stderr) as process:
        (timer := threading.Timer(limit, process.kill)).start()
        _, status, usage = os.wait4(process.pid, 0)
        timer.cancel()
    seconds = time.perf_counter() - started
    if status and seconds < limit:
        raise RuntimeError(f"{command[:3]} failed")
    return seconds, usage.ru_maxrss / 2**20
