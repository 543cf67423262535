"""Batches, the word table and the training loop."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from undersong.core.corpus import Tokens
from undersong.core.errors import TrainingError
from undersong.models.distilled.table import fit_table
from undersong.models.learning.batches import (
    MAX_TRAINING_LENGTH,
    TOKENS_PER_CHUNK,
    Batches,
    Texts,
)
from undersong.models.learning.dropout import Dropout
from undersong.models.learning.loop import Trainer
from undersong.models.learning.word_table import standardise
from undersong.models.neural.recipes import RECIPES

CPU = torch.device("cpu")


def tokens_of(lengths):
    ids = np.random.default_rng(0).integers(0, 50, sum(lengths))
    return Tokens.from_lengths(ids, np.array(lengths), [str(word) for word in range(50)])


def assert_holds(batch, tokens):
    real = batch.mask > 0
    assert batch.ids[real].tolist() == tokens.ids.tolist()
    assert batch.layout.rows[real].tolist() == tokens.rows.tolist()


@pytest.mark.parametrize(("n_texts", "batch_size"), [(2, 256), (3, 1), (257, 256), (1000, 64)])
def test_a_deal_holds_whole_texts_once_each_with_little_padding(n_texts, batch_size):
    random = np.random.default_rng(0)
    tokens = tokens_of(random.geometric(0.1, n_texts))
    batches = Batches(Texts(tokens, CPU), batch_size)
    for _ in range(3):
        deal = batches.deal(random)
        assert 2 <= deal.shape[1] <= max(batch_size, 3)
        assert n_texts - len(deal) < len(deal.unique()) == deal.numel()
        for texts in deal:
            assert_holds(batches[texts], tokens.take(texts.numpy()))
    assert len(batches.layout.rows) <= len(tokens.ids) / batches.count + tokens.lengths.max()


def test_deals_are_shuffled_and_leave_no_text_out_for_good():
    batches = Batches(Texts(tokens_of([3] * 50 + [5] * 53), CPU), 10)
    random = np.random.default_rng(0)
    deals = torch.stack([batches.deal(random) for _ in range(10)])
    assert len({frozenset(deal[0].tolist()) for deal in deals}) == 10
    assert len(deals.unique()) == 103


def test_one_huge_text_does_not_widen_the_others():
    batches = Batches(Texts(tokens_of([100_000] + [4] * 99), CPU), 50)
    assert len(batches.layout.rows) == MAX_TRAINING_LENGTH + 49 * 4


def test_chunks_hold_every_text_whole_and_are_bounded():
    tokens = tokens_of([0, 2 * TOKENS_PER_CHUNK, *[100] * 500, *[2] * 2000])
    seen = []
    for rows, batch in Texts(tokens, CPU).chunks():
        assert_holds(batch, tokens.take(rows))
        assert len(rows) == 1 or len(batch.ids) <= TOKENS_PER_CHUNK
        seen += rows.tolist()
    assert sorted(seen) == list(range(len(tokens)))


def test_standardising_removes_the_common_part_and_keeps_zero_rows():
    matrix = np.random.default_rng(0).normal(size=(200, 20)) + 5
    matrix[0] = 0
    table = standardise(matrix, 8)
    assert table.shape == (200, 8)
    np.testing.assert_allclose(np.linalg.norm(table, axis=1), [0] + [1] * 199, atol=1e-5)
    assert abs((table @ table.T).mean()) < 0.01


def test_dropout_drops_its_share_of_every_column_and_keeps_the_mean():
    torch.manual_seed(0)
    dropout, ones = Dropout(0.3), torch.ones(20_001, 4)
    dropped = dropout(ones)
    np.testing.assert_allclose((dropped == 0).float().mean(dim=0), 0.3, atol=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
    assert dropout.eval()(ones).equal(ones)


class Scripted(nn.Module):
    """Its weight counts the steps taken, and picks its held-out loss from a list."""

    def __init__(self, held_out_losses):
        super().__init__()
        self.steps, self.held_out_losses = nn.Parameter(torch.zeros(())), held_out_losses

    def forward(self, batch):
        if self.training:
            return {"fit": -self.steps}
        return {"fit": torch.tensor(self.held_out_losses[int(self.steps) - 1])}


def train_scripted(held_out_losses, patience):
    network, batches = Scripted(held_out_losses), Batches(Texts(tokens_of([2, 2]), CPU), 2)
    trainer = Trainer(network, torch.optim.SGD(network.parameters(), lr=1), batches, seed=0)
    history = trainer.fit(len(held_out_losses), batches, patience)
    return [epoch["held_out_loss"] for epoch in history], network.steps.item()


def test_early_stopping_goes_back_to_the_best_epoch():
    assert train_scripted([5.0, 6.0, 3.0, 4.0, 3.5, 1.0], 2) == ([5, 6, 3, 4, 3.5], 3)


def test_without_patience_the_last_epoch_is_kept():
    assert train_scripted([1.0, 2.0, 3.0], None) == ([1, 2, 3], 3)


@pytest.mark.parametrize("broken", [float("nan"), float("inf")])
def test_a_loss_that_is_not_finite_stops_training(broken):
    with pytest.raises(TrainingError, match="epoch 2"):
        train_scripted([1.0, broken, 1.0], None)


class Recorder(TorchDispatchMode):
    """Every operation that reaches a kernel, with its shapes and constants."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **(kwargs or {}))
        if operation.namespace == "aten":
            shapes = tree_map_only(torch.Tensor, lambda tensor: tensor.shape, (args, result))
            self.calls.append((operation, shapes))
        return result


