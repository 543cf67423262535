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


def measure(
    corpus: Path, contender: str, seeds: list[int], python: str, work: Path
) -> dict[str, float]:
    """Groups are scored on the whole corpus. Words come from one half and are scored on the other."""
    table = pd.read_parquet(corpus).rename_axis("row").reset_index().sample(frac=1, random_state=0)
    half = len(table) // 2
    parts = {"whole": table, "half": table[:half]}
    runs = [("whole", seed) for seed in seeds] + [("half", seeds[0])]
    jobs: list[dict[str, Any]] = []
    for part, seed in runs:
        parts[part].to_parquet(texts := work / f"{corpus.stem}-{part}.parquet")
        jobs.append(
            {
                "contender": contender.removesuffix("_auto"),
                "texts": str(texts),
                "topics": None if contender.endswith("_auto") else table["label"].nunique(),
                "seed": seed,
                "embeddings": str(work / f"{corpus.stem}.npy"),
                "output": str(work / f"{corpus.stem}-{contender}-{part}-{seed}.json"),
            }
        )
    if missing := [job for job in jobs if not Path(job["output"]).exists()]:
        interpreter = sys.executable if contender in OURS else python
        subprocess.run(
            [interpreter, CONTENDERS, json.dumps(missing)], check=True, stdout=sys.stderr
        )
    *wholes, from_half = (json.loads(Path(job["output"]).read_text()) for job in jobs)
    truth = pd.factorize(table["label"])[0]
    scores = pd.DataFrame(
        agreement(truth, np.array(result["labels"])) | {"topics": len(result["words"])}
        for result in wholes
    )
    unseen = Tokens.from_lists(re.findall(r"\w+", text.lower()) for text in table["text"][half:])
    return {**scores.mean(), "npmi": npmi(from_half["words"], unseen)}


def report(results: dict[tuple[str, str], dict[str, float]]) -> str:
    table = pd.DataFrame(results).T
    blocks = []
    for metric in ("accuracy", "nmi", "npmi", "topics"):
        grid = table[metric].unstack(sort=False)
        blocks.append(f"{metric}\n{grid.assign(mean=grid.mean(axis=1)).round(3).to_string()}")
    return "\n\n".join(blocks)
