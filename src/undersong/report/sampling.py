"""A bounded sample of the published posts, whatever their number and length."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from undersong.topics.examples import MAX_CHARACTERS

COLUMNS = ["time", "text", "topic", "confidence"]
MAX_BYTES = 32 * 2**20
MAX_ROW_GROUPS = 32
BATCH_ROWS = 1024


def sample_posts(assignments: Path) -> pd.DataFrame:
    """All of a small file. Of a large one, the first rows of row groups from all over it."""
    with pq.ParquetFile(assignments, buffer_size=2**20, pre_buffer=False) as file:
        batches = [_shortened(batch) for batch in _batches(file)]
        empty = file.schema_arrow.empty_table().select(COLUMNS)
    return (pa.Table.from_batches(batches) if batches else empty).to_pandas()


def thin_out(posts: pd.DataFrame, count: int) -> pd.DataFrame:
    """Distinct texts by hash, in proportion to the topics' sizes but with more of small ones."""
    posts = posts.drop_duplicates("text")  # copies would stand side by side
    shuffled = posts.iloc[
        np.argsort(pd.util.hash_array(posts["text"].to_numpy(), categorize=False))
    ]
    topics = shuffled.groupby("topic")["topic"]
    weights = topics.transform("size") + len(posts) / max(topics.ngroups, 1) / 4
    turns = (topics.cumcount() / weights).to_numpy()
    return shuffled.iloc[np.argsort(turns, kind="stable")[:count]]


def _batches(file: pq.ParquetFile) -> Iterator[pa.RecordBatch]:
    # From the end, which is where a feed in time order has the day that is reported.
    count = min(file.num_row_groups, MAX_ROW_GROUPS)
    groups = np.linspace(file.num_row_groups - 1, 0, count).round().astype(int).tolist()
    used = 0
    for number, group in enumerate(groups, 1):
        batches = file.iter_batches(BATCH_ROWS, [group], COLUMNS, use_threads=False)
        while used < MAX_BYTES * number / count and (batch := next(batches, None)):
            used += batch.nbytes
            yield batch


def _shortened(batch: pa.RecordBatch) -> pa.RecordBatch:
    """One character over the limit, so that a quotation can tell that it was cut."""
    texts = pc.utf8_slice_codeunits(batch["text"], 0, MAX_CHARACTERS + 1)
    return batch.set_column(batch.schema.get_field_index("text"), "text", texts)