def trainer_for(name, planted):
    corpus = planted.corpus
    wide = Tokens(corpus.lemmas.ids, corpus.lemmas.offsets, [""] * 2000)  # to use a shortlist
    model = planted.create(name, embeddings="scratch")
    return model.trainer(replace(corpus, lemmas=wide), None, CPU)


def assert_steps_alike(trainer):
    """What a CUDA graph needs, checked without one."""
    steps = []
    for texts in trainer.batches.deal(trainer.random)[:4]:
        with Recorder() as recorder:
            trainer.step(texts)
        steps.append(recorder.calls)
    assert steps[1] == steps[2] == steps[3] != []


def assert_steps_without_values(network, lemmas, extra):
    """A tensor on the meta device has no values: reading one, or mixing in a host tensor, fails."""
    batches = Batches(Texts(lemmas, torch.device("meta"), extra), 20)
    trainer = Trainer(network, torch.optim.SGD(network.parameters()), batches, seed=0)
    trainer.step(batches.deal(trainer.random)[0])
    assert network.table.vectors.grad.is_meta


@pytest.mark.parametrize("name", RECIPES)
def test_every_step_launches_the_same_kernels(name, planted):
    assert_steps_alike(trainer_for(name, planted))


@pytest.mark.parametrize("name", RECIPES)
def test_a_step_never_reads_the_device(name, planted, monkeypatch):
    monkeypatch.setattr(torch, "_sample_dirichlet", torch.rand_like)  # it has no meta kernel
    network = trainer_for(name, planted).network.to("meta")
    sentences = np.zeros((400, 48)) if RECIPES[name].reads_sentences else None
    assert_steps_without_values(network, planted.corpus.lemmas, sentences)


FEATURE_NETWORKS = [
    ("stc2-lsa", {}),
    ("stc2-lsa", {"network": "lstm", "pooling": "max"}),
    ("stc2-lsa", {"network": "gru", "pooling": "last"}),
    ("recnn", {}),
]


@pytest.mark.parametrize(("name", "options"), FEATURE_NETWORKS, ids=str)
def test_a_feature_networks_step_could_be_replayed_too(name, options, planted):
    lemmas = planted.corpus.lemmas
    trainer = planted.create(name, options=options).trainer(lemmas, planted.vectors, 4, CPU)
    assert_steps_alike(trainer)
    network, bits = trainer.network.to("meta"), np.zeros((len(lemmas), 6))
    assert_steps_without_values(network, lemmas, bits)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize(("name", "options"), FEATURE_NETWORKS, ids=str)
def test_a_feature_network_learns_on_a_gpu_what_it_does_on_a_cpu(name, options, planted):
    gpu, cpu = (planted.fit(name, options=options, device=on).history for on in ("cuda", "cpu"))
    assert gpu[-1]["loss"] == pytest.approx(cpu[-1]["loss"], rel=0.2)


def test_ridge_regression_stays_put_once_it_has_converged():
    features = sparse.csr_array(np.eye(2, dtype=np.float32)[[0, 1] * 10])
    targets = np.random.default_rng(0).normal(size=(20, 200)).astype(np.float32)
    table, _ = fit_table(features, None, targets, penalty=1, passes=200)
    np.testing.assert_allclose(table, features.T @ targets / 11, atol=1e-5)
