"""Undersong's time beside BERTopic's, one after the other on the same machine."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from peer_quality import CONTENDERS

from undersong.datasets.synthetic import synthetic_feed

ASSIGNMENT_TRAINING_POSTS = 2000


def fitting(name: str, texts: pd.Series, python: str) -> Iterator[str]:
    """Whole processes, from start to exit, with each tool's defaults."""
    with tempfile.TemporaryDirectory() as scratch:
        feed = str(Path(scratch, "feed.parquet"))
        texts.to_frame("text").to_parquet(feed)
        job = {
            "texts": feed,
            "topics": None,
            "seed": 0,
            "embeddings": None,
            "output": f"{scratch}/out",
        }
        commands = {
            "BERTopic": [
                python,
                CONTENDERS,
                json.dumps([job | {"contender": "bertopic_defaults"}]),
            ],
            "TopicModel.fit": [
                sys.executable,
                CONTENDERS,
                json.dumps([job | {"contender": "undersong"}]),
            ],
            "undersong run": [
                sys.executable,
                "-m",
                "undersong",
                "run",
                feed,
                "--workspace",
                f"{scratch}/w",
            ],
        }
        measured = {tool: _whole_process(command) for tool, command in commands.items()}
    for tool, (seconds, gibibytes) in measured.items():
        ratio = measured["BERTopic"][0] / seconds
        yield f"{name}: {tool} {seconds:.1f} s, {gibibytes:.1f} GiB, {ratio:.1f}x"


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


def _whole_process(command: list[str]) -> tuple[float, float]:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=sys.stderr) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command[:3]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 2**20
