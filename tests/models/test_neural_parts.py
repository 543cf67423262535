"""Each shared part, against an independent implementation or a case worked by hand."""

import math
from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest
import torch
from scipy.optimize import minimize
from scipy.special import xlogy
from torch.distributions import Normal, kl_divergence

from undersong.core.corpus import Tokens
from undersong.models.learning.batches import Layout, Texts
from undersong.models.neural.decoders import CosineProduct, Mixture, Product
from undersong.models.neural.encoders import Recurrent
from undersong.models.neural.links import RecurrentSticks, Sticks, break_sticks
from undersong.models.neural.options import Options
from undersong.models.neural.penalties import angle_spread, mmd, sinkhorn
from undersong.models.neural.posteriors import DirichletSurrogate, Gaussian, gaussian_kl
from undersong.models.neural.shortlist import Shortlist, shortlist

CPU = torch.device("cpu")
TOKENS = Tokens.from_lists(["abcab", "def", "g"])
N_WORDS = len(TOKENS.words)
close = torch.testing.assert_close


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@pytest.fixture(params=[[5, 3, 1], [7, 4, 4]], ids=["exact", "padded"])
def batch(request):
    return Texts(TOKENS, CPU).batch(torch.arange(3), Layout(np.array(request.param), CPU))


def test_kl_agrees_with_torch():
    mean, log_variance = torch.randn(2, 5, 3)
    expected = kl_divergence(Normal(mean, (log_variance / 2).exp()), Normal(0, math.sqrt(2.5)))
    close(gaussian_kl(mean, log_variance, 2.5), expected.sum(dim=1))


def test_the_dirichlet_surrogate_is_laplaces_approximation():
    alpha, k = 0.2, 10
    expected = (1 - 2 / k) / alpha + k / alpha / k**2
    assert DirichletSurrogate(Options(dirichlet=alpha), k).prior_variance == pytest.approx(expected)


def test_a_gaussian_samples_in_training_and_then_gives_its_mean():
    posterior = Gaussian(Options(hidden=4, batch_norm=False), 3)
    features = torch.randn(1, 4)
    samples, _ = posterior(features.expand(20_000, 4))
    mean, _ = posterior.eval()(features)
    close(samples.mean(dim=0), mean[0], atol=0.05, rtol=0)
    close(samples.var(dim=0), posterior.log_variance(features)[0].exp(), atol=0, rtol=0.05)


def test_sticks_break_as_in_the_paper():
    lengths = break_sticks(torch.tensor([[0.5, 0.2, 0.75]]).logit())
    close(lengths, torch.tensor([[0.5, 0.1, 0.3, 0.1]]))


def test_extreme_breaks_keep_a_finite_gradient():
    logits = torch.tensor([[200.0, -200.0, 200.0]], requires_grad=True)
    (break_sticks(logits) * torch.arange(4)).sum().backward()
    assert logits.grad.isfinite().all()


@pytest.mark.parametrize("link", [Sticks, RecurrentSticks])
def test_sticks_start_even_and_each_break_has_its_own_axis(link):
    sticks = link(Options(), 50)
    close(sticks(torch.zeros(1, 50)), torch.full((1, 50), 1 / 50))
    assert sticks(torch.eye(49, 50)).argmax(dim=1).tolist() == list(range(49))


def test_the_angle_term_follows_equation_2_and_has_a_gradient():
    topics = torch.tensor([[2.0, 0.0], [0.0, 1.0], [-1.0, -1.0]], requires_grad=True)
    angles = np.pi / 4 * np.array([[0, 2, 1], [2, 0, 1], [1, 1, 0]])
    spread = angle_spread(topics)
    assert spread.item() == pytest.approx(angles.mean() - angles.var(), abs=2e-3)
    assert torch.autograd.grad(spread, topics)[0].isfinite().all()


def test_mmd_agrees_with_a_sum_over_pairs():
    first, second = np.random.default_rng(0).dirichlet([0.5] * 4, (2, 6))

    def mean_kernel(pairs):
        return np.mean([np.exp(-(np.arccos(np.sqrt(a * b).sum()) ** 2)) for a, b in pairs])

    within = mean_kernel(permutations(first, 2)) + mean_kernel(permutations(second, 2))
    expected = within - 2 * mean_kernel(product(first, second))
    assert mmd(torch.tensor(first), torch.tensor(second)).item() == pytest.approx(expected)


def test_mmd_has_a_gradient_at_equal_points_and_corners():
    corners = torch.eye(3)[[0, 0, 1]].requires_grad_()
    assert torch.autograd.grad(mmd(corners, corners.detach()), corners)[0].isfinite().all()


def entropic_transport(theta, cost, alpha):
    """The primal problem, by a general solver: cost plus KL from the independent plan."""
    words = np.full(len(cost), 1 / len(cost))
    independent = np.outer(words, theta)

    def objective(flat):
        plan = flat.reshape(cost.shape)
        return (plan * cost + xlogy(plan, plan / independent) / alpha).sum()

    def marginals(flat):
        plan = flat.reshape(cost.shape)
        return np.concatenate([plan.sum(axis=1) - words, (plan.sum(axis=0) - theta)[1:]])

    limits = {"bounds": [(1e-12, 1)] * cost.size, "constraints": {"type": "eq", "fun": marginals}}
    return minimize(objective, independent.ravel(), tol=1e-12, **limits).fun


