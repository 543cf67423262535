"""Each contender as a function from texts to labels and top words. The peers' Python runs it too.

As a script, it does a list of jobs in one process and saves each result as JSON.
"""

import json
import sys
import time
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ASSIGNMENT_TRAINING_POSTS = 2000


@dataclass
class Job:
    file: str
    output: str
    rows: int | None = None
    topics: int | None = None
    seed: int = 0
    shares: bool = False
    """Quality runs share one embedding of a corpus; in a timed run each tool makes its own."""

    @cached_property
    def texts(self) -> list[str]:
        return pd.read_parquet(self.file)["text"].tolist()[: self.rows]

    @cached_property
    def embeddings(self) -> np.ndarray | None:
        if not self.shares:
            return None
        if not (path := Path(self.file).with_suffix(".npy")).exists():
            np.save(path, _encoder().encode(pd.read_parquet(self.file)["text"].tolist()))
        return np.load(path)[: self.rows]


def undersong(job: Job) -> Any:
    from undersong import TopicModel

    if job.shares:
        remember_embeddings()
    model = TopicModel(n_topics=job.topics or "auto", random_state=job.seed)
    return model.fit_predict(job.texts), model.top_words(10)


def undersong_auto(job: Job) -> Any:
    job.topics = None
    return undersong(job)


def bertopic_defaults(job: Job) -> Any:
    return _bertopic(job)[1:]


def bertopic_tuned(job: Job) -> Any:
    """Reduced to the true number of topics, outliers reassigned, stop words removed."""
    model, labels, words = _bertopic(
        job, nr_topics=job.topics + 1, umap_model=_umap(job), vectorizer_model=_counter()
    )
    if -1 in labels:
        labels = model.reduce_outliers(
            job.texts, labels, strategy="embeddings", embeddings=job.embeddings
        )
    return labels, words


def bertopic_kmeans(job: Job, reduction: Any = None) -> Any:
    from sklearn.cluster import KMeans

    clusters = KMeans(job.topics, n_init=3, random_state=job.seed)
    parts = {"umap_model": reduction or _umap(job), "hdbscan_model": clusters}
    return _bertopic(job, vectorizer_model=_counter(), **parts)[1:]


def kmeans(job: Job) -> Any:
    from bertopic.dimensionality import BaseDimensionalityReduction

    return bertopic_kmeans(job, BaseDimensionalityReduction())


def turftopic(job: Job) -> Any:
    from turftopic import SensTopic

    model = SensTopic(job.topics, encoder=_encoder(), random_state=job.seed)
    labels = np.asarray(model.fit_transform(job.texts, embeddings=job.embeddings)).argmax(axis=1)
    return labels, model.get_vocab()[np.argsort(-model.components_, axis=1)[:, :10]].tolist()


def lda(job: Job) -> Any:
    import tomotopy

    model, split = tomotopy.LDAModel(k=job.topics, seed=job.seed), _counter().build_analyzer()
    for text in job.texts:
        model.add_doc(split(text) or ["_"])
    model.train(500, workers=1)
    words = [[word for word, _ in model.get_topic_words(topic, 10)] for topic in range(model.k)]
    return [np.argmax(document.get_topic_dist()) for document in model.docs], words


def undersong_rate(job: Job) -> float:
    from undersong import TopicModel

    return _rate(TopicModel().fit(job.texts[:ASSIGNMENT_TRAINING_POSTS]).predict, job)


def bertopic_rate(job: Job) -> float:
    from bertopic import BERTopic

    saved = f"{job.output}.model"  # a model that is loaded so takes its fast path
    BERTopic().fit(job.texts[:ASSIGNMENT_TRAINING_POSTS]).save(saved, "safetensors", ENCODER)
    return _rate(BERTopic.load(saved).transform, job)


@cache
def remember_embeddings() -> None:
    """Fits in one process ask Undersong's encoder for the same texts, and get the same answer."""
    from undersong.embeddings.encoder import SentenceEncoder

    embed, known = SentenceEncoder._embed, {}

    def remembering(encoder: Any, texts: list[str]) -> np.ndarray:
        own = known.setdefault(encoder.name, {})
        if new := [text for text in texts if text not in own]:
            own.update(zip(new, embed(encoder, new), strict=True))
        return np.array([own[text] for text in texts])

    SentenceEncoder._embed = remembering


def _rate(assign: Any, job: Job) -> float:
    """Unseen raw posts a second, once the model has labelled one batch."""
    unseen = job.texts[ASSIGNMENT_TRAINING_POSTS:]
    assign(unseen[:10])
    started = time.perf_counter()
    assign(unseen)
    return len(unseen) / (time.perf_counter() - started)


def _bertopic(job: Job, **parts: Any) -> tuple[Any, list[int], list[list[str]]]:
    from bertopic import BERTopic

    model = BERTopic(**parts)
    labels = model.fit_transform(job.texts, job.embeddings)[0]
    topics = [words for topic, words in model.get_topics().items() if topic != -1]
    return model, labels, [[word for word, _ in words] for words in topics]


@cache
def _encoder() -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(ENCODER)


def _counter() -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(stop_words="english")


def _umap(job: Job) -> Any:
    from umap import UMAP

    return UMAP(15, n_components=5, min_dist=0.0, metric="cosine", random_state=job.seed)


if __name__ == "__main__":
    for request in json.loads(sys.argv[2]):
        result = globals()[sys.argv[1]](Job(**request))
        Path(request["output"]).write_text(json.dumps(result, default=lambda it: it.tolist()))
