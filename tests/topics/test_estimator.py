import inspect
import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import normalized_mutual_info_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from undersong import InputError, TopicModel
from undersong.datasets.synthetic import synthetic_feed
from undersong.topics import storage


def test_the_defaults_find_the_planted_topics_and_their_number(feed, fitted):
    labelled = feed.label.notna()
    assert normalized_mutual_info_score(feed.label[labelled], fitted.labels_[labelled]) > 0.9
    assert 13 <= len(fitted.topics_) <= 24
    assert "pothole" in fitted.top_words()[fitted.predict(["My tyre burst in a pothole"])[0]]
    assert fitted.topics_.posts.sum() == labelled.sum()
    assert fitted.components_.shape == (len(fitted.topics_), len(fitted.vocabulary_))


def test_one_rule_labels_training_posts_single_posts_and_reloaded_models(feed, fitted, tmp_path):
    fitted.save(tmp_path)
    loaded = TopicModel.load(tmp_path)
    weights = fitted.transform(feed.text)
    np.testing.assert_array_equal(loaded.predict(feed.text), fitted.labels_)
    np.testing.assert_array_equal(loaded.transform(feed.text[::-1]), weights[::-1])
    np.testing.assert_array_equal(
        [loaded.transform([text])[0] for text in feed.text[:60]], weights[:60]
    )
    pd.testing.assert_frame_equal(loaded.topics_, fitted.topics_)
    assert {path.name for path in tmp_path.iterdir()} == {"model.json", "arrays.safetensors"}


def test_row_order_and_copies_do_not_change_the_result(feed, fitted):
    texts = pd.concat([feed.text, feed.text[[3] * 500]]).sample(frac=1, random_state=1)
    np.testing.assert_array_equal(TopicModel().fit_predict(texts), fitted.labels_[texts.index])


def test_posts_without_evidence_get_a_status_and_no_guess(fitted):
    texts = [None, "🙂 https://example.com/a", "qzxv wkjq", "it is in the", "the bus is late"]
    assigned = fitted.assign(texts)
    assert assigned.status.tolist() == [
        "no_text",
        "no_text",
        "no_known_words",
        "no_known_words",
        "assigned",
    ]
    assert assigned.topic.tolist()[:4] == [-1] * 4
    assert assigned.confidence.tolist()[:4] == [0] * 4
    assert fitted.transform(texts).sum(axis=1) == pytest.approx([0, 0, 0, 0, 1])
    assert fitted.predict([]).shape == (0,)


@pytest.mark.parametrize(
    ("unseen", "known"),
    [
        ("pothoel", "pothole"),
        ("landlorrd", "landlord"),
        ("goalkeepers", "goalkeeper"),
        ("#librarybooks", "library books"),
        ("broadbnd", "broadband"),
    ],
)
def test_typos_inflections_and_hashtags_land_with_the_word_they_mean(fitted, unseen, known):
    assert fitted.predict([unseen])[0] == fitted.predict([known])[0] != -1


def test_a_clear_post_is_surer_than_a_mixed_one(fitted):
    clear, mixed = fitted.assign(
        ["A pothole burst my tyre", "A pothole near the library"]
    ).confidence
    assert clear > mixed


def test_a_saved_model_assigns_without_the_transformer(fitted, tmp_path):
    fitted.save(tmp_path / "model")
    script = (
        "import sys, undersong; model = undersong.TopicModel.load(sys.argv[1]);"
        "print(model.predict(['the bus is late'])[0], 'torch' in sys.modules)"
    )
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    output = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "model"], env=offline, text=True
    )
    assert output.split() == [str(fitted.predict(["the bus is late"])[0]), "False"]


def test_granularity_sets_how_fine_the_topics_are(feed):
    counts = [
        len(TopicModel(vectors="cbow", granularity=g).fit(feed.text).topics_) for g in (0.2, 1, 4)
    ]
    assert counts == sorted(set(counts))


