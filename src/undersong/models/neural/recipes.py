"""Each neural topic model, as a choice of parts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

from undersong.models.neural.decoders import CosineProduct, Decoder, Mixture, Product
from undersong.models.neural.encoders import Bag, Encoder, Recurrent, Sentence, Shares
from undersong.models.neural.links import LinearSoftmax, Link, RecurrentSticks, Softmax, Sticks
from undersong.models.neural.options import PAPER, RULES, Options
from undersong.models.neural.posteriors import DirichletSurrogate, Gaussian, Point
from undersong.settings.model import ModelSettings


@dataclass(frozen=True)
class Recipe:
    encoder: type[Encoder]
    posterior: type[Point]
    link: type[Link]
    decoder: type[Decoder]
    penalty: Literal["angle", "mmd", "sinkhorn"] | None = None
    reads_sentences: bool = False
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Where the model's default options differ from the shared ones."""
    paper: Mapping[str, Any] = field(default_factory=dict)
    """The same for the preset "paper"."""

    def options(self, settings: ModelSettings) -> Options:
        paper = settings.preset == "paper"
        base = replace(PAPER, **self.paper) if paper else Options(**self.defaults)
        return RULES.override(base, settings, self.option_names())

    def option_names(self) -> list[str]:
        """The options that have an effect on this model."""
        applies = {
            "first_layer": issubclass(self.encoder, Bag),
            "masking": not self.reads_sentences,
            "focus": self.encoder is not Sentence,
            "layers": self.encoder is not Recurrent,
            "pooling": self.encoder is Recurrent,
            "table_rate": not self.reads_sentences,
            "standardise": not self.reads_sentences,
            "kl_weight": self.posterior is not Point,
            "dirichlet": self.posterior is DirichletSurrogate or self.penalty == "mmd",
            "angle_weight": self.penalty == "angle",
            "mmd_weight": self.penalty == "mmd",
            "theta_noise": self.penalty == "mmd",
            "reconstruction_weight": self.penalty == "sinkhorn",
            "sinkhorn_alpha": self.penalty == "sinkhorn",
            "sinkhorn_steps": self.penalty == "sinkhorn",
            "sinkhorn_tolerance": self.penalty == "sinkhorn",
        }
        return [option.name for option in fields(Options) if applies.get(option.name, True)]


SPARSE_PRIOR = {"dirichlet": 0.1}
UNMASKED = {"masking": 0.0}
"""A sentence embedding has seen every word, so there is none to hide."""

RECIPES = {
    "nvdm": Recipe(
        Bag, Gaussian, Link, Product, "angle", defaults={"sharpness": 0.1, "topic_scale": 20.0}
    ),
    "nvlda": Recipe(Bag, DirichletSurrogate, Softmax, Mixture, "angle"),
    "prodlda": Recipe(Bag, DirichletSurrogate, Softmax, Product, "angle"),
    "gsm": Recipe(Bag, Gaussian, LinearSoftmax, Mixture, "angle"),
    "gsb": Recipe(Bag, Gaussian, Sticks, Mixture, "angle", defaults={"sharpness": 1.4}),
    "rsb": Recipe(Bag, Gaussian, RecurrentSticks, Mixture, "angle", defaults={"sharpness": 1.4}),
    "wlda": Recipe(Bag, Point, Softmax, Product, "mmd", defaults=SPARSE_PRIOR, paper=SPARSE_PRIOR),
    "nstm": Recipe(
        Shares,
        Point,
        Softmax,
        CosineProduct,
        "sinkhorn",
        defaults={"reconstruction_weight": 0.15, "topic_scale": 15.0},
    ),
    "etm": Recipe(Shares, Gaussian, Softmax, Mixture),
    "retm": Recipe(Recurrent, Gaussian, Softmax, Mixture, defaults={"hidden": 48}),
    "ctm": Recipe(
        Bag, DirichletSurrogate, Softmax, Product, reads_sentences=True, defaults=UNMASKED
    ),
    "zeroshot-ctm": Recipe(
        Sentence, DirichletSurrogate, Softmax, Product, reads_sentences=True, defaults=UNMASKED
    ),
}
