"""Rerun the STC2 paper's study: every model and variant on its three corpora.

    python benchmarks/stc2_study.py

Each fit takes the steps of `TopicModel.fit` with the true number of classes, and is scored on all
rows. Results are appended to `--output` as they come, so a stopped study resumes.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
from neural_quality import Study

from undersong.datasets.corpora import fetch, list_datasets
from undersong.metrics.clustering import agreement
from undersong.models.grouping.centres import find_centres, weigh_by_centres
from undersong.models.grouping.vectors import unit
from undersong.models.reducing.reductions import Reducer, ReductionOptions
from undersong.settings.model import ModelSettings

CORPORA = ["stc-searchsnippets", "stc-stackoverflow", "stc-biomedical"]
EIGENVECTORS = "le eigenvectors"
MAIN = ["le", "stc2-le", "lpi", "stc2-lpi"]
VARIANTS = [
    *MAIN,
    EIGENVECTORS,
    *["ae", "stc2-ae", "lsa", "stc2-lsa", "lpi preset=paper", "stc2-lpi preset=paper"],
    *["kmeans-tf", "kmeans-tfidf", "ae weighting=tf", "para2vec"],
    *[f"recnn vector={vector}" for vector in ("top", "average", "combined")],
    *[
        f"stc2-lpi network={network} pooling={pooling}"
        for network in ("lstm", "gru")
        for pooling in ("last", "mean", "max")
    ],
    "stc2-lpi epochs=0",
]


def settings_of(variant: str, n_topics: int, seed: int) -> ModelSettings:
    model, *pairs = variant.split()
    options = dict(pair.split("=") for pair in pairs)
    preset = options.pop("preset", "default")
    epochs = int(options.pop("epochs")) if "epochs" in options else None
    return ModelSettings(model, n_topics, seed=seed, preset=preset, epochs=epochs, options=options)


def eigenvector_topics(study: Study, n_topics: int, seed: int) -> np.ndarray:
    """Spectral clustering as the paper has it, which has no place for a new text."""
    corpus = study.sample.corpus(study.vocabulary)
    codes = unit(
        Reducer(corpus.lemmas, study.vectors, ReductionOptions(), seed).codes("le", n_topics)
    )
    topics = weigh_by_centres(codes, find_centres(codes, n_topics, seed)).argmax(axis=1)
    by_text = dict(zip(corpus.texts, topics, strict=True))
    return np.array([by_text.get(text, -1) for text in study.cleaned.to_pylist()])


def score(study: Study, variant: str, seed: int) -> dict[str, float]:
    n_topics, started = int(study.labels.max()) + 1, time.process_time()
    if variant == EIGENVECTORS:
        topics = eigenvector_topics(study, n_topics, seed)
    else:
        topics = study.train(settings_of(variant, n_topics, seed)).assign(study.cleaned)["topic"]
    return agreement(study.labels, topics) | {"cpu_seconds": time.process_time() - started}


def table(results: pd.DataFrame) -> str:
    """Markdown: mean accuracy / NMI on each corpus."""
    corpora = [corpus for corpus in CORPORA if corpus in set(results.corpus)]
    lines = [["Model", *corpora, "Seeds", "CPU seconds"], ["---"] * (len(corpora) + 3)]
    for variant in sorted(set(results.variant), key=[*VARIANTS, *results.variant].index):
        runs = results[results.variant == variant]
        means = runs.groupby("corpus")[["accuracy", "nmi"]].mean().reindex(corpora)
        cells = [f"{accuracy:.3f} / {nmi:.3f}" for accuracy, nmi in means.to_numpy()]
        lines.append([variant, *cells, str(runs.seed.nunique()), f"{runs.cpu_seconds.mean():.0f}"])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, default=Path("undersong-data"), help="corpora")
    parser.add_argument("--corpora", nargs="+", default=CORPORA, choices=CORPORA)
    parser.add_argument("--variants", nargs="+", default=VARIANTS, help="such as 'ae weighting=tf'")
    parser.add_argument("--seeds", type=int, default=3, help=f"for {', '.join(MAIN)}")
    parser.add_argument("--other-seeds", type=int, default=1, help="for every other variant")
    parser.add_argument("--output", type=Path, default=Path("undersong-data/stc2-study.jsonl"))
    arguments = parser.parse_args()

    arguments.output.parent.mkdir(parents=True, exist_ok=True)
    arguments.output.touch()
    rows = [json.loads(line) for line in arguments.output.read_text().splitlines()]
    done = {(row["corpus"], row["variant"], row["seed"]) for row in rows}
    studies = {}
    for variant in arguments.variants:
        for seed in range(arguments.seeds if variant in MAIN else arguments.other_seeds):
            for corpus in arguments.corpora:
                if (corpus, variant, seed) in done:
                    continue
                if corpus not in studies:
                    path = fetch(list_datasets()[corpus], arguments.data)
                    studies[corpus] = Study(path, ModelSettings())
                row = {"corpus": corpus, "variant": variant, "seed": seed}
                rows.append(row | score(studies[corpus], variant, seed))
                with arguments.output.open("a") as file:
                    print(json.dumps(rows[-1]), file=file)
    print(table(pd.DataFrame(rows)))


if __name__ == "__main__":
    main()