def test_sinkhorn_agrees_with_a_general_solver(batch):
    theta, costs = torch.randn(3, 4).softmax(dim=1), torch.rand(N_WORDS, 4)
    expected = [
        entropic_transport(row.double().numpy(), costs[ids].double().numpy(), alpha=5)
        for row, ids in zip(theta, np.split(TOKENS.ids, TOKENS.offsets[1:-1]), strict=True)
    ]
    found = sinkhorn(theta, costs[batch.ids], batch, 5, steps=500, tolerance=1e-6)
    assert found.item() == pytest.approx(np.mean(expected), abs=1e-4)


def test_sinkhorns_gradient_agrees_with_finite_differences():
    _, batch = next(Texts(TOKENS, CPU, dtype=torch.float64).chunks())
    logits = torch.randn(3, 4, dtype=torch.float64, requires_grad=True)
    cost = torch.rand(len(batch.ids), 4, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(
        lambda logits, cost: sinkhorn(logits.softmax(dim=1), cost, batch, 5, 500, 1e-10),
        (logits, cost),
    )


@pytest.mark.parametrize("kind", [Mixture, Product, CosineProduct])
def test_sparse_decoders_agree_with_dense_ones(kind, batch):
    decoder = kind(Options(topic_scale=2), 4, 6)
    table, bias = torch.randn(N_WORDS, 6, requires_grad=True), torch.randn(N_WORDS)
    theta = torch.randn(3, 4).softmax(dim=1).requires_grad_()
    logits = 2 * decoder.topics @ table.T
    if kind is CosineProduct:
        logits = 2 * torch.cosine_similarity(decoder.topics[:, None], table[None], dim=2)
    mixed = theta @ (logits + bias).softmax(dim=1)
    words = mixed if kind is Mixture else (theta @ logits + bias).softmax(dim=1)
    dense = (torch.tensor(TOKENS.counts().toarray()) * words.log()).sum()

    listed = Shortlist(table, bias, batch.ids)
    sparse = (decoder(theta, decoder.affinities(table), listed, batch.layout) * batch.mask).sum()
    close(sparse, dense)
    inputs = (table, theta, decoder.topics)
    close(torch.autograd.grad(sparse, inputs), torch.autograd.grad(dense, inputs))


def test_a_shortlist_holds_the_batch_and_estimates_the_softmax_denominator():
    table, bias, ids = torch.randn(300, 2), torch.randn(300), torch.tensor([7, 299, 7, 0])
    lists = [shortlist(Shortlist(table, bias, ids), torch.ones(4), 34) for _ in range(2000)]
    assert {len(words.vectors) for words in lists} == {34}
    close(lists[0].vectors[lists[0].ids], table[ids])
    close(lists[0].bias[lists[0].ids], bias[ids])
    estimates = torch.stack([words.bias.exp().sum() for words in lists])
    close(estimates.mean(), bias.exp().sum(), atol=0, rtol=0.02)


def test_the_recurrent_encoder_agrees_with_torchs_lstm_on_each_text(batch):
    encoder = Recurrent(Options(hidden=3, standardise=False), N_WORDS, 6, 0).eval()
    table, lstm = torch.randn(N_WORDS, 6), torch.nn.LSTM(6, 3)
    halve_candidate = torch.tensor([1, 1, 0.5, 1]).repeat_interleave(3)
    lstm.load_state_dict(
        {
            "weight_ih_l0": encoder.from_word.weight * halve_candidate[:, None],
            "weight_hh_l0": encoder.from_state.weight * halve_candidate[:, None],
            "bias_ih_l0": encoder.from_word.bias * halve_candidate,
            "bias_hh_l0": torch.zeros(12),
        }
    )
    expected = [lstm(table[ids])[0] for ids in np.split(TOKENS.ids, TOKENS.offsets[1:-1])]
    found = encoder(batch, table)
    close(found[batch.mask > 0], torch.cat(expected))


@pytest.mark.parametrize("pooling", ["max", "mean", "min"])
def test_pooling_skips_padding_and_renormalises(pooling, batch):
    encoder = Recurrent(Options(pooling=pooling), N_WORDS, 6, 0)
    theta = torch.randn(len(batch.ids), 4).softmax(dim=1)
    texts = theta[batch.mask > 0].split(TOKENS.lengths.tolist())
    pooled = torch.tensor(np.stack([getattr(np, pooling)(text.numpy(), axis=0) for text in texts]))
    close(encoder.pool(theta, batch), pooled / pooled.sum(dim=1, keepdim=True))
    all_masked = replace(batch, mask=torch.zeros_like(batch.mask))
    close(encoder.pool(theta, all_masked), torch.full((3, 4), 0.25))
