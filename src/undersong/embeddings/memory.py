"""Embeddings on disk, so that a night embeds only what the night before did not."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from undersong.embeddings.encoder import SentenceEncoder


def remember(encoder: SentenceEncoder, path: Path) -> None:
    """What `encoder` was asked for, by hash: the file holds no one's words."""
    keys = pa.array(list(encoder.used), pa.binary())
    table = pa.table({"key": keys, "vector": vector_column(np.array(list(encoder.used.values())))})
    pq.write_table(
        table.replace_schema_metadata({"encoder": encoder.identity}), path, use_dictionary=False
    )


def recall(encoder: SentenceEncoder, paths: Iterable[Path]) -> SentenceEncoder:
    for path in paths:
        try:
            table = pq.read_table(path)
        except (FileNotFoundError, pa.ArrowInvalid):  # what is lost is embedded again
            continue
        if len(table) and table.schema.metadata[b"encoder"].decode() == encoder.identity:
            encoder.known.update(
                zip(table["key"].to_pylist(), vector_matrix(table["vector"]), strict=True)
            )
    return encoder


def vector_column(matrix: np.ndarray) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(
        matrix.astype(np.float32).ravel(), max(matrix.shape[-1], 1)
    )


def vector_matrix(column: pa.ChunkedArray) -> np.ndarray:
    return np.array(column.combine_chunks().flatten()).reshape(len(column), -1)
