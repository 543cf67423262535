"""The only list of models. Reading it imports none of them."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from undersong.core.errors import require_choice
from undersong.settings.model import ModelSettings

if TYPE_CHECKING:
    from undersong.core.model import Encoder, Model


@dataclass(frozen=True)
class Entry:
    home: str
    """`module:Class`, under `undersong.models`."""
    has_word_table: bool = True
    """Whether word vectors and the embedding mode mean anything to the model."""
    is_self_contained: bool = False
    """Whether it learns from the feed alone, with nothing pretrained."""


NEURAL = "neural.model:NeuralTopicModel"
STC2 = "stc2.model:SelfTaught"
REDUCED = "baselines.reduced:Reduced"
BAG_OF_WORDS = "baselines.bag_of_words:BagOfWords"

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
    "stc2-ae": Entry(STC2),
    "stc2-lsa": Entry(STC2),
    "stc2-le": Entry(STC2),
    "stc2-lpi": Entry(STC2),
    "lda": Entry("baselines.lda:Lda", has_word_table=False, is_self_contained=True),
    "ctm": Entry(NEURAL, has_word_table=False),
    "zeroshot-ctm": Entry(NEURAL, has_word_table=False),
    "kmeans-tf": Entry(BAG_OF_WORDS, has_word_table=False, is_self_contained=True),
    "kmeans-tfidf": Entry(BAG_OF_WORDS, has_word_table=False, is_self_contained=True),
    "kmeans-sentence": Entry("baselines.kmeans_sentence:SentenceKMeans", has_word_table=False),
    "ae": Entry(REDUCED),
    "lsa": Entry(REDUCED, has_word_table=False, is_self_contained=True),
    "le": Entry(REDUCED),
    "lpi": Entry(REDUCED),
    "para2vec": Entry(
        "baselines.para2vec:ParagraphVectors", has_word_table=False, is_self_contained=True
    ),
    "recnn": Entry("baselines.recnn:RecursiveClusterer"),
}


def entry(name: str) -> Entry:
    require_choice("model", name, CATALOG)
    return CATALOG[name]


def create(settings: ModelSettings, encode: "Encoder") -> "Model":
    """An unfitted model. Refuses options that it does not have."""
    module, _, name = entry(settings.model).home.partition(":")
    model_class: type[Model] = getattr(import_module(f"undersong.models.{module}"), name)
    return model_class(settings, encode)
