"""Judge tonight's challenger against the champion, on the same posts."""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr

from undersong.core.corpus import Corpus
from undersong.metrics.clustering import word_information
from undersong.metrics.coherence import npmi
from undersong.topics.labeller import NO_TOPIC

MIN_DATA_SHARE = 0.2
ALWAYS_ENOUGH = 1000
"""Or the ordinary days after a viral week would all be refused."""
MIN_TOPICS_SHARE = 0.4
MIN_DIVERSITY_SHARE = 0.4
MAX_COVERAGE_DROP = 0.2
MAX_NPMI_DROP = 0.2
MIN_INFORMATION_SHARE = 0.5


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


def lack_of_data(day_has_posts: bool, texts: int, champion_texts: int, date: str) -> str | None:
    if not day_has_posts:
        return f"There are no posts on {date}."
    if texts < min(MIN_DATA_SHARE * champion_texts, ALWAYS_ENOUGH):
        return f"Too little to train on: {texts:,} texts, after the champion's {champion_texts:,}."
    return None


def objection(challenger: Scorecard, champion: Scorecard) -> str | None:
    """One sentence on why the challenger must not be published, if there is a reason."""
    rules = {
        "has collapsed: its effective number of topics": ("effective_topics", MIN_TOPICS_SHARE, 0),
        "has collapsed: its keywords' diversity": ("diversity", MIN_DIVERSITY_SHARE, 0),
        "is much worse: its share of posts with a topic": ("assigned_share", 1, MAX_COVERAGE_DROP),
        "is much worse: its keywords' NPMI": ("npmi", 1, MAX_NPMI_DROP),
        "is much worse: what its topics tell about a post's words": (
            "word_information",
            MIN_INFORMATION_SHARE,
            0,
        ),
    }
    for complaint, (metric, share, drop) in rules.items():
        ours, theirs = getattr(challenger, metric), getattr(champion, metric)
        if ours < share * theirs - drop:
            return f"The challenger {complaint} is {ours:.2f}, against the champion's {theirs:.2f}."
    return None
