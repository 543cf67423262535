"""Judge tonight's challenger against the champion, on the same posts."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Self

import numpy as np
from scipy.special import entr

from undersong.core.corpus import Corpus
from undersong.core.errors import TooFewPostsError
from undersong.core.topics import OFF_TOPIC
from undersong.metrics.clustering import word_information
from undersong.metrics.coherence import npmi
from undersong.store.summary import Verdict
from undersong.text.clean import as_column
from undersong.topics.labeller import NO_TOPIC, Labeller

MAX_COMPARED = 20_000
"""More texts would steady the scores a little, and both models must label them."""
MIN_DATA_SHARE = 0.2
ALWAYS_ENOUGH = 1000
"""Or the ordinary days after a viral week would all be refused."""
RULES = {
    "effective_topics": ("has collapsed: its effective number of topics", 0.4, 0),
    "diversity": ("has collapsed: its keywords' diversity", 0.4, 0),
    "assigned_share": ("is much worse: its share of posts with a topic", 1, 0.2),
    "npmi": ("is much worse: its keywords' NPMI", 1, 0.2),
    "word_information": ("is much worse: what its topics tell about a post's words", 0.5, 0),
}
"""The complaint if a score is below this share of the champion's, less this drop.

They are loose on purpose: a tighter gate would keep a stale model when the feed really changes.
"""
UNCONTESTED = Verdict("accepted", "Every contract holds.")


@dataclass(frozen=True)
class Scorecard:
    assigned_share: float
    effective_topics: float
    """The number of equal topics that would spread posts as widely."""
    diversity: float
    npmi: float
    word_information: float

    @classmethod
    def of(cls, top_words: list[list[str]], labels: np.ndarray, corpus: Corpus) -> "Scorecard":
        sizes = np.bincount(labels[labels != NO_TOPIC], minlength=1)
        shuffled = np.random.default_rng(0).permutation(labels)
        present = corpus.lemmas.counts().sign()
        return cls(
            assigned_share=float(np.mean(labels != NO_TOPIC)),
            effective_topics=float(np.exp(entr(sizes / max(sizes.sum(), 1)).sum())),
            diversity=len({word for words in top_words for word in words})
            / sum(map(len, top_words)),
            npmi=npmi(top_words, corpus.lemmas),
            # Even random groups seem to tell something about rare words.
            word_information=word_information(present, labels + 1)
            - word_information(present, shuffled + 1),
        )


@dataclass(frozen=True)
class Contest:
    """Both models on the same texts."""

    verdict: Verdict
    before: np.ndarray
    """The champion's `TopicId` for each text, or -1."""
    after: np.ndarray
    """The challenger's `Row`."""
    drift: dict[str, float | None] = field(default_factory=dict)

    @classmethod
    def hold(cls, challenger: Labeller, champion: Labeller | None, texts: Sequence[str]) -> Self:
        compared = as_column(texts[:MAX_COMPARED])
        after = challenger.assign(compared)["topic"].to_numpy()
        if not champion:
            return cls(UNCONTESTED, np.full(len(after), NO_TOPIC), after)
        labels, corpus = champion.assign(compared), challenger.corpus(compared.to_pylist())
        before = labels["topic"].to_numpy()
        verdict = judge(
            Scorecard.of(challenger.top_words(10), after, corpus),
            Scorecard.of(champion.top_words(10), before, corpus),
        )
        is_new = champion.vocabulary.ids(challenger.vocabulary.lemmas) < 0
        drift: dict[str, float | None] = {
            "new_word_rate": float(is_new[corpus.lemmas.ids].mean()),
            "champion_assigned_share": float((before != NO_TOPIC).mean()),
            "champion_off_topic_share": float((labels["status"] == OFF_TOPIC).mean()),
            "champion_confidence": float(labels["confidence"].mean()),
        }
        return cls(verdict, before, after, drift)

    def forced(self) -> Self:
        """Accepted, whatever the scores."""
        reason = f"Forced. {self.verdict.reason}"
        return replace(self, verdict=replace(self.verdict, verdict="accepted", reason=reason))

    def waived(self) -> Self:
        """With its scores, which decide nothing."""
        return replace(
            self, verdict=replace(self.verdict, verdict="accepted", reason=UNCONTESTED.reason)
        )


@dataclass(frozen=True)
class Refusal:
    verdict: Verdict
    drift: dict[str, float | None] = field(default_factory=dict)
    lacks_posts: bool = False
    """Then the night says nothing of any model: its date may be mistyped, or its delivery late."""

    @classmethod
    def of(cls, error: Exception) -> Self:
        return cls(Verdict("refused", str(error)), lacks_posts=isinstance(error, TooFewPostsError))


NOT_HELD = Refusal(Verdict("accepted", "The day is not over, so the published model stays."))
"""The champion stays with no contest, and nothing is wrong."""


def require_data(day: str, day_has_posts: bool, texts: int, champion_texts: int) -> None:
    if not day_has_posts:
        raise TooFewPostsError(f"There are no posts on {day}.")
    if texts < min(MIN_DATA_SHARE * champion_texts, ALWAYS_ENOUGH):
        raise TooFewPostsError(
            f"Too little to train on: {texts:,} texts, after the champion's {champion_texts:,}."
        )


def judge(challenger: Scorecard, champion: Scorecard) -> Verdict:
    ours, theirs = asdict(challenger), asdict(champion)
    for score, (complaint, share, drop) in RULES.items():
        if ours[score] < share * theirs[score] - drop:
            figures = f"{ours[score]:.2f}, against the champion's {theirs[score]:.2f}"
            return Verdict("refused", f"The challenger {complaint} is {figures}.", ours, theirs)
    return Verdict("accepted", "The challenger holds up against the champion.", ours, theirs)
