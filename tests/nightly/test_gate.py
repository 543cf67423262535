import numpy as np
import pytest

from undersong.nightly.gate import Scorecard, lack_of_data, objection
from undersong.text.clean import clean


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda labels: labels, None),
        (lambda labels: np.minimum(labels, 1), "collapsed"),
        (lambda labels: np.where(np.arange(len(labels)) % 3, labels, -1), "posts with a topic"),
        (lambda labels: np.random.default_rng(1).permutation(labels), "much worse"),
    ],
)
def test_a_spoilt_challenger_is_refused(feed, fitted, spoil, complaint):
    corpus = fitted._labeller.corpus(clean(feed.text).to_pylist())
    champion, challenger = (
        Scorecard.of(fitted.top_words(), labels, corpus)
        for labels in (fitted.labels_, spoil(fitted.labels_))
    )
    reason = objection(challenger, champion)
    assert complaint in reason if complaint else reason is None


def test_too_little_data():
    assert "no posts" in lack_of_data(0, 5000, 5000, "2026-03-02")
    assert "Too little" in lack_of_data(50, 200, 5000, "2026-03-02")
    assert lack_of_data(50, 2000, 100_000, "2026-03-02") is None
