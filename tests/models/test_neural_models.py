"""What the neural topic models promise beyond the catalog's contract."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import normalized_mutual_info_score as nmi

from undersong.core.errors import InputError, TrainingError
from undersong.core.vocabulary import WordVectors
from undersong.models.neural.options import PAPER
from undersong.models.neural.recipes import RECIPES


@pytest.mark.parametrize("name", RECIPES)
def test_the_papers_preset_trains(name, small):
    model = small.fit(name, preset="paper", epochs=2)
    assert (model.options.batch_size, model.options.learning_rate) == (256, 0.005)
    assert np.isfinite(model.transform(small.corpus)).all()


def test_an_option_overrides_the_preset(small):
    model = small.create("etm", preset="paper", options={"hidden": 8, "learning_rate": 1})
    assert model.options == replace(PAPER, hidden=8, learning_rate=1)


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("etm", "pooling", "mean"),
        ("etm", "angle_weight", 1),
        ("retm", "pooling", "median"),
        ("etm", "hidden", 2.5),
        ("etm", "hidden", True),
        ("etm", "learning_rate", "fast"),
        ("etm", "learning_rate", 0),
        ("etm", "learning_rate", float("nan")),
        ("etm", "dropout", 1),
        ("etm", "kl_weight", -1),
        ("etm", "batch_norm", "yes"),
        ("etm", "start", ["kmeans"]),
    ],
)
def test_a_bad_option_is_refused_by_name(name, option, value, small):
    with pytest.raises(InputError, match=option):
        small.create(name, options={option: value})


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("gsm", {"kl", "angle"}),
        ("etm", {"kl"}),
        ("wlda", {"mmd"}),
        ("nstm", {"sinkhorn"}),
    ],
)
def test_the_history_names_each_term_of_the_loss(name, terms, small):
    (epoch,) = small.fit(name, epochs=1).history
    assert set(epoch) == terms | {"reconstruction", "loss", "held_out_loss"}
    assert epoch["loss"] == pytest.approx(epoch["reconstruction"] + sum(map(epoch.get, terms)))


def test_a_numpy_scalar_is_taken_as_a_plain_number(small):
    assert type(small.create("etm", options={"hidden": np.int64(8)}).options.hidden) is int


def test_only_a_frozen_table_stays_and_a_fine_tuned_one_moves_slowest(small):
    def movement(mode):
        before, after = (small.fit("etm", embeddings=mode, epochs=n) for n in (0, 2))
        return (after.network.table.vectors - before.network.table.vectors).abs().mean()

    assert 0 == movement("frozen") < movement("finetune") < movement("scratch")


def test_each_word_starts_from_its_own_vector(small):
    model = small.fit("etm", preset="paper", epochs=0)
    np.testing.assert_array_equal(model.network.table.vectors, small.vectors.matrix)


def test_another_seed_gives_another_network(small):
    first, second = (small.fit("etm", seed=seed, epochs=1).topic_words() for seed in (0, 1))
    assert not np.allclose(first, second)


def test_training_does_the_work_even_from_a_random_start(planted):
    before, after = (planted.fit("etm", epochs=n, options={"start": "random"}) for n in (0, 10))
    assert nmi(planted.labels, before.transform(planted.corpus).argmax(axis=1)) < 0.6
    assert nmi(planted.labels, after.transform(planted.corpus).argmax(axis=1)) > 0.8


@pytest.mark.parametrize("name", ["etm", "prodlda", "nstm", "retm"])
def test_topics_are_recovered_through_a_sampled_softmax(name, planted):
    lemmas = planted.corpus.lemmas
    unused = [f"unused{number}" for number in range(1000)]
    corpus = replace(planted.corpus, lemmas=replace(lemmas, words=[*lemmas.words, *unused]))
    model = planted.create(name, embeddings="scratch", epochs=5, options={"sampled_words": 50})
    model.fit(corpus, None)
    assert nmi(planted.labels, model.transform(corpus).argmax(axis=1)) > 0.9
    assert model.topic_words()[:, len(lemmas.words) :].sum(axis=1).max() < 0.1


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_words_filled_with_zeros_do_no_harm(preset, small):
    found = np.arange(len(small.vectors.found)) % 2 == 0
    model = small.create("nstm", epochs=2, preset=preset)
    model.fit(small.corpus, WordVectors(small.vectors.matrix * found[:, None], found))
    assert np.isfinite(model.transform(small.corpus_of(["banana"]))).all()


def test_a_runaway_learning_rate_is_a_training_error(small):
    with pytest.raises(TrainingError, match="not finite"):
        small.fit("nvdm", options={"decoder_rate": 1e30, "table_rate": 1e30})


@pytest.mark.parametrize("pooling", ["max", "mean", "min"])
def test_retm_recovers_the_topics_and_reads_word_order(pooling, planted):
    model = planted.fit("retm", epochs=4, options={"pooling": pooling})
    assert nmi(planted.labels, model.transform(planted.corpus).argmax(axis=1)) > 0.8
    forwards, backwards = model.transform(planted.corpus_of(["apple rain", "rain apple"]))
    assert np.abs(forwards - backwards).max() > 1e-3


def test_a_bag_ignores_word_order(small):
    theta = small.fit("etm", epochs=1).transform(small.corpus_of(["apple rain", "rain apple"]))
    np.testing.assert_allclose(*theta, atol=1e-7)


def test_wlda_adds_noise_in_training_only(small):
    quiet, noisy = (small.fit("wlda", epochs=10, options={"theta_noise": n}) for n in (0, 0.9))
    assert noisy.history[-1]["reconstruction"] > quiet.history[-1]["reconstruction"]
    np.testing.assert_array_equal(noisy.transform(small.corpus), noisy.transform(small.corpus))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("name", ["etm", "prodlda", "retm"])
def test_a_replayed_graph_learns_what_separate_launches_do(name, planted, monkeypatch):
    replayed = planted.fit(name, epochs=3).history
    monkeypatch.setattr("undersong.models.learning.loop.Replay", lambda step, device: step)
    launched = planted.fit(name, epochs=3).history
    assert replayed[-1]["loss"] == pytest.approx(launched[-1]["loss"], rel=0.05)
