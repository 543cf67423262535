"""STC2's operations and encoders, against cases worked by hand and versions that read one text."""

import math
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional as F

from undersong.core.corpus import Tokens
from undersong.models.baselines.recnn import RecursiveAutoencoder
from undersong.models.learning.batches import Layout, Texts
from undersong.models.learning.word_table import WordTable
from undersong.models.stc2.model import binarise
from undersong.models.stc2.network import GAIN, BitNetwork
from undersong.models.stc2.operations import convolve_and_fold, k_max
from undersong.models.stc2.options import Options

CPU = torch.device("cpu")
TEXTS = [[1, 2, 3, 4, 1, 2, 3, 5] * 3, list(range(11)), list(range(10)), [7] * 6, [3, 9], [0]]
SPARE = ([0] * 6, [9, 7, 3, 2, 2, 1])
"""Padding after each text."""


def layout_of(widths):
    return Layout(np.array(widths), CPU)


def batch_of(texts, spare):
    lengths = np.array([len(text) for text in texts])
    tokens = Tokens.from_lengths(np.concatenate(texts), lengths, [""] * 12)
    corpus = Texts(tokens, CPU, dtype=torch.float64)
    return corpus.batch(torch.arange(len(texts)), layout_of(lengths + spare))


def table_of(dimensions):
    torch.manual_seed(0)
    return WordTable(F.normalize(torch.randn(12, dimensions)).numpy(), "finetune")


def pool(texts, ks, spare=0):
    """Padding holds a value above all others."""
    width, room = max(map(len, texts)) + spare, max(ks) + spare
    values = torch.tensor([value for text in texts for value in [*text, *[9e9] * width][:width]])
    lengths = torch.tensor([len(text) for text in texts])
    source, target = layout_of([width] * len(texts)), layout_of([room] * len(texts))
    pooled = k_max(values.float(), source, lengths, target, torch.tensor(ks))
    return pooled.view(len(texts), room).tolist()


def test_a_wide_convolution_gives_each_row_its_own_filter_and_folding_adds_them():
    """The first row gives 3 8 14 8 3, and the second -10 -20 -20 20 30."""
    maps = torch.tensor([[[1.0, 2, 3, 0, 0]], [[10, 20, 30, 0, 0]]])
    filters = torch.tensor([[1.0, 2, 3], [1, 0, -1]]).view(2, 1, 3, 1)
    folded = convolve_and_fold(maps, filters, torch.tensor([[0.5]]))
    assert folded.tolist() == [[[-6.5, -11.5, -5.5, 28.5, 33.5]]]


def test_folding_pairs_adjacent_rows():
    maps = torch.tensor([1.0, 2, 10, 20]).view(4, 1, 1)
    identity = torch.tensor([0.0, 0, 1]).repeat(4).view(4, 1, 3, 1)
    assert convolve_and_fold(maps, identity, torch.zeros(2, 1)).flatten().tolist() == [3, 30]


@pytest.mark.parametrize(
    ("values", "k", "expected"),
    [
        ([1, 7, 3, 9, 5], 3, [7, 9, 5]),
        ([-4, -1, -3, -2], 2, [-1, -2]),
        ([2, 5, 2, -8], 2, [2, 5]),
        ([-2, 5, -2, -8], 2, [-2, 5]),
        ([-3, 4], 4, [-3, 4, 0, 0]),
    ],
)
def test_k_max_keeps_the_largest_in_their_order(values, k, expected):
    assert pool([values], [k]) == [expected]


VALUES = st.floats(-1e6, 1e6, width=32).map(lambda value: value + 0.0) | st.integers(-2, 2)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(st.lists(VALUES, min_size=1, max_size=20), st.integers(1, 9)),
        min_size=1,
        max_size=4,
    ),
    st.integers(0, 3),
)
def test_k_max_ranks_each_text_on_its_own_whatever_the_padding(cases, spare):
    for (values, k), found in zip(cases, pool(*zip(*cases, strict=True), spare), strict=True):
        best = sorted(sorted(range(len(values)), key=lambda place: -values[place])[:k])
        assert found == [values[place] for place in best] + [0] * (len(found) - len(best))


def test_k_max_passes_gradients_to_the_kept_values_only():
    values = torch.tensor([1.0, 7, 3, 9, 99], requires_grad=True)
    pooled = k_max(values, layout_of([5]), torch.tensor([4]), layout_of([3]), torch.tensor([2]))
    pooled.backward(torch.tensor([10.0, 20, 30]))
    assert values.grad.tolist() == [0, 10, 0, 20, 0]


def test_each_dimension_is_cut_at_its_own_median():
    codes = np.array([[1, 400], [2, -1], [3, 0], [100, -2]])
    assert binarise(codes).tolist() == [[0, 1], [0, 0], [1, 1], [1, 0]]


