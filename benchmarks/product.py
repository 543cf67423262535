"""What the commands and the Python interface cost. `--feed` is a real one, to make posts from."""

import gc
import json
import os
import shlex
import shutil
import socket
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from benchmarks.inputs import WRITERS, distinct_posts, write_spliced
from benchmarks.timing import Lines, process, scratch, seconds, undersong
from undersong import TopicModel, read_posts

FAMILIES = "distilled etm retm ctm stc2-lpi lpi lda kmeans-tfidf kmeans-sentence para2vec recnn"
FIRST_ANSWER = "import sys, undersong; undersong.TopicModel.load(sys.argv[1]).predict(['lost bag'])"
COMMANDS = (
    "--help",
    "datasets",
    "inspect feed.parquet",
    "run feed.parquet",
    "run feed.parquet",
    "assign feed.parquet --output out.parquet",
    "nightly feed.parquet --workspace nights --window 6d --date 2026-03-07",
    "nightly feed.parquet --workspace nights --window 6d --date 2026-03-08",
    "topics list --workspace nights",
    "topics rename 0 Bags --workspace nights",
    "rollback --workspace nights",
    "compare feed.parquet --models distilled,kmeans-tfidf --topics 20",
)
PANDAS = {".csv": pd.read_csv, ".parquet": pd.read_parquet}


def commands(feed: Path, posts: tuple[int, ...] = (1000, 100_000)) -> Lines:
    """Each command once, as a whole process."""
    for count in posts:
        with scratch() as folder:
            write_spliced(feed, count, folder / "feed.parquet")
            for command in COMMANDS:
                took = undersong(*command.split(), cwd=folder).seconds
                yield f"{count:,} posts, {command}: {took:.1f} s"


def models(
    feed: Path, names: tuple[str, ...] = tuple(FAMILIES.split()), posts: int = 10_000
) -> Lines:
    """One model of each family with 20 topics: fitting, labelling, loading and serving."""
    with scratch() as folder:
        write_spliced(feed, posts + 5000, folder / "feed.parquet")
        texts = pd.read_parquet(folder / "feed.parquet")["text"]
        TopicModel().fit(texts[-100:])  # loading the libraries and the encoder is no model's fault
        for name in names:
            model, unseen = TopicModel(name, 20), texts[posts:]
            figures = {f"fit {n:,}, s": seconds(model.fit, texts[:n]) for n in (posts // 10, posts)}
            figures["one post, ms"] = _latency(model.predict, unseen[:50])
            gc.collect()  # what fitting left behind
            figures["posts a second"] = len(unseen[100:]) / seconds(model.predict, unseen[100:])
            model.save(saved := folder / name)
            figures["first answer, s"] = process(sys.executable, "-c", FIRST_ANSWER, saved).seconds
            with _served(saved) as ask:
                figures["served, ms"] = _latency(ask, unseen[50:100])
            yield f"{name}: { ({what: round(value, 1) for what, value in figures.items()}) }"


def reading(
    files: tuple[str, ...] = tuple(WRITERS), rows: int = 1_000_000, repeats: int = 2
) -> Lines:
    """CPU seconds of `read_posts` beside the plain pandas call. The fastest repeat counts."""
    posts = distinct_posts(rows)

    def cost(read: Callable[[Path], pd.DataFrame], path: Path) -> float:
        gc.collect()
        started = time.process_time()
        assert len(read(path)) == rows
        return time.process_time() - started

    yield "| File | MB | pandas, s | `read_posts`, s | Ratio |\n|---|---|---|---|---|"
    for name in files:
        with scratch() as folder:
            WRITERS[name](posts, path := folder / name)
            readers = (PANDAS.get(path.suffix, partial(pd.read_json, lines=True)), read_posts)
            plain, ours = np.min([[cost(it, path) for it in readers] for _ in range(repeats)], 0)
            size = path.stat().st_size / 1e6
        yield f"| {name} | {size:.0f} | {plain:.2f} | {ours:.2f} | {ours / plain:.2f} |"


def scale(
    feed: Path, posts: tuple[int, ...] = (100_000, 1_000_000, 10_000_000), flags: str = ""
) -> Lines:
    """`undersong run` with `flags` on ever larger feeds. Ten million posts need 8 GB in TMPDIR."""
    for count in posts:
        with scratch() as folder:
            write_spliced(feed, count, folder / "feed.parquet")
            run = undersong("run", "feed.parquet", "--workspace=w", *shlex.split(flags), cwd=folder)
            assert pq.read_metadata(folder / "w/current/assignments.parquet").num_rows == count
            disk = sum(file.stat().st_size for file in folder.glob("w/**/*")) / 1e9
        stages = {name: stage["seconds"] for name, stage in run.summary["stages"].items()}
        yield f"{count:,} posts: {run.seconds:.0f} s, {run.gibibytes:.2f} GiB, {disk:.1f} GB kept"
        yield f"  {stages}, the rest {run.seconds - sum(stages.values()):.0f}"


def report(feed: Path, posts: int = 100_000, topics: int = 1000) -> Lines:
    """CPU seconds and size of `TopicModel.report`, which labels the posts too, at the limits."""
    real = read_posts(feed)
    with scratch() as folder:
        write_spliced(feed, posts, folder / "feed.parquet")
        many = pd.read_parquet(folder / "feed.parquet")["text"]
        long = many[: posts // 100].map(lambda text: f"{text} " * (50_000 // (len(text) + 1)))
        usual = TopicModel(vectors="cbow").fit(real["text"])
        fine = TopicModel("kmeans-tfidf", topics).fit(many[: 20 * topics])
        cases = {
            "the feed": (usual, real["text"], 7),
            "many posts": (usual, many, 7),
            "posts of 50,000 characters": (usual, long, 7),
            "many topics over 400 days": (fine, many, 400),
        }
        for name, (model, texts, days) in cases.items():
            times = pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(len(texts)) % days, "D")
            started = time.process_time()
            model.report(texts, times).save(page := folder / "report.html")
            cost = f"{time.process_time() - started:.1f} s, {page.stat().st_size / 1e6:.1f} MB"
            yield f"{name} ({len(texts):,} posts, {len(model.topics_):,} topics): {cost}"


def picture(
    page: Path = Path("undersong-demo/current/report.html"), output: Path = Path("docs/report.png")
) -> Lines:
    """Remake the manual's picture of the report after `make demo`. Needs Chromium."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1180, "height": 800})
        tab.goto(page.resolve().as_uri())
        # Without the two small cards, the stories and the first chart fit on one screen.
        tab.add_style_tag(content=".asides { display: none } main { gap: 1.5rem }")
        tab.wait_for_function("() => !document.querySelector('[aria-busy]')")
        chart = tab.locator("#trends-chart").bounding_box()
        clip = {"x": 0, "y": 0, "width": 1180, "height": chart["y"] + chart["height"] + 16}
        tab.screenshot(path=output, clip=clip, full_page=True)
    yield output


def _latency(call: Callable[[list[str]], object], texts: pd.Series) -> float:
    return 1000 * statistics.median(seconds(call, [text]) for text in texts)


@contextmanager
def _served(model: Path) -> Iterator[Callable[[list[str]], object]]:
    from undersong.cli.servers.child import child
    from undersong.tracking.packaging import package_model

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
