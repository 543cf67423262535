"""From a batch of texts to hidden features."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from undersong.models.learning.batches import Batch
from undersong.models.learning.dropout import Dropout
from undersong.models.learning.word_table import look_up
from undersong.models.neural.options import Options


class Encoder(nn.Module):
    """Gives one row of `options.hidden` features for each text."""

    word_weights: Tensor
    """How much each word counts in the input."""

    def __init__(self, options: Options, n_words: int, dimensions: int, sentence_size: int) -> None:
        super().__init__()
        self.options = options
        self.register_buffer("word_weights", torch.ones(n_words))

    def weights(self, batch: Batch) -> Tensor:
        return batch.mask * self.word_weights[batch.ids]

    def pool(self, theta: Tensor, batch: Batch) -> Tensor:
        """From what was inferred for each row of features to one row for each text."""
        return theta

    def mean(self, losses: Tensor, batch: Batch) -> Tensor:
        """The mean over texts of a loss for each row of features."""
        return losses.mean()


class Bag(Encoder):
    """Reads a text's words in no order, and its sentence embedding if the batch has one."""

    def __init__(self, options: Options, n_words: int, dimensions: int, sentence_size: int) -> None:
        super().__init__(options, n_words, dimensions, sentence_size)
        if options.first_layer == "counts":
            bound = n_words**-0.5  # as a linear layer over the counts would start
            self.weight = nn.Parameter(torch.empty(n_words, options.hidden).uniform_(-bound, bound))
            self.bias = nn.Parameter(torch.zeros(options.hidden))
        else:
            self.from_table = nn.Linear(dimensions, options.hidden)
        if sentence_size:
            self.from_sentence = nn.Linear(sentence_size, options.hidden, bias=False)
        self.rest = _after_first_layer(options)

    def forward(self, batch: Batch, table: Tensor) -> Tensor:
        weights = self.weights(batch)
        if self.options.first_layer == "counts":
            first = batch.layout.bag(batch.ids, self.weight, weights) + self.bias
        else:
            summed = batch.layout.bag(batch.ids, table, weights)
            first = self.from_table(F.normalize(summed, eps=1e-6))
        if batch.extra is not None:
            first = first + self.from_sentence(batch.extra)
        return self.rest(first)


class Shares(Bag):
    """A bag whose counts are divided by the text's length."""

    def weights(self, batch: Batch) -> Tensor:
        return batch.shares * self.word_weights[batch.ids]


class Sentence(Encoder):
    """Reads the sentence embedding alone."""

    def __init__(self, options: Options, n_words: int, dimensions: int, sentence_size: int) -> None:
        super().__init__(options, n_words, dimensions, sentence_size)
        self.from_sentence = nn.Linear(sentence_size, options.hidden)
        self.rest = _after_first_layer(options)

    def forward(self, batch: Batch, table: Tensor) -> Tensor:
        return self.rest(self.from_sentence(batch.extra))


class Recurrent(Encoder):
    """An LSTM over a text's words in order. It gives a row of features for each token."""

    def __init__(self, options: Options, n_words: int, dimensions: int, sentence_size: int) -> None:
        super().__init__(options, n_words, dimensions, sentence_size)
        self.from_word = nn.Linear(dimensions, 4 * options.hidden)
        self.from_state = nn.Linear(options.hidden, 4 * options.hidden, bias=False)
        self.dropout = Dropout(options.dropout)
        self.gain = dimensions**0.5 if options.standardise else 1.0  # inputs of unit variance

    def forward(self, batch: Batch, table: Tensor) -> Tensor:
        # Written out, since `nn.LSTM` needs texts x longest text, or a slow path for packed input.
        order, inverse = batch.layout.by_position
        weights = self.gain * self.weights(batch)[order, None]
        inputs = self.from_word(weights * look_up(batch.ids[order], table))
        state = cell = inputs.new_zeros(len(batch.lengths), self.options.hidden)
        states = []
        for from_word in inputs.split(batch.layout.texts_at_position):
            running = len(from_word)
            gates = torch.addmm(from_word, state[:running], self.from_state.weight.T)
            # tanh(x) = 2 sigmoid(2x) - 1, so one kernel serves all four gates.
            admit, keep, candidate, show = gates.sigmoid().chunk(4, dim=1)
            cell = torch.addcmul(keep * cell[:running], admit, 2 * candidate - 1)
            state = show * cell.tanh()
            states.append(state)
        return self.dropout(F.embedding(inverse, torch.cat(states)))

    def pool(self, theta: Tensor, batch: Batch) -> Tensor:
        if self.options.pooling == "mean":
            pooled = batch.layout.sum(theta, batch.mask)
        else:
            padding = 0.0 if self.options.pooling == "max" else 1.0
            theta = theta.masked_fill(batch.mask[:, None] == 0, padding)
            rows = batch.layout.rows[:, None].expand_as(theta)
            pooled = theta.new_full((len(batch.lengths), theta.shape[1]), padding)
            pooled = pooled.scatter_reduce(0, rows, theta, f"a{self.options.pooling}")
        return F.normalize(pooled + 1e-20, p=1, eps=0)

    def mean(self, losses: Tensor, batch: Batch) -> Tensor:
        return (losses * batch.shares).sum() / len(batch.lengths)


def _after_first_layer(options: Options) -> nn.Sequential:
    layers: list[nn.Module] = []
    for depth in range(options.layers):
        if depth:
            layers.append(nn.Linear(options.hidden, options.hidden))
        layers += (
            [nn.BatchNorm1d(options.hidden), nn.ReLU()] if options.batch_norm else [nn.Softplus()]
        )
    return nn.Sequential(*layers, Dropout(options.dropout))
