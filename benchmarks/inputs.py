"""What the benchmarks read: corpora, and synthetic feeds of any size and format."""

import json
from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from undersong import read_posts
from undersong.core.corpus import Tokens
from undersong.datasets.corpora import fetch, list_datasets
from undersong.datasets.synthetic import FIRST_DAY, SYLLABLES, synthetic_feed

POSTS_PER_CHUNK = 100_000
INVENTED_SHARE = 0.05
DAYS = 7
ISO = "%Y-%m-%dT%H:%M:%S.000Z"


def corpus_file(name: str, data: Path) -> Path:
    """Fetched into `data`, unless it is there."""
    path = data / f"{name}.parquet"
    return path if path.exists() else fetch(list_datasets()[name], data)


def corpus(name: str, data: Path) -> pd.DataFrame:
    return pd.read_parquet(corpus_file(name, data))


def write_spliced(source: Path, posts: int, path: Path) -> None:
    """A week of distinct posts that are as long and as varied as those of the real `source`.

    Each is the start of one real post and the end of another, with a link or a mention of its own.
    One word in twenty is an invented one of Zipf-distributed rank, so the vocabulary keeps growing.
    """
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


def distinct_posts(rows: int) -> pd.DataFrame:
    """Distinct texts, ids and times, so that no format can store them once."""
    texts = synthetic_feed(20_000, 7, 0)["text"]
    random = np.random.default_rng(0)
    numbers = pd.Series(np.arange(rows))
    return pd.DataFrame(
        {
            "id": 1_900_000_000_000_000_000 + numbers * 1_000_003,
            "created_at": pd.to_datetime(
                1_772_442_900 + numbers * 2_000_000 // rows, unit="s", utc=True
            ),
            "author": "user" + pd.Series(random.integers(rows // 5 + 1, size=rows)).astype("str"),
            "text": texts.sample(rows, replace=True, random_state=0).reset_index(drop=True)
            + ", no. "
            + numbers.astype("str"),
        }
    )


def x_v1(post_id: str, when: pd.Timestamp, author: str, text: str) -> dict:
    created = when.strftime("%a %b %d %H:%M:%S +0000 %Y")
    user = {"id_str": author, "screen_name": author}
    post = {"id": int(post_id), "id_str": post_id, "created_at": created, "user": user}
    return post | {"lang": "en", "text": escape(text, quote=False)}


def x_v2(post_id: str, when: pd.Timestamp, author: str, text: str) -> dict:
    post = {"id": post_id, "created_at": when.strftime(ISO), "author_id": author, "lang": "en"}
    post |= {"text": escape(text, quote=False), "edit_history_tweet_ids": [post_id]}
    return {"data": post, "includes": {"users": [{"id": author, "username": author}]}}


def mastodon(post_id: str, when: pd.Timestamp, author: str, text: str) -> dict:
    status = {"id": post_id, "uri": f"https://example.com/users/{author}/statuses/{post_id}"}
    status |= {"created_at": when.strftime(ISO), "account": {"acct": author}, "reblog": None}
    return status | {"visibility": "public", "content": f"<p>{escape(text)}</p>"}


def bluesky(post_id: str, when: pd.Timestamp, author: str, text: str) -> dict:
    record = {"$type": "app.bsky.feed.post", "text": text, "createdAt": when.strftime(ISO)}
    commit = {"rev": "1", "operation": "create", "collection": record["$type"], "rkey": post_id}
    event = {"did": f"did:example:{author}", "time_us": when.value // 1000, "kind": "commit"}
    return event | {"commit": commit | {"record": record}}


def reddit(post_id: str, when: pd.Timestamp, author: str, text: str) -> dict:
    comment = {"id": post_id, "author": author, "created_utc": when.value // 10**9}
    return comment | {"subreddit": "example", "link_id": "t3_a", "body": escape(text, quote=False)}


def write_lines(shape: Callable[..., dict], posts: pd.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for post in posts.astype({"id": "str"}).itertuples(index=False):
            file.write(json.dumps(shape(*post), ensure_ascii=False) + "\n")


WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "plain.csv": lambda posts, path: posts.to_csv(path, index=False),
    "day-first.csv": lambda posts, path: posts.to_csv(
        path, index=False, date_format="%d/%m/%Y %H:%M:%S"
    ),
    "no-ids.csv": lambda posts, path: posts.drop(columns="id").to_csv(path, index=False),
    "integer-ids.parquet": lambda posts, path: posts.to_parquet(path),
    "string-ids.parquet": lambda posts, path: posts.astype({"id": "str"}).to_parquet(path),
    **{
        f"{shape.__name__}.jsonl": partial(write_lines, shape)
        for shape in (x_v1, x_v2, mastodon, bluesky, reddit)
    },
}
