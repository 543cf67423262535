"""Accuracy, NMI and held-out NPMI of the default model and its peers on labelled corpora."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from undersong.core.corpus import Tokens
from undersong.metrics.clustering import agreement
from undersong.metrics.coherence import npmi

CONTENDERS = str(Path(__file__).with_name("contenders.py"))
CORPORA = (
    "stc-stackoverflow stc-searchsnippets stc-biomedical trectweet googlenews m10 banking77".split()
)
PEERS = ["bertopic_defaults", "bertopic_tuned", "bertopic_kmeans", "turftopic", "kmeans", "lda"]
OURS = ["undersong", "undersong_auto"]


Job = dict[str, Any]


def measure(
    corpora: list[Path], contenders: list[str], seeds: list[int], python: str, work: Path
) -> str:
    tables = {
        path.stem: pd.read_parquet(path)
        .rename_axis("row")
        .reset_index()
        .sample(frac=1, random_state=0)
        for path in corpora
    }
    plan = {
        (contender, name): _jobs(
            name, table, contender, seeds if contender == "undersong" else seeds[:1], work
        )
        for contender in contenders
        for name, table in tables.items()
    }
    for interpreter, names in (
        (sys.executable, OURS),
        (python, PEERS),
    ):  # UMAP compiles once per process
        jobs = [job for (contender, _), jobs in plan.items() if contender in names for job in jobs]
        if missing := [job for job in jobs if not Path(job["output"]).exists()]:
            subprocess.run(
                [interpreter, CONTENDERS, json.dumps(missing)], check=True, stdout=sys.stderr
            )
    return _report({key: _score(tables[key[1]], jobs) for key, jobs in plan.items()})


def _jobs(
    name: str, table: pd.DataFrame, contender: str, seeds: list[int], work: Path
) -> list[Job]:
    """Groups are scored on the whole corpus; words from one half are scored on the other."""
    table.to_parquet(work / f"{name}-whole.parquet")
    table[: len(table) // 2].to_parquet(work / f"{name}-half.parquet")
    return [
        {
            "contender": contender.removesuffix("_auto"),
            "texts": str(work / f"{name}-{part}.parquet"),
            "topics": None if contender.endswith("_auto") else table["label"].nunique(),
            "seed": seed,
            "embeddings": str(work / f"{name}.npy"),
            "output": str(work / f"{name}-{contender}-{part}-{seed}.json"),
        }
        for part, seed in [*(("whole", seed) for seed in seeds), ("half", seeds[0])]
    ]


def _score(table: pd.DataFrame, jobs: list[Job]) -> dict[str, float]:
    *wholes, from_half = (json.loads(Path(job["output"]).read_text()) for job in jobs)
    truth = pd.factorize(table["label"])[0]
    scores = pd.DataFrame(
        agreement(truth, np.array(run["labels"])) | {"topics": len(run["words"])} for run in wholes
    )
    unseen = Tokens.from_lists(
        re.findall(r"\w+", text.lower()) for text in table["text"][len(table) // 2 :]
    )
    return {**scores.mean(), "npmi": npmi(from_half["words"], unseen)}


def _report(results: dict[tuple[str, str], dict[str, float]]) -> str:
    table = pd.DataFrame(results).T
    blocks = []
    for metric in ("accuracy", "nmi", "npmi", "topics"):
        grid = table[metric].unstack(sort=False)
        blocks.append(f"{metric}\n{grid.assign(mean=grid.mean(axis=1)).round(3).to_string()}")
    return "\n\n".join(blocks)
