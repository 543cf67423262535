"""The default model beside BERTopic, Turftopic, k-means and LDA.

The peers run in `--python`, or else in an environment that is installed under `--data`.
"""

import json
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.inputs import corpus
from benchmarks.timing import Finished, Lines, process, scratch, undersong
from undersong import read_posts
from undersong.core.corpus import Tokens
from undersong.datasets.synthetic import synthetic_feed
from undersong.metrics.clustering import agreement
from undersong.metrics.coherence import npmi

CORPORA = "stc-stackoverflow stc-searchsnippets stc-biomedical trectweet googlenews m10 banking77"
CONTENDERS = (
    "undersong bertopic_kmeans bertopic_tuned turftopic kmeans lda undersong_auto bertopic_defaults"
)


def grouping(
    data: Path,
    corpora: tuple[str, ...] = tuple(CORPORA.split()),
    contenders: tuple[str, ...] = tuple(CONTENDERS.split()),
    seeds: int = 3,
    python: Path | None = None,
) -> Lines:
    """Accuracy and NMI on a whole corpus, and the NPMI of one half's keywords on the other half."""
    (work := data / "peers").mkdir(parents=True, exist_ok=True)
    scores = {}
    for name in corpora:
        posts = corpus(name, data).sample(frac=1, random_state=0)
        posts.to_parquet(file := work / f"{name}.parquet")
        truth, half = pd.factorize(posts["label"])[0], len(posts) // 2
        unseen = Tokens.from_lists(re.findall(r"\w+", text.lower()) for text in posts.text[half:])
        shared = {"file": str(file), "topics": posts["label"].nunique(), "shares": True}
        for tool in contenders:
            runs = [
                (half, 0),
                *((None, seed) for seed in range(seeds if tool == "undersong" else 1)),
            ]
            jobs = [
                shared | {"rows": rows, "seed": seed, "output": f"{file}.{tool}.{rows}.{seed}"}
                for rows, seed in runs
            ]
            if missing := [job for job in jobs if not Path(job["output"]).exists()]:  # to resume
                _contend(tool, missing, python, data)
            (_, keywords), *wholes = (json.loads(Path(job["output"]).read_text()) for job in jobs)
            each = [agreement(truth, np.array(run[0])) | {"topics": len(run[1])} for run in wholes]
            scores[tool, name] = {**pd.DataFrame(each).mean(), "npmi": npmi(keywords, unseen)}
    for metric in ("accuracy", "nmi", "npmi", "topics"):
        grid = pd.DataFrame(scores).T[metric].unstack(sort=False)
        yield f"{metric}\n{grid.assign(mean=grid.mean(axis=1)).round(3).to_string()}\n"


def fitting(
    data: Path, posts: int | None = None, patience: float = 100, python: Path | None = None
) -> Lines:
    """Whole processes with each tool's defaults, on StackOverflow or so many synthetic posts.

    BERTopic is stopped at `patience` times the seconds of `undersong run`.
    """
    with scratch() as folder:
        texts = synthetic_feed(posts) if posts else corpus("stc-stackoverflow", data)
        texts[["text"]].to_parquet(feed := folder / "feed.parquet")
        jobs = [{"file": str(feed), "output": str(folder / "out")}]
        runs = {
            "TopicModel.fit": _contend("undersong", jobs, python, data),
            "undersong run": undersong("run", feed, cwd=folder),
        }
        limit = patience * runs["undersong run"].seconds
        peer = runs["BERTopic"] = _contend("bertopic_defaults", jobs, python, data, limit)
    if peer.seconds >= limit:
        yield "BERTopic was stopped unfinished, so these ratios are lower bounds."
    for tool, run in runs.items():
        ratio = peer.seconds / run.seconds
        yield f"{tool}: {run.seconds:.1f} s, {run.gibibytes:.1f} GiB, {ratio:.1f}x"


def labelling(data: Path, feed: Path, python: Path | None = None) -> Lines:
    """Fit on 2,000 of a feed's distinct posts, and time the labelling of the others."""
    posts = read_posts(feed)[["text"]].drop_duplicates().sample(frac=1, random_state=0)
    with scratch() as folder:
        posts.to_parquet(file := folder / "posts.parquet")
        for tool in ("undersong", "bertopic"):
            job = {"file": str(file), "output": str(folder / tool)}
            _contend(f"{tool}_rate", [job], python, data)
            yield f"{tool}: {float((folder / tool).read_text()):,.0f} posts a second"


def _contend(
    tool: str, jobs: list[dict[str, Any]], python: Path | None, data: Path, limit: float = 86_400
) -> Finished:
    interpreter = sys.executable if tool.startswith("undersong") else python or _install(data)
    script = Path(__file__).with_name("contenders.py")
    return process(interpreter, "-P", script, tool, json.dumps(jobs), limit=limit)


@cache
def _install(data: Path) -> Path:
    python = data / "peers/venv/bin/python"
    process(sys.executable, "-m", "venv", python.parents[1])
    process(python, "-m", "pip", "install", "-r", Path(__file__).with_name("peer-requirements.txt"))
    return python
