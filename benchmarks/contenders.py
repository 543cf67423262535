"""Each contender as a function from texts to labels and top words. The peers' Python runs it too.

As a script, it does a list of jobs in one process and saves each result as JSON.
"""

import json
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
Result = tuple[Any, list[list[str]]]


class Job:
    def __init__(self, texts: str, topics: int | None, seed: int, embeddings: str | None) -> None:
        self.table = pd.read_parquet(texts)
        self.texts = self.table["text"].tolist()
        self.shares_embeddings = embeddings is not None
        self.topics, self.seed, self._embeddings = topics, seed, embeddings

    def embeddings(self) -> np.ndarray | None:
        """Quality runs share one embedding of a corpus; in a timed run the peer makes its own."""
        if self._embeddings is None:
            return None
        if not Path(self._embeddings).exists():
            np.save(
                self._embeddings, _encoder().encode(self.table.sort_values("row")["text"].tolist())
            )
        return np.load(self._embeddings)[self.table["row"]]


def undersong(job: Job) -> Result:
    from undersong import TopicModel

    if job.shares_embeddings:
        _share_our_embeddings()
    model = TopicModel(n_topics=job.topics or "auto", random_state=job.seed)
    return model.fit_predict(job.texts), model.top_words(10)


def bertopic_defaults(job: Job) -> Result:
    from bertopic import BERTopic

    model = BERTopic()
    return model.fit_transform(job.texts, job.embeddings())[0], _bertopic_words(model)


def bertopic_tuned(job: Job) -> Result:
    """Reduced to the true number of topics, outliers reassigned, stop words removed."""
    from bertopic import BERTopic

    model = BERTopic(
        nr_topics=(job.topics or 0) + 1, umap_model=_umap(job), vectorizer_model=_counter()
    )
    labels = model.fit_transform(job.texts, job.embeddings())[0]
    if -1 in labels:
        labels = model.reduce_outliers(
            job.texts, labels, strategy="embeddings", embeddings=job.embeddings()
        )
    return labels, _bertopic_words(model)


def bertopic_kmeans(job: Job) -> Result:
    return _bertopic_with_kmeans(job, _umap(job))


def kmeans(job: Job) -> Result:
    from bertopic.dimensionality import BaseDimensionalityReduction

    return _bertopic_with_kmeans(job, BaseDimensionalityReduction())


def turftopic(job: Job) -> Result:
    from turftopic import SensTopic

    model = SensTopic(job.topics, encoder=_encoder(), random_state=job.seed)
    labels = np.asarray(model.fit_transform(job.texts, embeddings=job.embeddings())).argmax(axis=1)
    return labels, model.get_vocab()[np.argsort(-model.components_, axis=1)[:, :10]].tolist()


def lda(job: Job) -> Result:
    import tomotopy

    model, split = tomotopy.LDAModel(k=job.topics, seed=job.seed), _counter().build_analyzer()
    for text in job.texts:
        model.add_doc(split(text) or ["_"])
    model.train(500, workers=1)
    words = [[word for word, _ in model.get_topic_words(topic, 10)] for topic in range(model.k)]
    return [np.argmax(document.get_topic_dist()) for document in model.docs], words


@cache
def _share_our_embeddings() -> None:
    """Seeds of one corpus ask the encoder for the same texts, and get the same answer."""
    from undersong.embeddings.encoder import SentenceEncoder

    encoder, embed = SentenceEncoder(ENCODER), SentenceEncoder._embed
    remembered = cache(lambda texts: embed(encoder, texts))
    SentenceEncoder._embed = lambda _, texts: remembered(tuple(texts))


@cache
def _encoder() -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(ENCODER)


def _counter() -> Any:
    from sklearn.feature_extraction.text import CountVectorizer

    return CountVectorizer(stop_words="english")


def _umap(job: Job) -> Any:
    from umap import UMAP

    return UMAP(
        n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=job.seed
    )


def _bertopic_with_kmeans(job: Job, reduction: Any) -> Result:
    from bertopic import BERTopic
    from sklearn.cluster import KMeans

    clusters = KMeans(job.topics, n_init=3, random_state=job.seed)
    model = BERTopic(umap_model=reduction, hdbscan_model=clusters, vectorizer_model=_counter())
    return model.fit_transform(job.texts, job.embeddings())[0], _bertopic_words(model)


def _bertopic_words(model: Any) -> list[list[str]]:
    return [
        [word for word, _ in words] for topic, words in model.get_topics().items() if topic != -1
    ]


def seconds_to_assign(contender: str, training: str, posts: str) -> float:
    """Raw posts to labels, with a model that has just been fitted and has labelled one batch."""
    if contender == "undersong":
        from undersong import TopicModel

        assign = TopicModel().fit(pd.read_parquet(training)["text"]).predict
    else:
        from bertopic import BERTopic

        fitted = BERTopic().fit(pd.read_parquet(training)["text"].tolist())
        fitted.save(Path(training).with_name("bertopic"), "safetensors", ENCODER)
        assign = BERTopic.load(str(Path(training).with_name("bertopic"))).transform  # its fast path
    texts = pd.read_parquet(posts)["text"].tolist()
    assign(texts[:10])
    started = time.perf_counter()
    assign(texts)
    return time.perf_counter() - started


if __name__ == "__main__":
    if sys.argv[1] == "assign":
        print(seconds_to_assign(*sys.argv[2:]))
    else:
        for request in json.loads(sys.argv[1]):
            contender, output = globals()[request.pop("contender")], Path(request.pop("output"))
            labels, words = contender(Job(**request))
            output.write_text(json.dumps({"labels": np.asarray(labels).tolist(), "words": words}))