def test_a_story_that_is_half_a_percent_of_a_large_feed_gets_its_own_topic():
    large = synthetic_feed(60_000, days=1, stories=False)
    story = synthetic_feed(4000, days=7).query("label == 'flood'").text[:280]
    labels = TopicModel(embeddings="frozen", vectors="cbow").fit_predict([*story, *large.text])
    in_topic = labels == np.bincount(labels[: len(story)]).argmax()
    assert len(story) < 0.005 * len(large)
    assert in_topic[: len(story)].mean() > 0.9
    assert in_topic.sum() < 1.3 * len(story)


def test_scikit_learn_can_clone_chain_and_search_it(feed):
    posts = feed.dropna()[:400]
    model = TopicModel(vectors="cbow", n_topics=15)
    assert clone(model).get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        model.predict(["a"])
    assert (
        make_pipeline(model, LogisticRegression())
        .fit(posts.text, posts.label)
        .score(posts.text, posts.label)
        > 0.6
    )
    search = GridSearchCV(model, {"n_topics": np.array([3, 12])}, cv=2, error_score="raise").fit(
        posts.text
    )
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"model": "distiled"}, "Did you mean 'distilled'"),
        ({"n_topics": 1}, "number of topics"),
        ({"n_topics": 500}, "Too few posts"),
        ({"embeddings": "warm"}, "embedding mode"),
        ({"vectors": "absent.txt"}, "vector source"),
        ({"language": "english"}, "language"),
        ({"device": "abacus"}, "device"),
        ({"device": "abacus", "vectors": "cbow"}, "device"),
    ],
)
def test_bad_parameters_are_named(feed, parameters, message):
    with pytest.raises(InputError, match=message):
        TopicModel(**parameters).fit(feed.text[:100])


def test_the_signature_follows_the_settings():
    assert str(inspect.signature(TopicModel)).startswith(
        "(model='distilled', n_topics='auto', *, granularity=1.0, embeddings='finetune',"
    )
    model = TopicModel("lda", 5, random_state=None)
    assert repr(model) == "TopicModel(model='lda', n_topics=5, random_state=None)"
    assert model.options is None
    for arguments, parameters in [(("lda", 5, 1.0), {}), ((), {"seed": 1})]:
        with pytest.raises(TypeError):
            TopicModel(*arguments, **parameters)


def test_a_parameter_without_effect_is_warned_of(feed):
    with pytest.warns(UserWarning, match="epochs has no effect, since lsa does not train"):
        TopicModel("lsa", 3, epochs=4).fit(feed.text[:100])


@pytest.mark.parametrize("name", ["distilled", "nvdm"])
def test_columns_follow_published_ids_and_merges(feed, name, tmp_path):
    plain = TopicModel(name, 5, vectors="cbow", epochs=2).fit(feed.text[:300])
    ids = [7, 2, 7, 9, 7]
    topics = replace(plain._labeller.topics, ids=ids, names=list(map(str, ids)))
    storage.save(replace(plain._labeller, topics=topics), [0] * 3, tmp_path)
    model = TopicModel.load(tmp_path).set_output(transform="pandas")
    texts = feed.text[300:][::-1]
    weights, labels = model.transform(texts), model.predict(texts)
    found = labels != -1
    assert model.topic_ids_.tolist() == model.topics_.topic.tolist() == [7, 2, 9]
    assert [*weights] == [*model.get_feature_names_out()] == ["topic7", "topic2", "topic9"]
    assert weights.index.equals(texts.index)
    assert weights[found].idxmax(axis=1).tolist() == [f"topic{label}" for label in labels[found]]
    if model.weight_kind_ == "probabilities":
        np.testing.assert_allclose(weights.sum(axis=1), found, atol=1e-5)
    np.testing.assert_allclose(model.components_[0], plain.components_[::2].mean(axis=0))
    assert model.top_words()[1:] == plain.top_words()[1::2]


def test_damaged_and_newer_models_are_refused(fitted, tmp_path):
    fitted.save(tmp_path)
    (tmp_path / "arrays.safetensors").write_bytes(
        (tmp_path / "arrays.safetensors").read_bytes()[:-9]
    )
    with pytest.raises(InputError, match="damaged"):
        TopicModel.load(tmp_path)
    (tmp_path / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        TopicModel.load(tmp_path)
    with pytest.raises(InputError, match="does not hold"):
        TopicModel.load(tmp_path / "absent")
