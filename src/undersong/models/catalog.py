"""The only list of models. Reading it imports none of them."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from undersong.core.settings import ModelSettings, require_choice

if TYPE_CHECKING:
    from undersong.core.model import Encoder, Model


@dataclass(frozen=True)
class Entry:
    home: str
    """`module:Class`, under `undersong.models`."""
    has_word_table: bool = True
    """Whether word vectors and the embedding mode mean anything to the model."""


NEURAL = "neural.model:NeuralTopicModel"

CATALOG = {
    "distilled": Entry("distilled.model:Distilled"),
    "nvdm": Entry(NEURAL),
    "nvlda": Entry(NEURAL),
    "prodlda": Entry(NEURAL),
    "gsm": Entry(NEURAL),
    "gsb": Entry(NEURAL),
    "rsb": Entry(NEURAL),
    "wlda": Entry(NEURAL),
    "nstm": Entry(NEURAL),
    "etm": Entry(NEURAL),
    "retm": Entry(NEURAL),
    "lda": Entry("baselines.lda:Lda", has_word_table=False),
    "ctm": Entry(NEURAL, has_word_table=False),
    "zeroshot-ctm": Entry(NEURAL, has_word_table=False),
    "kmeans-sentence": Entry("baselines.kmeans_sentence:SentenceKMeans", has_word_table=False),
}


def entry(name: str) -> Entry:
    require_choice("model", name, CATALOG)
    return CATALOG[name]


def create(settings: ModelSettings, encode: "Encoder") -> "Model":
    """An unfitted model. Refuses options that it does not have."""
    module, _, name = entry(settings.model).home.partition(":")
    model_class: type[Model] = getattr(import_module(f"undersong.models.{module}"), name)
    return model_class(settings, encode)
