"""Time `read_posts` against the plain pandas call, on synthetic files of each kind."""

import argparse
import gc
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd

from undersong import read_posts
from undersong.datasets.synthetic import synthetic_feed
from undersong.feeds.reading import read_chunks
from undersong.settings.feed import FeedSettings

ISO = "%Y-%m-%dT%H:%M:%S.000Z"
PANDAS: dict[str, Callable[[Path], pd.DataFrame]] = {
    ".csv": pd.read_csv,
    ".parquet": pd.read_parquet,
    ".jsonl": partial(pd.read_json, lines=True),
}


def table(rows: int) -> pd.DataFrame:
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


def cpu_seconds(read: Callable[[Path], pd.DataFrame], path: Path, rows: int) -> float:
    gc.collect()
    started = time.process_time()
    assert len(read(path)) == rows
    return time.process_time() - started


def streaming_megabytes(path: Path) -> float:
    """The peak of a process of its own, which reads the chunks as a run does and keeps none."""
    return float(subprocess.check_output([sys.executable, __file__, "--stream", str(path)]))


def measure(folder: Path, names: list[str], rows: int, repeats: int) -> Iterator[str]:
    yield "| File | MB | pandas, s | `read_posts`, s | Ratio | Peak when streamed, MB |"
    yield "|---|---|---|---|---|---|"
    posts = table(rows)
    for name in names:
        if not (path := folder / f"{rows}-{name}").exists():
            WRITERS[name](posts, path)
        readers = (PANDAS[path.suffix], read_posts)
        runs = [[cpu_seconds(read, path, rows) for read in readers] for _ in range(repeats)]
        plain, ours = np.min(runs, axis=0)
        yield (
            f"| {name} | {path.stat().st_size / 1e6:.0f} | {plain:.2f} | {ours:.2f} | "
            f"{ours / plain:.2f} | {streaming_megabytes(path):.0f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=list(WRITERS), help=", ".join(WRITERS))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=2, help="the fastest counts")
    parser.add_argument("--folder", type=Path, help="keep the files here, and use them again")
    parser.add_argument("--stream", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.stream:
        sum(map(len, read_chunks(options.stream, FeedSettings(), {})))
        # `ru_maxrss` would start from the parent's size.
        status = Path("/proc/self/status").read_text()
        print(int(status.partition("VmHWM:")[2].split()[0]) / 1024)
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        for line in measure(folder, options.files, options.rows, options.repeats):
            print(line, flush=True)


if __name__ == "__main__":
    main()
