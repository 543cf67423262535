"""The window's posts as hashes in a scratch database, from which a day is read in batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from undersong.core.spreading import spread
from undersong.tables.database import Database, column, load
from undersong.tables.parts import Part
from undersong.text.clean import as_column
from undersong.text.lexicon import Lexicon
from undersong.trends.stories.terms import TermSets, find_terms, hashes, mix
from undersong.trends.window import Window

BATCH_ROWS = 100_000
BANDS, HASHES_PER_BAND = 5, 4
"""Posts that share four fifths of their words agree in some band nine times in ten."""
_REPOST = r"(?i)^\W*(?:RT|MT)\s*@"
_TABLES = """
CREATE TABLE copies (row INT8, is_repost BOOL);
CREATE TABLE members (
    row INT8, key INT8, day DATE, time INT8, clock INT8, account INT8, is_signed BOOL, is_copy BOOL,
    story INT8
)
"""
# A platform's repost is deleted with its original, so several accounts' copies name the same post.
_LINKED_REPOSTS = """
UPDATE posts SET is_repost = true WHERE row IN (
    SELECT row FROM (SELECT unnest(links) AS link, wording, account, row FROM posts)
    WINDOW same AS (PARTITION BY link, wording)
    QUALIFY min(account) OVER same < max(account) OVER same
)
"""


@dataclass(frozen=True)
class Index:
    """Its table `posts` has the columns that `_hashed` makes, and each post's `row`."""

    db: Database
    parts: Sequence[Part]
    lexicon: Lexicon
    starts: np.ndarray
    """The first row of each part, and then the number of rows."""

    @classmethod
    def of(cls, db: Database, parts: Sequence[Part], lexicon: Lexicon, window: Window) -> Self:
        sizes = []

        def hashed() -> Iterator[pa.Table]:
            for table in spread(partial(_hashed, lexicon, window.zone), parts):
                sizes.append(len(table))
                yield table

        first, last = date.fromisoformat(window.first), date.fromisoformat(window.last)
        load(db, "posts", f"SELECT * FROM part WHERE day BETWEEN '{first}' AND '{last}'", hashed())
        db.execute(_LINKED_REPOSTS).execute(_TABLES)
        return cls(db, parts, lexicon, np.cumsum([0, *sizes]))

    def days(self) -> list[date]:
        return list(column(self.db, "SELECT DISTINCT day FROM posts ORDER BY day").tolist())

    def query(self, sql: str, **values: object) -> pa.Table:
        return self.db.sql(sql, params=values).to_arrow_table()

    def batches(self, sql: str, **values: object) -> Iterator[pa.Table]:
        with self.db.cursor() as cursor:  # of its own, so that the reader may query meanwhile
            for batch in cursor.sql(sql, params=values).to_arrow_reader(BATCH_ROWS):
                yield pa.table(batch)

    def read(self, rows: np.ndarray, name: str) -> list[str]:
        """A column of some posts, from just the parts that hold them."""
        found = np.empty(len(rows), object)
        homes = np.searchsorted(self.starts, rows, "right") - 1
        for home in np.unique(homes):
            values = self.parts[home].read([name])[name]
            wanted = values.take(rows[homes == home] - self.starts[home])
            found[homes == home] = as_column(wanted).to_pylist()
        return list(found)


def term_sets(posts: pa.Table, name: str = "terms") -> TermSets:
    return TermSets.from_arrow(posts[name])


def _hashed(lexicon: Lexicon, zone: str, part: Part) -> pa.Table:
    posts = part.read()
    terms, words = find_terms(posts["text"], posts["cleaned"], lexicon)
    local = posts["time"].to_pandas().dt.tz_convert(zone).dt.tz_localize(None)
    is_signed = np.asarray(posts["author"].is_valid())
    is_repost = pc.match_substring_regex(as_column(posts["text"]), _REPOST)
    if "is_repost" in posts.column_names:
        is_repost = pc.or_(is_repost, posts["is_repost"].fill_null(False))
    author, text = (hashes(np.asarray(as_column(posts[name]))) for name in ("author", "text"))
    key = mix(mix(text, author), np.asarray(posts["time"].cast(pa.int64()).fill_null(0)))
    account = np.where(is_signed, author, key)
    return pa.table(
        {
            "key": key,  # its order is a shuffle that ignores the order of rows
            "time": posts["time"].cast(pa.int64()),
            "day": pa.array(local).cast(pa.date32()),
            "clock": pa.array((local - local.dt.normalize()) // pd.Timedelta(seconds=1)),
            "account": account,
            "is_signed": is_signed,
            "is_repost": is_repost,
            "wording": terms.fold(np.bitwise_xor, 0),
            "links": _links(posts),
            "bands": _bands(words),
            "words": words.to_arrow(),
            "terms": terms.to_arrow(),
        }
    )


def _links(posts: pa.Table) -> pa.Array:
    if "deleted_with" not in posts.column_names:
        return pa.nulls(len(posts), pa.large_list(pa.int64()))
    names = posts["deleted_with"]
    offsets = np.concatenate([[0], np.cumsum(pc.list_value_length(names).fill_null(0))])
    return TermSets(hashes(np.asarray(pc.list_flatten(names))), offsets).to_arrow()


def _bands(words: TermSets) -> pa.Array:
    """MinHash: near copies tend to agree in a band, and other posts seldom do."""
    bands = np.zeros((len(words.sizes), BANDS), np.int64)
    for salt in range(BANDS * HASHES_PER_BAND):
        bands[:, salt % BANDS] = mix(bands[:, salt % BANDS], words.fold(np.minimum, salt))
    return pa.FixedSizeListArray.from_arrays(bands.ravel(), BANDS)
