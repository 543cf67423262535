"""The same metrics for every model. Each is finite, or None where it is not defined."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from undersong.core.corpus import Corpus
from undersong.core.model import Generative
from undersong.core.topics import top_word_ids
from undersong.core.vocabulary import WordVectors
from undersong.metrics import classification, clustering, coherence, diversity
from undersong.metrics.perplexity import completion_perplexity
from undersong.text.clean import clean
from undersong.topics.labeller import NO_TOPIC, Labeller

TOP_WORDS = 10
MAX_CLASSIFIED = 20_000

Metrics = dict[str, float | None]


def score_topics(labeller: Labeller, corpus: Corpus, vectors: WordVectors) -> Metrics:
    weights, model = labeller.topics.word_weights, labeller.model
    top = top_word_ids(weights, TOP_WORDS)
    top_vectors = [vectors.matrix[words[vectors.found[words]]] for words in top]
    generative = isinstance(model, Generative)
    return _finite(
        npmi=coherence.npmi(labeller.top_words(TOP_WORDS), corpus.lemmas),
        wetc_pairwise=coherence.pairwise_wetc(top_vectors),
        wetc_centroid=coherence.centroid_wetc(top_vectors),
        diversity=diversity.unique_share(top),
        diversity_25=diversity.unique_share(top_word_ids(weights, 25)),
        inverted_rbo=diversity.inverted_rbo(top),
        mscd=diversity.mscd(weights),
        centroid_distance=diversity.centroid_distance(top_vectors),
        perplexity=completion_perplexity(model, corpus.split()[1]) if generative else None,  # type: ignore[arg-type]
    )


def reference_npmi(labeller: Labeller, texts: Iterable[str]) -> float:
    lemmas = labeller.corpus(clean(texts).to_pylist()).lemmas
    return coherence.npmi(labeller.top_words(TOP_WORDS), lemmas)


def score_assignments(parts: Iterable[pd.DataFrame]) -> Metrics:
    """From `label` and `topic`. Posts with no topic count as one more group, never as absent."""
    pairs = pd.concat(part.groupby(["label", "topic"], dropna=False).size() for part in parts)
    pairs = pairs.reset_index(name="posts")
    if pairs.empty:
        return {}
    assigned = pairs["posts"][pairs["topic"] != NO_TOPIC].sum() / pairs["posts"].sum()
    metrics: Metrics = {"assigned_share": float(assigned)}
    if pairs["label"].nunique() > 1:
        table = pairs.groupby(["label", "topic"])["posts"].sum().unstack(fill_value=0)
        metrics |= clustering.table_agreement(table.to_numpy())
    return metrics


def score_features(labeller: Labeller, parts: Iterable[pd.DataFrame]) -> Metrics:
    """How well `label` can be told from the topic weights of `cleaned`."""
    labelled = None
    for part in parts:  # copies of a text would stand on both sides of the split
        part = part.dropna(subset="label")
        part = part.assign(draw=pd.util.hash_pandas_object(part["cleaned"], index=False))
        labelled = pd.concat([labelled, part]).sort_values(["draw", "label"])
        labelled = labelled.drop_duplicates("draw")[:MAX_CLASSIFIED]
    if labelled is None or labelled["label"].nunique() < 2:
        return {}
    features = labeller.transform(labelled["cleaned"])
    labels = pd.factorize(labelled["label"])[0]
    groups = clustering.kmeans_groups(features, labeller.settings.seed)
    nmi = clustering.agreement(labels, groups)["nmi"]
    return _finite(**classification.svm_scores(features, labels), nmi_kmeans=nmi)


def _finite(**metrics: float | np.floating | None) -> Metrics:
    return {
        name: None if value is None or not math.isfinite(value) else float(value)
        for name, value in metrics.items()
    }
