"""A model that can tell when a text fits no topic."""

from dataclasses import replace

import numpy as np
import pytest
from published import week

from undersong.models.base import BaseModel
from undersong.nightly.gate import Contest
from undersong.settings.model import ModelSettings
from undersong.text.clean import clean


class ByLength(BaseModel):
    """A text's topic is its number of words, of which a long text has too many."""

    def transform(self, corpus):
        self.most_texts = max(getattr(self, "most_texts", 0), len(corpus))
        return np.eye(15)[corpus.words.lengths.clip(max=14)]


class Strict(ByLength):
    def membership(self, corpus):
        fits = corpus.words.lengths < 4
        return np.where(fits, corpus.words.lengths, -1), np.where(fits, 0.75, 0.125)


TEXTS = clean(["bus", "the bus is late and the rent is due", "", "zzyzx", "late bus"])


def labeller_with(kind):
    return replace(week()[0], model=kind(ModelSettings(), None))


def test_a_text_that_fits_no_topic_is_off_topic_and_keeps_its_confidence(monkeypatch):
    monkeypatch.setattr(Strict, "transform", lambda *_: pytest.fail("No matrix is needed."))
    labels = labeller_with(Strict).assign(TEXTS)
    assert list(labels.status) == ["assigned", "off_topic", "no_text", "no_known_words", "assigned"]
    assert list(labels.topic) == [1, -1, -1, -1, 2]
    assert list(labels.theme == -1) == list(labels.topic == -1)
    assert list(labels.confidence) == [0.75, 0.125, 0, 0, 0.75]
    assert labels.name[1] == ""


def test_its_weights_are_zero_so_that_they_agree_with_its_topic():
    labeller = labeller_with(Strict)
    weights = labeller.transform(TEXTS)
    by_weight = np.where(weights.any(axis=1), weights.argmax(axis=1), -1)
    assert list(by_weight) == list(labeller.assign(TEXTS).topic)


def test_the_texts_that_the_champion_finds_off_topic_are_drift():
    contest = Contest.hold(labeller_with(ByLength), labeller_with(Strict), TEXTS.to_pylist())
    assert contest.drift["champion_off_topic_share"] == 1 / 5


def test_a_model_of_many_topics_is_given_few_texts_at_a_time(monkeypatch):
    labeller, texts = labeller_with(ByLength), clean(week()[1].text)
    at_once = labeller.assign(texts)
    monkeypatch.setattr("undersong.topics.labeller.WEIGHTS_PER_CHUNK", 15 * 100)
    labeller = labeller_with(ByLength)
    assert labeller.assign(texts).equals(at_once)
    assert labeller.model.most_texts <= 100
