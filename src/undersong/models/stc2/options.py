"""The hyperparameters of STC2: what works, and what the paper used."""

from dataclasses import dataclass, replace

from undersong.models.reducing import reductions
from undersong.models.reducing.reductions import REDUCTIONS, ReductionOptions
from undersong.settings.model import ModelSettings


@dataclass(frozen=True)
class Options(ReductionOptions):
    """docs/stc2.md explains each."""

    network: str = "cnn"
    pooling: str = "max"
    hidden: int = 64
    dimensions: int = 48
    dropout: float = 0.5
    batch_size: int = 200
    optimiser: str = "adam"
    learning_rate: float = 0.003
    table_rate: float = 0.003


PAPER = Options(graph="words", optimiser="adagrad", learning_rate=0.01, table_rate=0.01)
RULES = replace(
    reductions.RULES,
    choices={
        **reductions.RULES.choices,
        "network": ("cnn", "lstm", "gru"),
        "pooling": ("last", "mean", "max"),
        "optimiser": ("adam", "adagrad"),
    },
    shares={"dropout"},
)
SHARED = "network dimensions dropout batch_size optimiser learning_rate table_rate".split()


def teacher_of(settings: ModelSettings) -> str:
    return settings.model.removeprefix("stc2-")


def read_options(settings: ModelSettings) -> Options:
    """Refuses an option that would have no effect on this teacher or this network."""
    known = [*REDUCTIONS[teacher_of(settings)].option_names, *SHARED]
    if settings.options.get("network", "cnn") != "cnn":
        known += ["pooling", "hidden"]
    return RULES.override(PAPER if settings.preset == "paper" else Options(), settings, known)
