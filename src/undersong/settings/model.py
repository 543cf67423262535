"""Everything that decides which model comes out of a corpus. `TopicModel` takes the same."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from undersong.settings.paths import anchor_if_present
from undersong.settings.schema import Checked, Group, between, one_of, setting

EMBEDDING_MODES = ("scratch", "frozen", "finetune")
FILL_RULES = ("context", "mean", "zero")
PRESETS = ("default", "paper")
MAX_TOPICS = 1000


@dataclass(frozen=True)
class ModelSettings(Checked):
    model: str = setting("distilled", Group.MODEL, "NAME", "such as etm, stc2-lpi or lda")
    n_topics: int | str = setting(
        "auto",
        Group.TRAINING,
        "N|auto",
        "how many to find",
        between("number of topics", 2, MAX_TOPICS, "auto"),
        key="topics",
    )
    granularity: float = setting(
        1.0,
        Group.TRAINING,
        "X",
        "with auto: below 1 for fewer topics, above for more",
        between("granularity", 0.1, 10),
        accepts=int | float,
    )
    embeddings: str = setting(
        "finetune",
        Group.MODEL,
        "MODE",
        "the word table: scratch, frozen or finetune",
        one_of("embedding mode", EMBEDDING_MODES),
    )
    vectors: str = setting(
        "encoder",
        Group.TRAINING,
        "SOURCE",
        "of words: encoder, cbow, a file or a gensim download",
        anchor=anchor_if_present,
    )
    fill: str = setting(
        "context",
        Group.TRAINING,
        "RULE",
        "for words that a vector file lacks: context, mean or zero",
        one_of("fill rule", FILL_RULES),
    )
    encoder: str = setting(
        "auto",
        Group.TRAINING,
        "NAME",
        "a sentence-transformers model or folder",
        anchor=anchor_if_present,
    )
    language: str = setting("auto", Group.TRAINING, "CODES", "such as de or de,en")
    seed: int = setting(
        0, Group.MODEL, "N", "decides every random choice", between("seed", 0, 2**32 - 1)
    )
    epochs: int | None = setting(
        None, Group.TRAINING, "N", "train exactly so many", between("number of epochs", 0, 100_000)
    )
    device: str = setting("auto", Group.GENERAL, "NAME", "auto (a GPU if one works), cpu, cuda:1")
    preset: str = setting(
        "default", Group.TRAINING, "NAME", "paper for a paper's settings", one_of("preset", PRESETS)
    )
    options: Mapping[str, Any] = setting(
        {}, Group.TRAINING, "NAME=VALUE", "a model's own setting", accepts=Mapping
    )

    def for_vectors(self) -> "ModelSettings":
        """Only what word vectors depend on, so that other changes can reuse them."""
        seed = self.seed if self.vectors == "cbow" else 0
        return ModelSettings(
            vectors=self.vectors,
            fill=self.fill,
            encoder=self.encoder,
            seed=seed,
            device=self.device,
        )
