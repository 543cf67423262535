"""The default model. docs/distilled.md explains it on one page."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax

from undersong.core.corpus import Corpus
from undersong.core.device import is_accelerated
from undersong.core.model import Start, State
from undersong.core.vocabulary import WordVectors
from undersong.models.base import BaseModel
from undersong.models.distilled.features import Features, join
from undersong.models.distilled.membership import Membership
from undersong.models.distilled.placing import Placing
from undersong.models.grouping.vectors import group_sums, unit
from undersong.models.options import Rules

LARGEST_SAMPLE = 100_000
HELD_OUT_EVERY = 20
PASSES = 20
SHARPNESS = 8
"""Spreads the weights of `transform`. It never changes a text's topic."""


@dataclass(frozen=True)
class Options:
    sample: int = 25_000
    """The texts that are taught and grouped. A subject that is 0.1% of a feed still has 25."""


class Distilled(BaseModel):
    belonging: Membership | None
    """Models of format 1 have none."""

    def read_options(self) -> Options:
        return Rules(limits={"sample": LARGEST_SAMPLE}).override(
            Options(), self.settings, known=["sample"]
        )

    def fit(self, corpus: Corpus, vectors: WordVectors | None) -> None:
        self.resume(corpus, vectors, None)

    def resume(self, corpus: Corpus, vectors: WordVectors | None, start: Start | None) -> None:
        # Assigning must not have to import scikit-learn.
        from undersong.models.distilled.teaching import Meanings, ask_teacher, gather_evidence
        from undersong.models.grouping.carrying import carry_levels
        from undersong.models.grouping.levels import find_levels

        settings, size = self.settings, self._sample_size()
        sample = corpus.take(np.arange(min(len(corpus), size)))
        corpus = sample if start is None else corpus  # texts beyond the sample keep their topics
        self.features = Features.learn(corpus)
        blocks = self.features.blocks(corpus)
        features, blocks = join(blocks), [block[: len(sample)] for block in blocks]
        words = None if vectors is None else unit(vectors.matrix - vectors.matrix.mean(axis=0))
        if words is None or (settings.vectors, settings.embeddings) == ("encoder", "finetune"):
            taught = ask_teacher(sample, self.encode, size)
        else:
            taught = unit(blocks[0] @ words)
        is_held_out = np.arange(len(corpus)) % HELD_OUT_EVERY == 0
        meanings = Meanings.learn(features[: len(sample)], words, taught, is_held_out)
        evidence = gather_evidence(meanings.vectors, blocks, settings.seed)
        if start is None:
            rows, themes = find_levels(evidence, settings)
        else:
            rows, themes = carry_levels(evidence, start, settings)
        n_topics = settings.n_topics if isinstance(settings.n_topics, int) else len(themes)
        self.theme_of = np.pad(themes, (0, n_topics - len(themes)))  # equal texts leave some empty
        centres = group_sums(evidence.vectors, rows[: len(sample)], n_topics)
        self._distil(features, words, rows, centres, meanings.table, is_held_out)

    def recognises(self, corpus: Corpus) -> np.ndarray:
        return self.features.have_lemmas(corpus)

    def transform(self, corpus: Corpus) -> np.ndarray:
        return softmax(SHARPNESS * self.placing.scores(join(self.features.blocks(corpus))), axis=1)

    def membership(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        if self.belonging is None:
            weights = self.transform(corpus)
            return weights.argmax(axis=1), weights.max(axis=1)
        features = join(self.features.blocks(corpus))
        return self.belonging.judge(features, self.placing.scores(features).argmax(axis=1))

    def themes(self) -> np.ndarray:
        return self.theme_of

    def get_state(self) -> State:
        parts = filter(None, [self.features, self.placing, self.belonging])
        return {it.name: getattr(part, it.name) for part in parts for it in fields(part)}

    def set_state(self, state: State) -> None:
        def restored(kind: Any) -> Any:
            return kind(*(state[it.name] for it in fields(kind)))

        self.features, self.placing = restored(Features), restored(Placing)
        self.belonging = restored(Membership) if "meanings" in state else None

    def _sample_size(self) -> int:
        is_free = "sample" not in self.settings.options and is_accelerated(self.settings.device)
        return LARGEST_SAMPLE if is_free else int(self.options.sample)

    def _distil(
        self,
        features: sparse.csr_array,
        words: np.ndarray | None,
        rows: np.ndarray,
        centres: np.ndarray,
        meanings: np.ndarray,
        is_held_out: np.ndarray,
    ) -> None:
        """Half of the passes leave some texts out, which show how far `confidence` may go."""
        passes = PASSES if self.settings.epochs is None else self.settings.epochs
        every, seen, unseen = (
            np.flatnonzero((rows >= 0) & chosen) for chosen in (True, ~is_held_out, is_held_out)
        )
        draft, errors = Placing.learn(features[seen], words, rows[seen], centres, passes // 2)
        guesses = draft.scores(features[unseen]).argmax(axis=1)
        self.placing, later = draft.taught(features[every], rows[every], passes - passes // 2)
        belonging = Membership.learn(meanings, features[every], rows[every], len(centres))
        fit = belonging.fit(features[unseen], guesses)
        self.belonging = belonging.calibrated(fit, guesses == rows[unseen])
        self.history = [{"loss": error} for error in errors + later]
