"""A recipe's parts, joined into one network."""

import math
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.distributions import Dirichlet
from torch.nn import functional as F

from undersong.models.learning.batches import Batch
from undersong.models.learning.loop import Losses
from undersong.models.learning.word_table import WordTable
from undersong.models.neural.options import Options
from undersong.models.neural.penalties import angle_spread, mmd, sinkhorn
from undersong.models.neural.recipes import Recipe
from undersong.models.neural.shortlist import Shortlist, shortlist

GOLDEN = (5**0.5 - 1) / 2
"""Its multiples scatter evenly between whole numbers: a held-out mask that never changes."""


class TopicNetwork(nn.Module):
    background: Tensor
    """Each word's log frequency. Topics are departures from it, and it explains everyday words."""

    def __init__(
        self, recipe: Recipe, options: Options, table: WordTable, n_topics: int, sentence_size: int
    ) -> None:
        super().__init__()
        n_words, dimensions = table.vectors.shape
        self.penalty, self.options = recipe.penalty, options
        self.table = table
        self.encoder = recipe.encoder(options, n_words, dimensions, sentence_size)
        self.posterior = recipe.posterior(options, n_topics)
        self.link = recipe.link(options, n_topics)
        self.decoder = recipe.decoder(options, n_topics, dimensions)
        self.register_buffer("background", torch.zeros(n_words))

    def parameter_groups(self) -> list[dict]:
        options = self.options
        inference = nn.ModuleList([self.encoder, self.posterior, self.link])
        return [
            {"params": inference.parameters(), "lr": options.learning_rate},
            {"params": self.decoder.parameters(), "lr": options.decoder_rate},
            self.table.parameter_group(options.decoder_rate, options.table_rate),
        ]

    def forward(self, batch: Batch) -> Losses:
        options = self.options
        shown, scored = self._mask(batch)
        words = self._shortlist(batch, scored)
        # Before the encoder, so that autograd can add the table's two gradients in place.
        affinities = self.decoder.affinities(words.vectors)
        theta, kl = self._infer(shown)
        losses = {} if kl is None else {"kl": options.kl_weight * self.encoder.mean(kl, shown)}
        weight: Tensor | float = 1 / len(theta)
        if self.penalty == "angle":
            losses["angle"] = -options.angle_weight * angle_spread(self.decoder.topics)
        elif self.penalty == "mmd":
            prior = Dirichlet(torch.full_like(theta, options.dirichlet), validate_args=False)
            losses["mmd"] = options.mmd_weight * mmd(theta, prior.sample())
            weight = 1 / (batch.lengths.sum() * math.log(max(len(self.background), 2)))
            if self.training and options.theta_noise:
                theta = theta.lerp(prior.sample(), options.theta_noise)
        elif self.penalty == "sinkhorn":
            cost = 1 - F.embedding(words.ids, affinities) / options.topic_scale
            solver = options.sinkhorn_alpha, options.sinkhorn_steps, options.sinkhorn_tolerance
            losses["sinkhorn"] = sinkhorn(theta, cost, batch, *solver)
            weight = options.reconstruction_weight / len(theta)
        return {"reconstruction": -weight * self._score(theta, affinities, words, scored)} | losses

    def theta(self, batch: Batch) -> Tensor:
        return self._infer(batch)[0]

    def log_likelihood(self, theta: Tensor, batch: Batch) -> Tensor:
        """Of all the batch's tokens, given each text's theta."""
        words = self._vocabulary(batch)
        return self._score(theta, self.decoder.affinities(words.vectors), words, batch)

    def topic_words(self) -> Tensor:
        affinities = self.decoder.affinities(self.table.vectors)
        return self.decoder.log_topic_words(affinities, self.background).exp().T

    def _vocabulary(self, batch: Batch) -> Shortlist:
        return Shortlist(self.table.vectors, self.background, batch.ids)

    def _shortlist(self, batch: Batch, scored: Batch) -> Shortlist:
        options, whole = self.options, self._vocabulary(batch)
        if not self.training or not options.sampled_words:
            return whole
        needed, most = batch, len(batch.ids)
        if options.masking and self.penalty != "sinkhorn":  # transport needs every word
            # The size is fixed, so it allows for eight standard deviations more than the mean.
            needed, most = scored, min(most, math.ceil(options.masking * most + 4 * most**0.5))
        return shortlist(whole, needed.mask, most + options.sampled_words)

    def _mask(self, batch: Batch) -> tuple[Batch, Batch]:
        """The tokens that the encoder sees, and the others, which the decoder must predict.

        Left to copy its input, a network spends its topics on the few words of a short text one by
        one. Made to predict, it can only gain from what those words have in common.
        """
        share = self.options.masking
        if not share:
            return batch, batch
        draws = torch.rand_like(batch.mask) if self.training else batch.layout.slots * GOLDEN % 1
        hidden = batch.mask * (draws < share)
        return replace(batch, mask=batch.mask - hidden), replace(batch, mask=hidden / share)

    def _score(self, theta: Tensor, affinities: Tensor, words: Shortlist, batch: Batch) -> Tensor:
        log_tokens = self.decoder(theta, affinities, words, batch.layout)
        if share := self.options.background:
            from_background = self.background[batch.ids] + math.log(share)
            log_tokens = torch.logaddexp(log_tokens + math.log1p(-share), from_background)
        return (log_tokens * batch.mask).sum()

    def _infer(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        latent, kl = self.posterior(self.encoder(batch, self.table.vectors))
        return self.encoder.pool(self.link(latent), batch), kl
