"""Find the texts that many accounts posted on one day, word for word or nearly."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from undersong.trends.stories.index import Index, term_sets
from undersong.trends.stories.terms import TermSets

MIN_ACCOUNTS = 10
MIN_WORDS = 4
"""People write the same shorter text by chance: "flight cancelled, thanks"."""
MIN_LIKENESS = 0.65
"""The words that a copy shares with its template, as a share of those in either."""
MAX_BUCKETS, POSTS_PER_BUCKET = 1000, 25

Template = list[int]
"""The words that most copies of a text hold."""

_BUCKETS = """
WITH banded AS (
    SELECT unnest(bands) AS band, account, key, row FROM posts
    WHERE day = $day AND NOT is_repost AND len(words) >= $min_words
), crowded AS (
    SELECT band, count(DISTINCT account) AS accounts FROM banded
    GROUP BY band HAVING accounts >= $min_accounts ORDER BY accounts DESC, band LIMIT $buckets
), drawn AS (
    SELECT band, accounts, arg_min(row, key) AS row FROM banded JOIN crowded USING (band)
    GROUP BY band, accounts, account
    QUALIFY row_number() OVER (PARTITION BY band ORDER BY account) <= $posts
)
SELECT list(words) AS posts FROM drawn JOIN posts USING (row) WHERE day = $day
GROUP BY band, accounts ORDER BY accounts DESC, band
"""
_MATCHED = """
CREATE OR REPLACE TABLE matched (row INT8, key INT8, account INT8, is_repost BOOL, template INT)
"""
_COPIED = f"""
SELECT template, count(DISTINCT account) AS accounts, arg_min(row, key) AS row,
    list_sort(list(DISTINCT account))[:100] AS some_accounts
FROM matched WHERE NOT is_repost
GROUP BY template HAVING accounts >= {MIN_ACCOUNTS} ORDER BY accounts DESC, template
"""
_ADD_COPIES = f"""
INSERT INTO copies SELECT row, is_repost FROM matched SEMI JOIN ({_COPIED}) USING (template)
"""


@dataclass(frozen=True)
class Copied:
    template: Template
    accounts: int
    some_accounts: list[int]
    """Those with the lowest hashes, so that two texts from one network have the same ones."""
    row: int
    """One of its posts."""


def find_copies(index: Index, day: date) -> list[Copied]:
    """Largest first. Their posts, and reposts of them, are added to the table `copies`."""
    db, templates = index.db, _templates(index, day)
    if not templates:
        return []
    db.execute(_MATCHED)
    posts = "SELECT row, key, account, is_repost, words FROM posts WHERE day = $day"
    for batch in index.batches(posts, day=day):
        copied = match(term_sets(batch, "words"), templates)
        found = batch.drop_columns("words").append_column("template", [copied])
        db.from_arrow(found.filter(copied >= 0)).insert_into("matched")
    db.execute(_ADD_COPIES)
    sizes = index.query(_COPIED).to_pylist()
    return [Copied(**size | {"template": templates[size["template"]]}) for size in sizes]


def match(words: TermSets, templates: Sequence[Template]) -> np.ndarray:
    """The first template that each post is a copy of, or -1."""
    originals = TermSets.of(templates)
    known = pd.Index(np.unique(originals.terms))
    shared = (words.among(known) @ originals.among(known).T).tocoo()
    either = words.sizes[shared.row] + originals.sizes[shared.col] - shared.data
    is_copy = shared.data >= MIN_LIKENESS * either
    first = np.full(len(words.sizes), len(templates))
    np.minimum.at(first, shared.row[is_copy], shared.col[is_copy])
    return np.where(first < len(templates), first, -1)


def _templates(index: Index, day: date) -> list[Template]:
    buckets = index.query(
        _BUCKETS,
        day=day,
        min_words=MIN_WORDS,
        min_accounts=MIN_ACCOUNTS // 2,  # a band catches only some of the near copies
        buckets=MAX_BUCKETS,
        posts=POSTS_PER_BUCKET,
    )
    kept: list[set[int]] = []
    for posts in buckets["posts"].to_pylist():
        uses = Counter(word for post in posts for word in post)
        words = {word for word, count in uses.items() if 2 * count > len(posts)}
        copies = sum(_are_alike(words, set(post)) for post in posts)
        is_template = len(words) >= MIN_WORDS and 2 * copies > len(posts)
        if is_template and not any(_are_alike(words, other) for other in kept):
            kept.append(words)
    return [sorted(words) for words in kept]


def _are_alike(first: set[int], second: set[int]) -> bool:
    return len(first & second) >= MIN_LIKENESS * len(first | second)
