"""`TopicModel`: the pipeline's text processing and models as one scikit-learn estimator."""

import os
import warnings
from collections.abc import Callable, Iterable
from dataclasses import asdict
from inspect import Parameter, Signature
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from undersong.core.topics import top_word_ids
from undersong.metrics.coherence import npmi
from undersong.models.effects import idle_settings
from undersong.settings.model import ModelSettings
from undersong.settings.schema import settings_of
from undersong.text.clean import as_column, clean
from undersong.topics import storage, training
from undersong.topics.labeller import Labeller
from undersong.topics.themes import theme_table

if TYPE_CHECKING:
    from undersong.report.page import Page

Texts = Iterable[str | None]
Column = Iterable[Any]

PARAMETERS = {
    "random_state" if it.name == "seed" else it.name: it for it in settings_of(ModelSettings)
}
SIGNATURE = Signature(
    [Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)]
    + [
        Parameter(
            name,
            Parameter.POSITIONAL_OR_KEYWORD if position < 2 else Parameter.KEYWORD_ONLY,
            default=None if it.default == {} else it.default,
        )
        for position, (name, it) in enumerate(PARAMETERS.items())
    ]
)


class TopicModel(TransformerMixin, BaseEstimator):
    """Find topics in raw short texts. docs/configuration.md explains each parameter.

    After fitting, `topics_` has a row per topic, `themes_` a row per group of topics, `labels_` a
    topic per training text, and `components_` the weight of each word of `vocabulary_` in each
    topic. `topic_ids_` has the id of each of its rows and of each column of `transform`: 0, 1,
    2 ... unless a workspace published it.
    Topics that an analyst has merged are one row and one column.
    """

    model: str

    def __init__(self, *arguments: Any, **parameters: Any) -> None:
        given = SIGNATURE.bind(self, *arguments, **parameters)
        given.apply_defaults()
        for name in PARAMETERS:
            setattr(self, name, given.arguments[name])

    __init__.__signature__ = SIGNATURE  # type: ignore[attr-defined]  # for scikit-learn and `help`

    def fit(self, texts: Texts, y: object = None) -> Self:
        """Learn topics. `y` is there for scikit-learn, and is never read."""
        settings = self._settings()
        cleaned = clean(posts := as_column(texts))
        labeller = training.fit(posts, cleaned, settings)
        self.labels_ = labeller.assign(cleaned)["topic"].to_numpy(copy=True)
        return self._adopt(labeller, labeller.count_posts(self.labels_))

    def fit_predict(self, texts: Texts, y: object = None) -> np.ndarray:
        return self.fit(texts).labels_

    def predict(self, texts: Texts) -> np.ndarray:
        """Each text's topic, or -1."""
        return self.assign(texts)["topic"].to_numpy(copy=True)

    def assign(self, texts: Texts) -> pd.DataFrame:
        """Each text's `topic`, `name`, `confidence`, `status` and `theme`, on a Series' index."""
        assigned = self._fitted().assign(clean(texts))
        return assigned.set_axis(texts.index) if isinstance(texts, pd.Series) else assigned

    def transform(self, texts: Texts) -> np.ndarray:
        """Texts x topics, of the kind that `weight_kind_` names; zeros for a text with no topic."""
        weights = self._fitted().transform(clean(texts))
        if weights.shape[1] == len(self.topic_ids_):
            return weights
        # A merged topic is as strong as its strongest part: a sum could overtake `predict`'s topic.
        merged = self._per_topic(weights.T, np.max).T
        if self.weight_kind_ == "probabilities":
            totals = merged.sum(axis=1, keepdims=True)
            merged /= np.where(totals > 0, totals, 1)
        return merged

    def top_words(self, n: int = 10) -> list[list[str]]:
        words = np.array(self._fitted().vocabulary.words, dtype=object)
        return words[top_word_ids(self.components_, n)].tolist()

    def score(self, texts: Texts, y: object = None) -> float:
        """The topics' NPMI on `texts`, so that `GridSearchCV` works without labels."""
        return npmi(self.top_words(10), self._fitted().corpus(clean(texts).to_pylist()).lemmas)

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
        """The themes and their topics, with their shares of `texts`."""
        return self._draw(texts, part="groups")

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The columns of `transform`: "topic7" for the topic that `predict` calls 7."""
        self._fitted()
        return np.array([f"topic{topic}" for topic in self.topic_ids_], dtype=object)

    def save(self, folder: str | os.PathLike[str]) -> None:
        storage.save(self._fitted(), self.topics_["posts"].tolist(), Path(folder))

    @classmethod
    def load(cls, folder: str | os.PathLike[str], device: str = "auto") -> Self:
        labeller, posts = storage.load(Path(folder), device)
        parameters = asdict(labeller.settings)
        return cls(random_state=parameters.pop("seed"), **parameters)._adopt(labeller, posts)

    def _settings(self) -> ModelSettings:
        given: dict[str, Any] = {
            it.name: str(getattr(self, name)) if it.accepts is str else getattr(self, name)
            for name, it in PARAMETERS.items()
        }
        if given["seed"] is None or isinstance(given["seed"], np.random.RandomState):
            given["seed"] = (given["seed"] or np.random.RandomState()).randint(2**31)
        given["options"] = dict(given["options"] or {})
        settings = ModelSettings(**given)
        for name, why in idle_settings([settings]).items():  # no error: a grid search crosses them
            warnings.warn(f"{name} has no effect, since {why}.", stacklevel=3)
        return settings

    def _adopt(self, labeller: Labeller, posts: list[int]) -> Self:
        self._labeller = labeller
        self.topics_ = labeller.topic_table()
        self.topics_.insert(3, "posts", posts)
        self.themes_ = theme_table(self.topics_, labeller.topics.name_by_theme())
        self.topic_ids_ = self.topics_["topic"].to_numpy(copy=True)
        self.components_ = self._per_topic(labeller.topics.word_weights, np.mean)
        self.vocabulary_ = labeller.vocabulary.words
        self.languages_ = labeller.lexicon.languages
        self.weight_kind_ = labeller.model.weight_kind
        self.history_ = pd.DataFrame(labeller.model.history)
        return self

    def _per_topic(self, rows: np.ndarray, combine: Callable[..., np.ndarray]) -> np.ndarray:
        """From a row for each of the model's own topics to a row for each of `topic_ids_`."""
        ids = np.array(self._labeller.topics.ids)
        return np.stack([combine(rows[ids == topic], axis=0) for topic in self.topic_ids_])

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
