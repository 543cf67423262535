"""k-means on the nodes of a greedy recursive autoencoder (Socher et al. 2011, without labels)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from undersong.core.corpus import Tokens
from undersong.core.model import State
from undersong.core.vocabulary import WordVectors
from undersong.models.learning.batches import Batch, Batches, Texts
from undersong.models.learning.features import MIN_BATCHES, FeatureNetwork, NetworkClusterer
from undersong.models.learning.loop import Losses, Trainer, adam
from undersong.models.learning.word_table import WordTable, look_up
from undersong.models.options import Rules
from undersong.models.reducing.reductions import word_vectors

DIMENSIONS = 48
EPOCHS = 2
BATCH_SIZE = 200
LEARNING_RATE = 0.005
TABLE_RATE = 0.0005
"""Low in every mode: the easiest words to reconstruct are words that have become alike."""
RULES = Rules({"vector": ("top", "average", "combined")})


@dataclass(frozen=True)
class Options:
    vector: str = "average"


class RecursiveAutoencoder(FeatureNetwork):
    def __init__(self, table: WordTable, vector: str) -> None:
        super().__init__()
        self.table, self.vector = table, vector
        dimensions = table.vectors.shape[1]
        self.size = dimensions * (2 if vector == "combined" else 1)
        self.compose = nn.Linear(2 * dimensions, dimensions)
        self.decompose = nn.Linear(dimensions, 2 * dimensions)
        nn.init.zeros_(self.compose.bias)

    def forward(self, batch: Batch) -> Losses:
        return {"reconstruction": self.grow(batch)[2].mean()}

    def features(self, batch: Batch) -> Tensor:
        top, total, _ = self.grow(batch)
        average = total / (2 * batch.lengths - 1)
        vectors = {"top": [top], "average": [average], "combined": [top, F.normalize(average)]}
        return torch.cat(vectors[self.vector], dim=1)

    def grow(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Join the two neighbours that are reconstructed best, until each text is one node.

        Returns that node, the sum of all the tree's nodes, and the sum of the errors.
        """
        layout = batch.layout
        places = (layout.rows, layout.positions)
        shape = (len(layout.widths), len(layout.texts_at_position))
        words = F.normalize(look_up(batch.ids, self.table.vectors)) * batch.mask[:, None]
        nodes = words.new_zeros(*shape, words.shape[1]).index_put(places, words)
        sizes = words.new_zeros(*shape, 1).index_put(places, batch.mask[:, None])
        tops, total = [], nodes.sum(dim=1)
        errors = 0 * self.compose.bias[:1].expand(shape[0])  # one-word texts need a gradient too
        for running in layout.texts_at_position[1:]:
            tops.append(nodes[running:, 0])
            nodes, sizes = nodes[:running], sizes[:running]
            best = self._best_pair(nodes, sizes)
            children, weights = _pair_at(nodes, best), _pair_at(sizes, best)
            parent, error = self._join(children, weights)
            joins = weights[:, 1] > 0  # a text that is shorter than its row has ended early
            nodes = _replace_pair(nodes, best, torch.where(joins, parent, children[:, 0]))
            sizes = _replace_pair(sizes, best, weights.sum(dim=1))
            total = total + F.pad(parent * joins, (0, 0, 0, shape[0] - running))
            errors = errors + F.pad(error * joins[:, 0], (0, shape[0] - running))
        return torch.cat([nodes[:, 0], *reversed(tops)]), total, errors

    @torch.no_grad()
    def _best_pair(self, nodes: Tensor, sizes: Tensor) -> Tensor:
        _, errors = self._join(*(part.unfold(1, 2, 1).mT for part in (nodes, sizes)))
        # Single precision keeps equal pairs equal, whatever the batch does to the last digits.
        return errors.float().masked_fill(sizes[:, 1:, 0] == 0, torch.inf).argmin(dim=1)

    def _join(self, children: Tensor, sizes: Tensor) -> tuple[Tensor, Tensor]:
        """The parent of ... x 2 x dimensions, and its error: a child counts by its words."""
        parent = F.normalize(self.compose(children.flatten(-2)).tanh(), dim=-1)
        misses = (self.decompose(parent).view(children.shape) - children).square().sum(dim=-1)
        return parent, (misses * sizes[..., 0]).sum(dim=-1) / sizes.sum(dim=(-2, -1)).clamp_min(1)


def _pair_at(rows: Tensor, first: Tensor) -> Tensor:
    pair = first[:, None, None] + torch.arange(2, device=rows.device)[:, None]
    return rows.gather(1, pair.expand(-1, -1, rows.shape[2]))


def _replace_pair(rows: Tensor, first: Tensor, joined: Tensor) -> Tensor:
    places, first = torch.arange(rows.shape[1] - 1, device=rows.device), first[:, None, None]
    kept = places[:, None] + (places[:, None] > first)
    shorter = rows.gather(1, kept.expand(-1, -1, rows.shape[2]))
    return shorter.scatter(1, first.expand(-1, -1, rows.shape[2]), joined[:, None])


class RecursiveClusterer(NetworkClusterer):
    max_length = 50
    """A tree costs the square of its length."""

    def default_epochs(self, steps_per_epoch: int) -> int:
        return EPOCHS

    def read_options(self) -> Options:
        return RULES.override(Options(), self.settings, RULES.choices)

    def trainer(
        self, lemmas: Tokens, vectors: WordVectors | None, n_topics: int, device: torch.device
    ) -> Trainer:
        matrix = word_vectors(lemmas, vectors, DIMENSIONS, self.settings.seed)
        table = WordTable(matrix, self.settings.embeddings)
        network = RecursiveAutoencoder(table, self.options.vector).to(device)
        optimiser = adam(network.parameter_groups(LEARNING_RATE, TABLE_RATE), device)
        batches = Batches(Texts(lemmas, device), BATCH_SIZE, MIN_BATCHES)
        return Trainer(network, optimiser, batches, self.settings.seed)

    def network_for(self, state: State) -> RecursiveAutoencoder:
        return RecursiveAutoencoder(
            WordTable(state["table.vectors"], "frozen"), self.options.vector
        )
