"""A trained model with the text processing that it was trained on: the one assignment rule."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from undersong.core.corpus import Corpus
from undersong.core.model import Discerning, Model
from undersong.core.progress import track
from undersong.core.topics import OFF_TOPIC, Topics, top_word_ids
from undersong.core.vocabulary import Vocabulary
from undersong.settings.model import ModelSettings
from undersong.text.clean import as_column
from undersong.text.lexicon import Lexicon
from undersong.text.vocabulary import build_corpus
from undersong.topics.keywords import KEYWORDS

NO_TOPIC = -1
TEXTS_PER_CHUNK = 50_000
WEIGHTS_PER_CHUNK = 5_000_000
"""Texts x topics: a model of many topics is given fewer texts at a time."""


@dataclass(frozen=True)
class Labeller:
    settings: ModelSettings
    lexicon: Lexicon
    vocabulary: Vocabulary
    model: Model
    topics: Topics

    def corpus(self, cleaned: Sequence[str]) -> Corpus:
        words = self.lexicon.tokenize(cleaned)
        lemmas = self.lexicon.lemmas(words.words)
        return build_corpus(cleaned, words, lemmas, self.vocabulary, self.lexicon)

    def assign(self, cleaned: pa.Array | pd.Series) -> pd.DataFrame:
        """`topic`, `name`, `confidence`, `status` and `theme` for each cleaned text."""
        distinct, positions = _distinct(cleaned)
        best, confidence, is_recognised = self.place(distinct)
        reason = pc.if_else(pc.equal(distinct, ""), "no_text", "no_known_words")
        reason = pc.if_else(is_recognised, OFF_TOPIC, reason)
        status = pc.if_else(best == NO_TOPIC, reason, "assigned")
        names = pa.array(["", *self.topics.names], pa.large_string())
        return pd.DataFrame(
            {
                "topic": np.array([*self.topics.ids, NO_TOPIC])[best[positions]],
                "name": pd.array(names.take(best[positions] + 1), dtype="str"),
                "confidence": confidence[positions],
                "status": pd.array(status.take(positions), dtype="str"),
                "theme": np.array([*self.topics.themes, NO_TOPIC])[best[positions]],
            }
        )

    def place(self, cleaned: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each text's row or -1, its confidence, and whether the model recognises it."""
        best = np.full(len(cleaned), NO_TOPIC)
        confidence = np.zeros(len(cleaned), dtype=np.float32)
        is_recognised = np.zeros(len(cleaned), dtype=bool)
        for rows, corpus in self._recognised(cleaned):
            best[rows], confidence[rows] = membership(self.model, corpus)
            is_recognised[rows] = True
        return best, confidence, is_recognised

    def transform(self, cleaned: pa.Array | pd.Series) -> np.ndarray:
        """Texts x topics; all zeros for a text with no topic."""
        distinct, positions = _distinct(cleaned)
        matrix = np.zeros((len(distinct), len(self.topics)), dtype=np.float32)
        for rows, corpus in self._recognised(distinct):
            matrix[rows] = self.model.transform(corpus)
            if isinstance(self.model, Discerning):
                matrix[rows[self.model.membership(corpus)[0] == NO_TOPIC]] = 0
        return matrix[positions]

    def top_words(self, n: int) -> list[list[str]]:
        return np.array(self.vocabulary.words, dtype=object)[
            top_word_ids(self.topics.word_weights, n)
        ].tolist()

    def count_posts(self, labels: np.ndarray) -> list[int]:
        """For each row of `topic_table`."""
        counts = np.bincount(labels[labels != NO_TOPIC], minlength=max(self.topics.ids) + 1)
        return counts[list(dict.fromkeys(self.topics.ids))].tolist()

    def topic_table(self) -> pd.DataFrame:
        """One row per id, in the model's order. Merged topics take their keywords in turns."""
        topics = self.topics
        rows = pd.DataFrame(
            {"topic": topics.ids, "name": topics.names, "keywords": topics.keywords}
        )
        by_id = rows.groupby(["topic", "name"], sort=False)
        table = by_id["keywords"].apply(_in_turns).reset_index()
        return table.assign(
            theme=table["topic"].map(dict(zip(topics.ids, topics.themes, strict=True)))
        )

    def _recognised(self, texts: pa.Array) -> Iterator[tuple[np.ndarray, Corpus]]:
        """The texts that the model recognises and their positions, a chunk at a time."""
        size = min(TEXTS_PER_CHUNK, WEIGHTS_PER_CHUNK // len(self.topics))
        for start in track(range(0, len(texts), size), "assigning"):
            corpus = self.corpus(texts[start : start + size].to_pylist())
            rows = np.flatnonzero(self.model.recognises(corpus))
            if len(rows):
                yield start + rows, corpus.take(rows)


def membership(model: Model, corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """Each recognised text's row, or -1, and its confidence."""
    if isinstance(model, Discerning):
        return model.membership(corpus)
    weights = model.transform(corpus).astype(np.float32)
    best = weights.argmax(axis=1)
    if model.weight_kind == "signed":
        weights = np.exp(weights - weights.max(axis=1, keepdims=True))
        weights /= weights.sum(axis=1, keepdims=True)
    return best, weights.max(axis=1).clip(0, 1)


def _in_turns(keywords: pd.Series) -> list[str]:
    return list(dict.fromkeys(filter(None, chain(*zip_longest(*keywords)))))[:KEYWORDS]


def _distinct(texts: pa.Array | pd.Series) -> tuple[pa.Array, np.ndarray]:
    encoded = as_column(texts).dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()
