"""The default model. docs/distilled.md explains it on one page."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from scipy.special import softmax

from undersong.core.corpus import Corpus
from undersong.core.device import is_accelerated
from undersong.core.errors import InputError
from undersong.core.model import Start, State
from undersong.core.vocabulary import WordVectors
from undersong.models.base import BaseModel
from undersong.models.distilled.features import Features, join
from undersong.models.distilled.membership import Membership
from undersong.models.distilled.placing import Lesson, Placing
from undersong.models.distilled.table import packed, unpacked
from undersong.models.grouping.vectors import group_sums, unit
from undersong.models.options import Rules

SMALLEST_SAMPLE, LARGEST_SAMPLE = 100, 100_000
HELD_OUT_EVERY = 20
PASSES = 30
STRAY_STRENGTH = 0.2
"""A text that fits no topic is taught its nearest so faintly that the table cannot vouch for it."""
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
        rules, n_topics = Rules(limits={"sample": LARGEST_SAMPLE}), self.settings.n_topics
        options: Options = rules.override(Options(), self.settings, known=["sample"])
        if options.sample < max(SMALLEST_SAMPLE, n_topics if isinstance(n_topics, int) else 0):
            raise InputError(
                f"The option sample must be at least {SMALLEST_SAMPLE}, and one for each topic."
            )
        return options

    def fit(self, corpus: Corpus, vectors: WordVectors | None) -> None:
        self.resume(corpus, vectors, None)

    def resume(self, corpus: Corpus, vectors: WordVectors | None, start: Start | None) -> None:
        # Assigning must not have to import scikit-learn.
        from undersong.models.distilled import teaching
        from undersong.models.grouping.carrying import carry_levels
        from undersong.models.grouping.levels import find_levels

        settings, size = self.settings, self._sample_size()
        chosen = teaching.choose_texts(corpus, size, start)
        corpus, sample = corpus.take(chosen), corpus.take(chosen[:size])
        start = start and Start(start.rows[chosen], start.is_new[chosen])
        is_held_out = np.arange(len(corpus)) % HELD_OUT_EVERY == 0

        # Describe and teach
        self.features = Features.learn(corpus)
        blocks = self.features.blocks(corpus)
        features, blocks = join(blocks), [block[: len(sample)] for block in blocks]
        words = None if vectors is None else unit(vectors.matrix - vectors.matrix.mean(axis=0))
        if words is None or (settings.vectors, settings.embeddings) == ("encoder", "finetune"):
            taught = teaching.ask_teacher(sample, self.encode, size)
        else:
            taught = unit(blocks[0] @ words)
        meanings = teaching.Meanings.learn(features[: len(sample)], words, taught, is_held_out)

        # Group
        evidence = teaching.gather_evidence(meanings.vectors, blocks, settings.seed)
        if start is None:
            rows, themes = find_levels(evidence, settings)
        else:
            rows, themes = carry_levels(evidence, start, settings)
        n_topics = settings.n_topics if isinstance(settings.n_topics, int) else len(themes)
        self.theme_of = np.pad(themes, (0, n_topics - len(themes)))  # equal texts leave some empty

        # Distil
        centres = group_sums(evidence.vectors, rows[: len(sample)], n_topics)
        belonging = Membership.learn(meanings.table, features, rows, n_topics)
        strengths = np.where(belonging.strays(features, rows, start), STRAY_STRENGTH, 1)
        lesson = Lesson(features, rows, (strengths * (rows >= 0)).astype(np.float32))
        self._distil(lesson, words, centres, belonging, is_held_out)

    def recognises(self, corpus: Corpus) -> np.ndarray:
        return self.features.have_lemmas(corpus)

    def transform(self, corpus: Corpus) -> np.ndarray:
        return softmax(SHARPNESS * self.placing.scores(join(self.features.blocks(corpus))), axis=1)

    def membership(self, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
        if self.belonging is None:
            weights = self.transform(corpus)
            return weights.argmax(axis=1), weights.max(axis=1)
        features = join(self.features.blocks(corpus))
        return self.belonging.judge(features, self.placing.scores(features))

    def themes(self) -> np.ndarray:
        return self.theme_of

    def get_state(self) -> State:
        parts = filter(None, [self.features, self.placing, self.belonging])
        return {it.name: packed(getattr(part, it.name)) for part in parts for it in fields(part)}

    def set_state(self, state: State) -> None:
        def restored(kind: Any) -> Any:
            return kind(*(unpacked(state[it.name]) for it in fields(kind)))

        self.features, self.placing = restored(Features), restored(Placing)
        self.belonging = restored(Membership) if "meanings" in state else None

    def _sample_size(self) -> int:
        is_free = "sample" not in self.settings.options and is_accelerated(self.settings.device)
        return LARGEST_SAMPLE if is_free else int(self.options.sample)

    def _distil(
        self,
        lesson: Lesson,
        words: np.ndarray | None,
        centres: np.ndarray,
        belonging: Membership,
        is_held_out: np.ndarray,
    ) -> None:
        """The first passes leave some texts out, which show how far `confidence` may go."""
        passes = PASSES if self.settings.epochs is None else self.settings.epochs
        draft, errors = Placing.learn(lesson[~is_held_out], words, centres, passes // 3)
        unseen = lesson[is_held_out]
        guesses = draft.scores(unseen.features).argmax(axis=1)
        is_right = (guesses == unseen.rows) & (unseen.strengths == 1)
        self.belonging = belonging.calibrated(belonging.fit(unseen.features, guesses), is_right)
        self.placing, later = draft.taught(lesson, passes - passes // 3)
        self.history = [{"loss": error} for error in errors + later]
