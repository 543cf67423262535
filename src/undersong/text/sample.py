"""Choose the texts to train on."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

MAX_TRAINING_TEXTS = 100_000


def training_texts(cleaned: pa.Array | pa.ChunkedArray) -> list[str]:
    """Each distinct text once, ordered by its hash.

    The order is a shuffle that ignores row order, so any prefix is a fair sample.
    """
    distinct = pc.unique(cleaned)
    distinct = distinct.filter(pc.not_equal(distinct, ""))
    step = MAX_TRAINING_TEXTS
    hashes = [
        pd.util.hash_array(
            distinct[start : start + step].to_numpy(zero_copy_only=False), categorize=False
        )
        for start in range(0, len(distinct) + 1, step)
    ]
    return distinct.take(np.argsort(np.concatenate(hashes))[:MAX_TRAINING_TEXTS]).to_pylist()
