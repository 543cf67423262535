"""Write a synthetic feed of any size whose posts are as long and as varied as a real feed's.

    python benchmarks/large_feed.py real.csv 10000000 large.parquet

Each post is the start of one real post and the end of another, with a link or a mention of its own.
One word in twenty is replaced by an invented one of Zipf-distributed rank, so the vocabulary keeps
growing. All posts are distinct, also after cleaning, but for chance.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from undersong import read_posts
from undersong.core.corpus import Tokens
from undersong.datasets.synthetic import FIRST_DAY, SYLLABLES

POSTS_PER_CHUNK = 100_000
INVENTED_SHARE = 0.05
DAYS = 7


def write_feed(source: Path, posts: int, path: Path) -> None:
    real = Tokens.from_lists(text.split() for text in read_posts(source).text)
    real = real.take(np.flatnonzero(real.lengths >= 8))
    chunks = (
        _chunk(real, np.arange(start, min(start + POSTS_PER_CHUNK, posts)), posts)
        for start in range(0, posts, POSTS_PER_CHUNK)
    )
    first = next(chunks)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for chunk in chunks:
            writer.write_table(chunk)


def _chunk(real: Tokens, rows: np.ndarray, posts: int) -> pa.Table:
    chance = np.random.default_rng(rows[0])
    halves = real.take(chance.integers(len(real), size=2 * len(rows)))
    place = (np.arange(len(halves.ids)) - halves.offsets[halves.rows]) / halves.lengths[halves.rows]
    cut = chance.uniform(0.3, 0.9, len(rows))[halves.rows // 2]
    spliced = halves.keep((place < cut) == (halves.rows % 2 == 0))
    words = pa.array(real.words).take(spliced.ids)
    invented = chance.random(len(words)) < INVENTED_SHARE
    words = pc.replace_with_mask(words, invented, _names(chance.zipf(1.1, invented.sum()) + 400))
    texts = pc.binary_join(pa.ListArray.from_arrays(spliced.offsets[::2], words), " ")
    extras = pa.array(chance.choice([" @", " https://example.com/"], len(rows)))
    start = pd.Timestamp(FIRST_DAY, tz="UTC")
    return pa.table(
        {
            "id": pa.array(rows + 10**18).cast(pa.string()),
            "created_at": start + pd.to_timedelta(rows * DAYS * 86_400 // posts, unit="s"),
            "author": _names((chance.random(len(rows)) ** 2 * posts / 2).astype(int)),
            "text": pc.binary_join_element_wise(texts, extras, _names(rows), ""),
        }
    )


def _names(numbers: np.ndarray) -> pa.Array:
    """Each number, up to six digits of it, written in syllables."""
    base, syllables = len(SYLLABLES), pa.array([*SYLLABLES, ""])
    digits = [np.where(numbers >= base**p, numbers // base**p % base, base) for p in range(6)]
    return pc.binary_join_element_wise(*map(syllables.take, digits), "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a real feed")
    parser.add_argument("posts", type=int)
    parser.add_argument("output", type=Path)
    write_feed(*vars(parser.parse_args()).values())
