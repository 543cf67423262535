"""A word table, an encoder, and one logistic unit for each bit."""

from torch import Tensor, nn
from torch.nn import functional as F

from undersong.models.learning.batches import Batch
from undersong.models.learning.dropout import Dropout
from undersong.models.learning.features import FeatureNetwork
from undersong.models.learning.loop import Losses
from undersong.models.learning.word_table import WordTable, look_up
from undersong.models.stc2.convolutional import DynamicCnn
from undersong.models.stc2.options import Options
from undersong.models.stc2.recurrent import BidirectionalRnn

GAIN = 3.0
"""The table's rows have unit length, which would leave tanh all but linear."""


class BitNetwork(FeatureNetwork):
    def __init__(self, table: WordTable, options: Options, n_bits: int) -> None:
        super().__init__()
        dimensions = table.vectors.shape[1]
        self.table = table
        self.encoder = (
            DynamicCnn(dimensions)
            if options.network == "cnn"
            else BidirectionalRnn(options.network, dimensions, options.hidden, options.pooling)
        )
        self.size = self.encoder.size
        self.dropout = Dropout(options.dropout)
        self.output = nn.Linear(self.size, n_bits)

    def features(self, batch: Batch) -> Tensor:
        words = look_up(batch.ids, self.table.vectors) * (GAIN * batch.mask)[:, None]
        return self.encoder(words, batch)

    def forward(self, batch: Batch) -> Losses:
        """The batch's `extra` holds the bits."""
        assert batch.extra is not None
        logits = self.output(self.dropout(self.features(batch)))
        errors = F.binary_cross_entropy_with_logits(logits, batch.extra, reduction="sum")
        return {"bits": errors / len(logits)}