def plain_cnn(encoder, words):
    maps = words.T[:, None]
    for layer, k in [(encoder.first, max(5, math.ceil(len(words) / 2))), (encoder.second, 5)]:
        rows = [
            F.conv1d(row, filters.permute(2, 0, 1), padding=2)
            for row, filters in zip(maps, layer.filters, strict=True)
        ]
        maps = torch.stack(rows[::2]) + torch.stack(rows[1::2]) + layer.biases[..., None]
        best = maps.float().argsort(descending=True, stable=True)[..., :k].sort().values
        maps = F.pad(maps.gather(-1, best), (0, k - best.shape[-1])).tanh()
    return maps.flatten()


@pytest.mark.parametrize("spare", SPARE)
def test_the_cnn_and_its_gradients_match_one_that_reads_a_text_at_a_time(spare):
    network = BitNetwork(table_of(8), Options(), 1).double()
    for layer in (network.encoder.first, network.encoder.second):
        nn.init.normal_(layer.biases)  # a padded slot would then be far from zero
    found = network.features(batch_of(TEXTS, spare))
    table = network.table.vectors
    expected = torch.stack([plain_cnn(network.encoder, GAIN * table[text]) for text in TEXTS])
    torch.testing.assert_close(found, expected)
    parameters, slope = [table, *network.encoder.parameters()], torch.randn_like(found)
    ours, theirs = (torch.autograd.grad(side, parameters, slope) for side in (found, expected))
    torch.testing.assert_close([gradient.to_dense() for gradient in ours], list(theirs))


@pytest.mark.parametrize(("dimensions", "size"), [(48, 480), (5, 80), (1, 40)])
def test_the_cnn_takes_a_table_of_any_width(dimensions, size):
    network = BitNetwork(table_of(dimensions), Options(), 1).double()
    assert network.features(batch_of(TEXTS, 0)).shape == (len(TEXTS), size)


@pytest.mark.parametrize("spare", SPARE)
@pytest.mark.parametrize("pooling", ["last", "mean", "max"])
@pytest.mark.parametrize(("cell", "reference"), [("lstm", nn.LSTM), ("gru", nn.GRU)])
def test_the_rnns_match_torchs_bidirectional_ones(cell, reference, pooling, spare):
    network = BitNetwork(table_of(4), Options(network=cell, pooling=pooling, hidden=3), 1).double()
    rnn = reference(4, 3, bidirectional=True).double()
    directions = {"_l0": network.encoder.forwards, "_l0_reverse": network.encoder.backwards}
    rnn.load_state_dict(
        {
            name + suffix: values
            for suffix, direction in directions.items()
            for name, values in direction.state_dict().items()
        }
    )
    for text, found in zip(TEXTS, network.features(batch_of(TEXTS, spare)), strict=True):
        states, _ = rnn(GAIN * network.table.vectors[text])
        last = torch.cat([states[-1, :3], states[0, 3:]])
        expected = {"last": last, "mean": states.mean(dim=0), "max": states.amax(dim=0)}
        torch.testing.assert_close(found, expected[pooling])


def plain_tree(network, words):
    nodes, everything, total_error = [(word, 1) for word in words], list(words), 0.0
    while len(nodes) > 1:
        joins = []
        for (left, n_left), (right, n_right) in pairwise(nodes):
            parent = F.normalize(network.compose(torch.cat([left, right])).tanh(), dim=0)
            new_left, new_right = network.decompose(parent).chunk(2)
            error = n_left * left.dist(new_left) ** 2 + n_right * right.dist(new_right) ** 2
            joins.append((error.item() / (n_left + n_right), parent, n_left + n_right))
        best = min(range(len(joins)), key=lambda place: joins[place][0])
        nodes[best : best + 2] = [joins[best][1:]]
        everything.append(joins[best][1])
        total_error += joins[best][0]
    return nodes[0][0], torch.stack(everything).mean(dim=0), total_error


@pytest.mark.parametrize("spare", SPARE)
def test_the_recursive_autoencoder_matches_one_that_grows_a_tree_at_a_time(spare):
    network, batch = RecursiveAutoencoder(table_of(4), "top").double(), batch_of(TEXTS, spare)
    table = F.normalize(network.table.vectors)
    tops, averages, errors = zip(*(plain_tree(network, table[text]) for text in TEXTS), strict=True)
    tops, averages = torch.stack(tops), torch.stack(averages)
    assert network(batch)["reconstruction"].item() == pytest.approx(np.mean(errors))
    combined = torch.cat([tops, F.normalize(averages)], dim=1)
    for network.vector, expected in {
        "top": tops,
        "average": averages,
        "combined": combined,
    }.items():
        torch.testing.assert_close(network.features(batch), expected)
