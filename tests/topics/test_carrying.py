"""The default model, going on from the night before."""

import numpy as np
import pandas as pd
import pytest

from undersong.datasets.synthetic import synthetic_feed
from undersong.metrics.clustering import agreement
from undersong.settings.model import ModelSettings
from undersong.text.clean import clean
from undersong.text.sample import draw_sample
from undersong.topics import training


def fit(texts, settings, earlier=None):
    sample = draw_sample(clean(texts), "en")
    encoder = training.encoder_for(sample, settings)
    vocabulary, vectors = training.choose_words(sample, settings, encoder, with_vectors=True)
    return training.train(sample, vocabulary, vectors, settings, encoder, earlier)


@pytest.mark.parametrize("n_topics", ["auto", 14])
def test_old_posts_stay_together_and_a_small_story_gets_its_own_topic(n_topics):
    settings = ModelSettings(n_topics=n_topics, vectors="cbow")
    steady = synthetic_feed(4000, stories=False).text
    story = synthetic_feed(3000, seed=1).query("label == 'flood'").text[:15]
    old = pd.Series(clean(steady[:3000]).to_pylist())
    yesterday = fit(old, settings)
    texts = [*steady[1000:], *story]
    new = set(clean(texts).to_pylist()) - set(old)
    tonight = fit(texts, settings, training.Earlier(yesterday, new))
    before, after = (model.assign(old[1000:]).topic.to_numpy() for model in (yesterday, tonight))
    assert agreement(after, before)["purity"] > 0.97
    topics = tonight.assign(clean(story)).topic
    assert np.mean(topics == topics.mode()[0]) > 0.7
    assert np.sum(after == topics.mode()[0]) < 5
    assert n_topics in ("auto", len(tonight.topics))


def test_a_subject_that_nobody_writes_of_ends_and_a_new_one_does_not_take_its_place():
    settings = ModelSettings()
    feed = synthetic_feed(3000, stories=False).dropna()
    gone, come = sorted(set(feed.label))[:2]
    old = feed[:2000].query("label != @come")
    yesterday = fit(old.text, settings)
    window = feed[500:].query("label != @gone and (label != @come or index >= 2000)")
    new = set(clean(window.text).to_pylist()) - set(clean(old.text).to_pylist())
    tonight = fit(window.text, settings, training.Earlier(yesterday, new))
    arrived = tonight.assign(clean(window.text)).topic.to_numpy()
    its_topic = pd.Series(arrived[window.label == come]).mode()[0]
    assert its_topic != -1
    assert np.mean(window.label[arrived == its_topic] == come) > 0.9
    assert np.mean(tonight.assign(clean(old.text[old.label == gone])).topic == -1) > 0.7
