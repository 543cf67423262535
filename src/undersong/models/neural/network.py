"""A recipe's parts, joined into one network."""

import math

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


class TopicNetwork(nn.Module):
    background: Tensor
    """Each word's logit before any topic has a say."""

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
            self.table.parameter_group(options.table_rate * 3, options.table_rate),
        ]

    def forward(self, batch: Batch) -> Losses:
        options = self.options
        words = self._words(batch, options.sampled_words if self.training else 0)
        theta, kl = self._infer(batch, words)
        affinities = self.decoder.affinities(words.vectors)
        losses = {} if kl is None else {"kl": options.kl_weight * self.encoder.mean(kl, batch)}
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
            cost = 1 - F.embedding(words.ids, affinities) / options.cosine_scale
            solver = options.sinkhorn_alpha, options.sinkhorn_steps, options.sinkhorn_tolerance
            losses["sinkhorn"] = sinkhorn(theta, cost, batch, *solver)
            weight = options.reconstruction_weight / len(theta)
        log_tokens = self.decoder(theta, affinities, words, batch.layout)
        return {"reconstruction": -weight * (log_tokens * batch.mask).sum()} | losses

    def theta(self, batch: Batch) -> Tensor:
        return self._infer(batch, self._words(batch))[0]

    def log_likelihood(self, theta: Tensor, batch: Batch) -> Tensor:
        """Of all the batch's tokens, given each text's theta."""
        words = self._words(batch)
        affinities = self.decoder.affinities(words.vectors)
        return (self.decoder(theta, affinities, words, batch.layout) * batch.mask).sum()

    def topic_words(self) -> Tensor:
        affinities = self.decoder.affinities(self.table.vectors)
        return self.decoder.log_topic_words(affinities, self.background).exp().T

    def _words(self, batch: Batch, sampled_words: int = 0) -> Shortlist:
        return shortlist(self.table.vectors, self.background, batch.ids, sampled_words)

    def _infer(self, batch: Batch, words: Shortlist) -> tuple[Tensor, Tensor | None]:
        latent, kl = self.posterior(self.encoder(batch, words))
        return self.encoder.pool(self.link(latent), batch), kl
