"""The default model's levels and membership, on synthetic posts."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from undersong import InputError, TopicModel
from undersong.datasets.synthetic import synthetic_feed
from undersong.models.distilled.teaching import choose_texts
from undersong.models.grouping.graph import CANDIDATES, nearest
from undersong.models.grouping.vectors import unit
from undersong.text.clean import clean


@pytest.fixture(scope="module")
def posts():
    return synthetic_feed(4000, stories=False).dropna().drop_duplicates("text")


@pytest.fixture(scope="module")
def split(posts):
    """A model, its training posts, unseen ones on its subjects, and those on three others."""
    is_stranger = posts.label.isin(sorted(set(posts.label))[:3])
    old, new = posts[~is_stranger][:2200], posts[~is_stranger][2200:]
    model = TopicModel().fit(old.text)
    return model, *(model.assign(some.text) for some in (old, new, posts[is_stranger]))


def test_posts_on_other_subjects_are_off_topic_and_unseen_ones_on_its_own_are_not(split):
    _, _, new, strangers = split
    assert (new.topic == -1).mean() < 0.05
    assert (strangers.topic == -1).mean() > 0.7
    assert set(strangers.status[strangers.topic == -1]) <= {"off_topic", "no_known_words"}
    is_new = np.repeat([1, 0], [len(new), len(strangers)])
    assert roc_auc_score(is_new, pd.concat([new, strangers]).confidence) > 0.95


def test_old_and_new_posts_have_one_scale_of_confidence(split):
    _, old, new, _ = split
    quartiles = [0.25, 0.5, 0.75]
    np.testing.assert_allclose(*(it.confidence.quantile(quartiles) for it in (old, new)), atol=0.03)


def test_a_saved_model_gives_the_very_same_answers(split, posts, tmp_path):
    model = split[0]
    model.save(tmp_path)
    assert TopicModel.load(tmp_path).assign(posts.text).equals(model.assign(posts.text))


def test_hundreds_of_subjects_get_a_topic_each_in_a_few_themes():
    chance, letters = np.random.default_rng(0), list("bcdfghklmnprstvz")
    words = ["a".join(chance.choice(letters, 5)) for _ in range(200 * 8)]
    truth = np.repeat(np.arange(200), 30)
    texts = [" ".join(words[8 * it + n] for n in chance.permutation(8)[:5]) for it in truth]
    model = TopicModel(vectors="cbow", language="en").fit(texts)
    assert 185 <= len(model.topics_) <= 205
    assert 8 <= len(model.themes_) <= 26
    assert pd.crosstab(model.labels_, truth).max(axis=1).sum() > 0.93 * len(truth)


def test_a_small_sample_is_all_that_the_teacher_reads(posts, monkeypatch):
    asked = []
    monkeypatch.setattr(
        "undersong.embeddings.encoder.SentenceEncoder._embed",
        lambda _, texts: (
            asked.append(len(texts)) or unit(np.random.rand(len(texts), 8).astype("f"))
        ),
    )
    TopicModel(embeddings="scratch", options={"sample": 300}).fit(posts.text)
    assert asked == [300]


@pytest.mark.parametrize("sample", [3, 10**6])
def test_a_sample_that_cannot_be_had_is_refused(posts, sample):
    with pytest.raises(InputError, match="sample"):
        TopicModel(n_topics=10, options={"sample": sample}).fit(posts.text[:200])


def test_a_template_does_not_crowd_the_sample(split, posts):
    bot = [f"library books {number}" for number in range(500)]
    corpus = split[0]._labeller.corpus([*bot, *clean(posts.text[:300]).to_pylist()])
    assert np.sum(choose_texts(corpus, 200, None) < len(bot)) == 1


@given(st.integers(2, 1200), st.integers(0, 99))
def test_the_nearest_are_those_of_a_full_sort(count, seed):
    points = unit(np.random.default_rng(seed).normal(size=(count, 6))).astype(np.float32)
    cosines = points @ points.T - 9 * np.eye(count)
    found = np.take_along_axis(cosines, nearest(points, None), axis=1)
    expected = -np.sort(-cosines, axis=1)[:, : min(CANDIDATES, count - 1)]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_fitting_loads_no_torch():
    script = (
        "import sys; from undersong import TopicModel;"
        "from undersong.datasets.synthetic import synthetic_feed;"
        "TopicModel(device='cpu').fit(synthetic_feed(200).text); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
