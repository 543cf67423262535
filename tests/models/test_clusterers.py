"""What STC2 and its baselines promise beyond the catalog's contract."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import normalized_mutual_info_score as nmi

from undersong.core.errors import InputError, TrainingError
from undersong.core.vocabulary import WordVectors
from undersong.models import catalog
from undersong.models.stc2.options import PAPER

NAMES = "stc2-ae stc2-lsa stc2-le stc2-lpi kmeans-tf kmeans-tfidf ae lsa le lpi para2vec recnn"
each_model = pytest.mark.parametrize("name", NAMES.split())


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("stc2-lpi", {"options": {"network": "lstm", "pooling": "last"}, "epochs": 3}),
        ("stc2-lpi", {"options": {"network": "gru", "pooling": "mean"}, "epochs": 3}),
        ("stc2-lpi", {"preset": "paper", "epochs": 2}),
        ("ae", {"options": {"weighting": "tf"}}),
        ("le", {"preset": "paper"}),
        ("recnn", {"options": {"vector": "combined"}}),
    ],
    ids=str,
)
def test_a_variant_recovers_the_topics_and_is_restored_from_its_state(name, settings, planted):
    model, loaded = planted.fit(name, **settings), planted.create(name)
    loaded.set_state(model.get_state())
    weights = model.transform(planted.corpus)
    assert nmi(planted.labels, weights.argmax(axis=1)) > 0.8
    np.testing.assert_array_equal(loaded.transform(planted.corpus), weights)


@each_model
def test_unseen_texts_join_the_training_texts_of_their_theme(name, plant):
    seen, unseen = plant(160), plant(40)
    model = seen.fit(name, epochs=None if name == "para2vec" else 3)
    found = np.concatenate([model.transform(part.corpus).argmax(axis=1) for part in (seen, unseen)])
    assert nmi(np.concatenate([seen.labels, unseen.labels]), found) > 0.85


@each_model
@pytest.mark.parametrize("texts", [["apple"] * 20, ["apple", "rain"] * 10], ids=["one", "two"])
def test_fewer_distinct_texts_than_topics_still_train(name, texts, small):
    """Texts that differ in their stop words alone are the same to these models."""
    corpus = small.corpus_of(texts)
    words = sorted(set(texts))
    ids = np.array([words.index(word) if word in words else -1 for word in corpus.lemmas.words])
    corpus = replace(corpus, lemmas=corpus.lemmas.recode(ids, words))
    vectors = WordVectors(small.vectors.matrix[ids >= 0], np.ones(len(words), dtype=bool))
    model = small.create(name, epochs=1)
    model.fit(corpus, vectors if catalog.entry(name).has_word_table else None)
    weights = model.transform(corpus)
    assert np.isfinite(weights).all()
    assert len(set(weights.argmax(axis=1))) == len(words)


def test_the_teacher_does_the_work_when_the_word_vectors_know_nothing(planted):
    noise = np.random.default_rng(0).normal(size=planted.vectors.matrix.shape)
    scores = []
    for epochs in (0, 3):
        model = planted.create("stc2-lpi", epochs=epochs, options={"graph": "words"})
        model.fit(planted.corpus, replace(planted.vectors, matrix=noise))
        scores.append(nmi(planted.labels, model.transform(planted.corpus).argmax(axis=1)))
    assert scores[0] < 0.7 < 0.85 < scores[1]


@pytest.mark.parametrize("name", ["stc2-lpi", "recnn"])
def test_only_a_frozen_table_stays(name, small):
    def moves(mode):
        before, after = (small.fit(name, embeddings=mode, epochs=n).learned for n in (0, 1))
        return not np.array_equal(before["table.vectors"], after["table.vectors"])

    assert [moves("frozen"), moves("finetune"), moves("scratch")] == [False, True, True]


@pytest.mark.parametrize("name", ["stc2-lpi", "recnn"])
def test_a_network_reads_word_order_up_to_its_limit(name, small):
    model = small.fit(name, epochs=1)
    start = "apple " * model.max_length
    texts = ["apple rain tiger", "tiger rain apple", start, start + "rain " * 5000]
    forwards, backwards, whole, longer = model.represent(small.corpus_of(texts).lemmas)
    assert np.abs(forwards - backwards).max() > 1e-3
    np.testing.assert_allclose(longer, whole, atol=1e-6)


def test_the_papers_adagrad_forgets_between_epochs(small):
    model = small.create("stc2-lsa", preset="paper")
    trainer = model.trainer(small.corpus.lemmas, small.vectors, 4, torch.device("cpu"))
    accumulator = trainer.optimiser.state[trainer.network.output.bias]["sum"]
    accumulator.fill_(1e6)
    trainer.epoch()
    assert 0 < accumulator.min() <= accumulator.max() < 10


def test_an_option_overrides_the_preset(small):
    model = small.create("stc2-le", preset="paper", epochs=0, options={"code_length": np.int64(5)})
    assert model.options == replace(PAPER, code_length=5)
    model.fit(small.corpus, small.vectors)
    assert model.learned["output.bias"].shape == (5,)


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("stc2-lpi", "pooling", "mean"),
        ("stc2-lpi", "weighting", "tf"),
        ("stc2-lsa", "graph", "words"),
        ("stc2-le", "network", "transformer"),
        ("stc2-le", "code_length", -1),
        ("lpi", "code_length", 201),
        ("stc2-le", "dropout", 1),
        ("ae", "weighting", "bm25"),
        ("lsa", "code_length", 2.5),
        ("recnn", "vector", "bottom"),
    ],
)
def test_a_bad_option_is_refused_by_name(name, option, value, small):
    with pytest.raises(InputError, match=option):
        small.create(name, options={option: value})


def test_a_runaway_learning_rate_is_a_training_error(small):
    with pytest.raises(TrainingError, match="not finite"):
        small.fit("stc2-lsa", options={"learning_rate": 1e37, "table_rate": 1e37})
