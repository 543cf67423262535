"""Time every command, and one model of each family through Python, the command and a server.

    python benchmarks/interfaces.py real.csv [--only commands] [--models distilled lda]

The inputs are synthetic feeds made from the real one. Each figure is one run, except that a single
post's latency is the median of 50.
"""

import argparse
import gc
import json
import os
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import Request, urlopen

import pandas as pd
from large_feed import write_feed

from undersong import TopicModel
from undersong.cli.servers.child import child
from undersong.tracking.packaging import package_model

FAMILIES = "distilled etm retm ctm stc2-lpi lpi lda kmeans-tfidf kmeans-sentence para2vec recnn"
FIRST_ANSWER = "import sys, undersong; undersong.TopicModel.load(sys.argv[1]).predict(['lost bag'])"
COMMANDS = {
    "--help": "--help",
    "datasets": "datasets",
    "inspect": "inspect feed.parquet",
    "run": "run feed.parquet",
    "run, unchanged": "run feed.parquet",
    "assign": "assign feed.parquet --output out.parquet",
    "nightly, first": "nightly feed.parquet --workspace nights --window 6d --date 2026-03-07",
    "nightly, next": "nightly feed.parquet --workspace nights --window 6d --date 2026-03-08",
    "topics list": "topics list --workspace nights",
    "topics rename": "topics rename 0 Bags --workspace nights",
    "rollback": "rollback --workspace nights",
    "compare, two models": "compare feed.parquet --models distilled,kmeans-tfidf --topics 20",
}


def seconds(call: Callable[..., object], *arguments: object, **settings: object) -> float:
    started = time.perf_counter()
    call(*arguments, **settings)
    return time.perf_counter() - started


def python(*arguments: object, cwd: Path | None = None) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], cwd=cwd, check=True, capture_output=True)


def latency(call: Callable[[list[str]], object], texts: pd.Series) -> float:
    return 1000 * statistics.median(seconds(call, [text]) for text in texts[:50])


@contextmanager
def served(model: Path) -> Iterator[Callable[[list[str]], object]]:
    package_model(model, packaged := model.with_suffix(".mlflow"))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def ask(texts: list[str]) -> object:
        body, kind = json.dumps({"inputs": texts}).encode(), {"Content-Type": "application/json"}
        return json.load(urlopen(Request(f"http://127.0.0.1:{port}/invocations", body, kind)))

    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = f"mlflow models serve --env-manager local --host 127.0.0.1 --port {port} -m".split()
    with (
        model.with_suffix(".log").open("wb") as log,
        child([*command, str(packaged)], path, log) as server,
    ):
        while server.poll() is None:
            with suppress(OSError):
                ask(["are you there"])
                break
            time.sleep(0.2)
        yield ask


def time_model(
    name: str, small: pd.Series, large: pd.Series, unseen: pd.Series, folder: Path
) -> Iterator[tuple[str, float]]:
    model, saved = TopicModel(name, n_topics=20), folder / name
    yield f"fit {len(small):,} (s)", seconds(model.fit, small)
    yield f"fit {len(large):,} (s)", seconds(model.fit, large)
    yield "one post (ms)", latency(model.predict, unseen)
    gc.collect()  # what fitting left behind
    yield "posts a second", len(unseen[100:]) / seconds(model.predict, unseen[100:])
    model.save(saved)
    yield "start to first answer (s)", seconds(python, "-c", FIRST_ANSWER, saved)
    with served(saved) as ask:
        yield "served, one post (ms)", latency(ask, unseen[50:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a real feed, to make the posts from")
    parser.add_argument("--only", choices=["commands", "models"])
    parser.add_argument("--models", nargs="+", default=FAMILIES.split())
    parser.add_argument("--command-posts", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--model-posts", type=int, nargs=2, default=[1000, 10_000])
    options = parser.parse_args()
    for posts in options.command_posts if options.only != "models" else []:
        with TemporaryDirectory() as scratch:
            write_feed(options.source, posts, Path(scratch, "feed.parquet"))
            for name, command in COMMANDS.items():
                took = seconds(python, "-m", "undersong", *command.split(), cwd=scratch)
                print(f"{posts:,} posts, {name}: {took:.1f} s", flush=True)
    with TemporaryDirectory() as scratch:
        (small, large), feed = options.model_posts, Path(scratch, "feed.parquet")
        write_feed(options.source, large + 5000, feed)
        texts = pd.read_parquet(feed)["text"]
        for number, name in enumerate(options.models if options.only != "commands" else []):
            if not number:  # loading the libraries and the encoder is no model's fault
                TopicModel().fit(texts[-100:])
            times = time_model(name, texts[:small], texts[:large], texts[large:], Path(scratch))
            print(name, *(f"{what} {value:,.1f}" for what, value in times), sep="; ", flush=True)


if __name__ == "__main__":
    main()
