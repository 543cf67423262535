"""What every model in the catalog promises. The models train on a GPU where there is one."""

import json
import random

import numpy as np
import pytest
import safetensors.numpy
import torch
from sklearn.metrics import normalized_mutual_info_score as nmi

from undersong.core.corpus import Tokens
from undersong.core.errors import InputError
from undersong.core.model import Generative
from undersong.core.topics import top_word_ids
from undersong.metrics.perplexity import completion_perplexity
from undersong.models.catalog import CATALOG
from undersong.models.effects import idle_settings
from undersong.models.grouping.describe import group_words
from undersong.settings.model import EMBEDDING_MODES

WITH_TABLE = [name for name, entry in CATALOG.items() if entry.has_word_table]


@pytest.fixture(scope="module", params=CATALOG)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def model(name, planted):
    return planted.fit(name)


@pytest.fixture(scope="module")
def weights(model, planted):
    return model.transform(planted.corpus)


def test_texts_are_grouped_by_their_planted_topic(weights, planted):
    assert nmi(planted.labels, weights.argmax(axis=1)) > 0.9


def test_a_topics_top_words_are_those_planted_in_its_texts(model, weights, planted):
    labels, lemmas = weights.argmax(axis=1), planted.corpus.lemmas
    word_weights = model.topic_words()
    if word_weights is None:
        word_weights = group_words(lemmas, labels, planted.n_topics)
    assert word_weights.shape == (planted.n_topics, len(lemmas.words))
    for topic, top in enumerate(top_word_ids(word_weights, 5)):
        theme = np.bincount(planted.labels[labels == topic]).argmax()
        assert [planted.theme_of.get(lemmas.words[word]) for word in top].count(theme) >= 4


def test_weights_are_of_the_declared_kind(model, weights, planted):
    assert weights.shape == (len(planted.corpus), planted.n_topics)
    assert np.isfinite(weights).all()
    if model.weight_kind == "probabilities":
        assert weights.min() >= 0
        np.testing.assert_allclose(weights.sum(axis=1), 1, atol=1e-5)
    else:
        assert model.weight_kind == "signed"
        assert weights.min() < 0 < weights.max()


def test_a_text_is_weighed_the_same_alone_and_in_any_company(model, weights, planted):
    shuffled = np.random.default_rng(0).permutation(len(weights))
    for rows in [shuffled, shuffled[:7], *shuffled[:10, None]]:
        again = model.transform(planted.corpus.take(rows))
        np.testing.assert_allclose(again, weights[rows], atol=1e-5)
        np.testing.assert_array_equal(again.argmax(axis=1), weights[rows].argmax(axis=1))


def test_a_very_long_text_leaves_its_batch_mates_alone(model, weights, planted):
    first = planted.corpus.texts[0]
    found = model.transform(planted.corpus_of([first, " ".join([first] * 500)]))
    np.testing.assert_allclose(found[0], weights[0], atol=1e-5)
    assert np.isfinite(found).all()


def test_a_text_without_words_is_not_recognised(model, planted):
    assert model.recognises(planted.corpus_of(["", "apple pear", ""])).tolist() == [0, 1, 0]


def test_the_state_survives_safetensors_and_json(name, model, weights, planted):
    state = model.get_state()
    arrays = {
        key: np.asarray(value, order="C")
        for key, value in state.items()
        if isinstance(value, np.ndarray)
    }
    rest = json.dumps({key: value for key, value in state.items() if key not in arrays})
    loaded = planted.create(name)
    loaded.set_state(safetensors.numpy.load(safetensors.numpy.save(arrays)) | json.loads(rest))
    np.testing.assert_array_equal(loaded.transform(planted.corpus), weights)
    np.testing.assert_array_equal(loaded.topic_words(), model.topic_words())


def test_the_history_holds_finite_numbers(model):
    assert json.loads(json.dumps(model.history, allow_nan=False)) == model.history


def test_word_probabilities_sum_to_one_and_beat_chance(model, planted):
    if not isinstance(model, Generative):
        pytest.skip("it defines no distribution over words")
    text, words = planted.corpus.take(np.array([0])), planted.corpus.lemmas.words
    each_word = [
        Tokens.from_lengths(np.array([i]), np.array([1]), words) for i in range(len(words))
    ]
    total = sum(np.exp(model.log_likelihood(text, word)) for word in each_word)
    assert total == pytest.approx(1, abs=1e-4)
    assert completion_perplexity(model, planted.corpus.split()[1]) < 0.7 * len(words)


def test_a_generative_model_never_learns_from_the_held_out_texts(name, small):
    if not isinstance(other := small.create(name, epochs=2), Generative):
        pytest.skip("it has no perplexity to keep honest")
    learned, held_out = small.corpus.split()
    other.fit(
        small.corpus_of([*learned.texts, *["rain apple"] * len(held_out)]),
        small.vectors if name in WITH_TABLE else None,
    )
    np.testing.assert_array_equal(other.topic_words(), small.fit(name, epochs=2).topic_words())


def test_the_seed_alone_decides_the_result(name, small):
    def random_states():
        gpus = [state.tolist() for state in torch.cuda.get_rng_state_all()]
        return random.getstate(), str(np.random.get_state()), torch.get_rng_state().tolist(), gpus

    results = []
    for callers_seed in (1, 2):
        for seed in (random.seed, np.random.seed, torch.manual_seed):
            seed(callers_seed)
        before = random_states()
        results.append(small.fit(name, seed=7, epochs=3).transform(small.corpus))
        assert random_states() == before
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("epochs", [0, 1, 6])
def test_epochs_are_trained_exactly(name, model, small, epochs):
    trained = small.fit(name, epochs=epochs)
    assert len(trained.history) == (epochs if model.history else 0)
    assert np.isfinite(trained.transform(small.corpus)).all()


@pytest.mark.parametrize(("n_texts", "n_topics"), [(20, 2), (20, 20), (35, 4), (25, "auto")])
def test_tiny_corpora_train(name, plant, n_texts, n_topics):
    """35 texts leave 33 to learn from: two batches of 16, and one text over."""
    tiny = plant(n_texts)
    weights = tiny.fit(name, n_topics=n_topics, epochs=2).transform(tiny.corpus)
    assert np.isfinite(weights).all()
    assert weights.shape[1] >= 2 if n_topics == "auto" else weights.shape[1] == n_topics


@pytest.mark.parametrize("change", [{"epochs": 2}, {"preset": "paper"}], ids=str)
def test_a_setting_is_called_idle_exactly_if_it_changes_nothing(name, small, change):
    before, after = (small.fit(name, **{"epochs": 1} | given) for given in ({}, change))
    same = np.array_equal(before.transform(small.corpus), after.transform(small.corpus))
    assert same == (change.keys() <= idle_settings([after.settings]).keys())


def test_an_unknown_option_is_refused(name, small):
    with pytest.raises(InputError, match="flavour"):
        small.create(name, options={"flavour": 1})


@pytest.mark.parametrize("embeddings", [mode for mode in EMBEDDING_MODES if mode != "finetune"])
@pytest.mark.parametrize("with_table", WITH_TABLE)
def test_the_other_embedding_modes_recover_the_topics_too(with_table, embeddings, planted):
    model = planted.fit(with_table, embeddings=embeddings, epochs=5)
    assert nmi(planted.labels, model.transform(planted.corpus).argmax(axis=1)) > 0.8
