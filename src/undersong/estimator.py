"""`TopicModel`: the pipeline's text processing and models as one scikit-learn estimator."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from undersong.metrics.coherence import npmi
from undersong.settings.model import ModelSettings
from undersong.text.clean import clean
from undersong.topics import storage, training
from undersong.topics.labeller import Labeller

if TYPE_CHECKING:
    from undersong.report.page import Page

Texts = Iterable[str | None]
Column = Iterable[Any]


class TopicModel(TransformerMixin, BaseEstimator):
    """Find topics in raw short texts. docs/configuration.md explains each parameter.

    After fitting, `topics_` has a row per topic, `labels_` a topic per training text, and
    `components_` the weight of each word of `vocabulary_` in each topic. `topic_ids_` has the id of
    each of its rows and of each column of `transform`: 0, 1, 2 ... unless a workspace published it.
    """

    def __init__(
        self,
        model: str = "distilled",
        n_topics: int | str = "auto",
        *,
        granularity: float = 1.0,
        embeddings: str = "finetune",
        vectors: str | os.PathLike[str] = "encoder",
        fill: str = "context",
        encoder: str | os.PathLike[str] = "auto",
        language: str = "auto",
        epochs: int | None = None,
        device: str = "auto",
        preset: str = "default",
        options: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.model = model
        self.n_topics = n_topics
        self.granularity = granularity
        self.embeddings = embeddings
        self.vectors = vectors
        self.fill = fill
        self.encoder = encoder
        self.language = language
        self.epochs = epochs
        self.device = device
        self.preset = preset
        self.options = options
        self.random_state = random_state

    def fit(self, texts: Texts, y: object = None) -> Self:
        """Learn topics. `y` is there for scikit-learn, and is never read."""
        settings = self._settings()
        cleaned = clean(texts)
        labeller = training.fit(cleaned, settings)
        self.labels_ = labeller.assign(cleaned)["topic"].to_numpy(copy=True)
        return self._adopt(labeller, labeller.count_posts(self.labels_))

    def fit_predict(self, texts: Texts, y: object = None) -> np.ndarray:
        return self.fit(texts).labels_

    def predict(self, texts: Texts) -> np.ndarray:
        """Each text's topic, or -1."""
        return self.assign(texts)["topic"].to_numpy(copy=True)

    def assign(self, texts: Texts) -> pd.DataFrame:
        """Each text's `topic`, `name`, `confidence` and `status`; a Series keeps its index."""
        assigned = self._fitted().assign(clean(texts))
        return assigned.set_axis(texts.index) if isinstance(texts, pd.Series) else assigned

    def transform(self, texts: Texts) -> np.ndarray:
        """Texts x topics, of the kind that `weight_kind_` names; zeros for a text with no topic."""
        return self._fitted().transform(clean(texts))

    def top_words(self, n: int = 10) -> list[list[str]]:
        return self._fitted().top_words(n)

    def score(self, texts: Texts, y: object = None) -> float:
        """The topics' NPMI on `texts`, so that `GridSearchCV` works without labels."""
        labeller = self._fitted()
        return npmi(labeller.top_words(10), labeller.corpus(clean(texts).to_pylist()).lemmas)

    def report(
        self, texts: Texts, times: Column | None = None, authors: Column | None = None
    ) -> "Page":
        """The morning report on `texts`. Like each plot, it shows in a notebook and has `save`."""
        return self._draw(texts, times=times, authors=authors)

    def plot_map(self, texts: Texts) -> "Page":
        """A sample of `texts` on a plane, with labelled topics."""
        return self._draw(texts, part="map")

    def plot_trends(self, texts: Texts, times: Column) -> "Page":
        """The topics of `texts` over time."""
        return self._draw(texts, times=times, part="trends")

    def plot_groups(self, texts: Texts) -> "Page":
        """Related topics, with their shares of `texts`."""
        return self._draw(texts, part="groups")

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        return np.array(
            [f"topic{topic}" for topic in range(len(self._fitted().topics))], dtype=object
        )

    def save(self, folder: str | os.PathLike[str]) -> None:
        storage.save(self._fitted(), self.topics_["posts"].tolist(), Path(folder))

    @classmethod
    def load(cls, folder: str | os.PathLike[str], device: str = "auto") -> Self:
        labeller, posts = storage.load(Path(folder), device)
        parameters = asdict(labeller.settings)
        return cls(random_state=parameters.pop("seed"), **parameters)._adopt(labeller, posts)

    def _settings(self) -> ModelSettings:
        parameters = self.get_params()
        seed = parameters.pop("random_state")
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = (seed or np.random.RandomState()).randint(2**31)
        names = {
            name: str(parameters[name]) for name in ("vectors", "encoder", "language", "device")
        }
        return ModelSettings(
            **parameters | names | {"seed": seed, "options": dict(self.options or {})}
        )

    def _adopt(self, labeller: Labeller, posts: list[int]) -> Self:
        self._labeller = labeller
        self.topics_ = labeller.topic_table().assign(posts=posts)
        self.topic_ids_ = np.array(labeller.topics.ids)
        self.components_ = labeller.topics.word_weights
        self.vocabulary_ = labeller.vocabulary.words
        self.languages_ = labeller.lexicon.languages
        self.weight_kind_ = labeller.model.weight_kind
        self.history_ = pd.DataFrame(labeller.model.history)
        return self

    def _fitted(self) -> Labeller:
        check_is_fitted(self, "topics_")
        return self._labeller

    def _draw(self, texts: Texts, **details: Any) -> "Page":
        from undersong.report.notebook import draw  # predicting must not wait for these imports

        return draw(self._fitted(), texts, **details)

    def _html_repr(self) -> str:
        """What scikit-learn shows in a notebook: the topics, once there are any."""
        if not hasattr(self, "topics_"):
            return estimator_html_repr(self)
        from undersong.report.page import render

        return render("model", model=self.model, topics=self.topics_.to_dict("records"))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
