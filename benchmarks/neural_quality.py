"""Score neural topic models before and after training, by the steps that `TopicModel.fit` takes.

    python benchmarks/neural_quality.py FOLDER/trectweet.parquet --models etm retm

Prints a line of JSON for each model and embedding mode. `nmi` (geometric) is over all rows; `npmi`
and `diversity` are of the top ten words. `nmi_untrained` is the network's after no epochs, and
`nmi_start` that of the k-means groups whose directions its topic vectors start from.
"""

import argparse
import json
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import normalized_mutual_info_score

from undersong.core.corpus import Corpus
from undersong.metrics.coherence import npmi
from undersong.metrics.perplexity import completion_perplexity
from undersong.models.neural.recipes import RECIPES
from undersong.models.neural.start import Survey
from undersong.settings.model import ModelSettings
from undersong.text.clean import clean
from undersong.text.sample import draw_sample
from undersong.text.vocabulary import build_vocabulary
from undersong.topics import training
from undersong.topics.labeller import Labeller

TOPICS = 50
TEN_MODELS = [name for name, recipe in RECIPES.items() if not recipe.reads_sentences]

nmi = partial(normalized_mutual_info_score, average_method="geometric")


class Study:
    """One corpus, prepared once."""

    def __init__(self, path: Path, settings: ModelSettings) -> None:
        posts = pd.read_parquet(path)
        self.labels, self.cleaned = pd.factorize(posts.label)[0], clean(posts.text)
        self.sample = draw_sample(self.cleaned, settings.language)
        self.vocabulary = build_vocabulary(self.sample.words, self.sample.lemmas)
        self.encoder = training.encoder_for(self.sample, settings)
        self.vectors = training.embed_words(self.sample, self.vocabulary, settings, self.encoder)
        self.learned, self.held_out = self.sample.corpus(self.vocabulary).split()

    def train(self, settings: ModelSettings) -> Labeller:
        return training.train(self.sample, self.vocabulary, self.vectors, settings, self.encoder)

    def nmi(self, labeller: Labeller) -> float:
        return nmi(self.labels, labeller.assign(self.cleaned)["topic"])

    def after(self, settings: ModelSettings) -> dict[str, float | None]:
        started = time.process_time()
        labeller = self.train(settings)
        seconds, top = time.process_time() - started, labeller.top_words(10)
        return {
            "nmi": self.nmi(labeller),
            "npmi": npmi(top, labeller.corpus(self.cleaned.to_pylist()).lemmas),
            "diversity": len(np.unique(top)) / np.size(top),
            "perplexity": completion_perplexity(labeller.model, self.held_out),
            "epochs": len(labeller.model.history),
            "cpu_seconds": seconds,
        }

    def before(self, settings: ModelSettings) -> dict[str, float]:
        untrained = self.train(replace(settings, epochs=0))
        table = untrained.model.get_state()["table.vectors"]
        groups = Survey(self.learned.lemmas, table).groups(TOPICS, settings.seed)
        start = nmi(self._labels_of(self.learned)[: len(groups)], groups)
        return {"nmi_untrained": self.nmi(untrained), "nmi_start": start}

    def _labels_of(self, corpus: Corpus) -> list[int]:
        by_text = dict(zip(self.cleaned.to_pylist(), self.labels, strict=True))
        return [by_text[text] for text in corpus.texts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="Parquet with the columns text and label")
    parser.add_argument("--models", nargs="+", default=TEN_MODELS)
    parser.add_argument("--embeddings", nargs="+", default=["finetune"])
    parser.add_argument("--vectors", default="encoder")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--options", type=json.loads, default={}, help="as a JSON object")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--before", action="store_true", help="also score before training")
    arguments = parser.parse_args()

    shared = {name: getattr(arguments, name) for name in ("vectors", "preset", "options", "seed")}
    study = Study(arguments.corpus, ModelSettings(**shared))
    for model in arguments.models:
        for embeddings in arguments.embeddings:
            settings = ModelSettings(model, TOPICS, embeddings=embeddings, **shared)
            row = {"corpus": arguments.corpus.stem, "model": model, "embeddings": embeddings}
            row |= study.after(settings) | (study.before(settings) if arguments.before else {})
            print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
