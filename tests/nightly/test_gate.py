import numpy as np
import pytest

from undersong.core.errors import TooFewPostsError
from undersong.nightly.gate import Scorecard, judge, require_data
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
    verdict = judge(challenger, champion)
    assert verdict.is_accepted == (complaint is None)
    assert (complaint or "holds up") in verdict.reason


def test_too_little_data():
    with pytest.raises(TooFewPostsError, match="no posts"):
        require_data("2026-03-02", False, 5000, 5000)
    with pytest.raises(TooFewPostsError, match="Too little"):
        require_data("2026-03-02", True, 200, 5000)
    require_data("2026-03-02", True, 2000, 100_000)
