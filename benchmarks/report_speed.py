"""The report's time and size for synthetic results at the limits."""

import argparse
import json
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from undersong.core.topics import Topics
from undersong.report.morning import write_report
from undersong.topics import storage
from undersong.topics.labeller import Labeller
from undersong.trends.table import DATE, DAYS_KEPT

CASES = {
    "as published": {},
    "10 million posts": {"rows": 10_000_000},
    "posts of 50,000 characters": {"rows": 10_000, "characters": 50_000},
    "500 topics over 400 days": {"topics": 500},
    "1,000 topics over 400 days": {"topics": 1000},
}


def repeat_posts(folder: Path, rows: int, characters: int = 0) -> None:
    posts = pd.read_parquet(folder / "assignments.parquet")
    posts = posts.sample(min(rows, 100_000), replace=True, random_state=0, ignore_index=True)
    texts = (posts["text"] + " " + posts.index.astype("str") + " ").tolist()
    if characters:
        texts = [(text * (characters // len(text) + 1))[:characters] for text in texts]
    group = pa.Table.from_pandas(posts.assign(text=texts))
    with pq.ParquetWriter(folder / "assignments.parquet", group.schema) as writer:
        for _ in range(rows // len(group)):
            writer.write_table(group)


def split_topics(folder: Path, labeller: Labeller, count: int) -> Labeller:
    """Copies of the topics, with the posts dealt out among them and a long history."""
    chance, ids = np.random.default_rng(0), list(range(count))
    for name in ("topics", "ledger"):
        table = pd.read_parquet(folder / f"{name}.parquet").sample(
            count, replace=True, random_state=0
        )
        table.assign(topic=ids, shown_as=ids).to_parquet(folder / f"{name}.parquet")
    posts = pd.read_parquet(folder / "assignments.parquet")
    posts.assign(topic=posts.index % count).to_parquet(folder / "assignments.parquet")
    last = json.loads((folder / "summary.json").read_bytes())["date"]
    days = pd.date_range(end=last, periods=DAYS_KEPT).date.repeat(count)
    counts = chance.integers(1, 100, len(days))
    trends = {"date": pd.array(days, DATE), "topic": ids * DAYS_KEPT, "posts": counts}
    trends |= {
        "authors": counts,
        "share": counts / (50 * count),
        "signal": None,
        "feed_change": None,
    }
    pd.DataFrame(trends).to_parquet(folder / "trends.parquet")
    weights = chance.random((count, len(labeller.vocabulary)), np.float32)
    return replace(labeller, topics=Topics(weights, [[]] * count, ids, [""] * count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path, help="a night's, such as undersong-demo/current")
    result = parser.parse_args().result
    for name, case in CASES.items():
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(result, Path(scratch, "result"))
            labeller, _ = storage.load(folder / "model")
            if "topics" in case:
                labeller = split_topics(folder, labeller, case["topics"])
            elif case:
                repeat_posts(folder, **case)
            started = time.process_time()
            write_report(folder, labeller)
            seconds, size = time.process_time() - started, (folder / "report.html").stat().st_size
        print(f"{name}: {seconds:.1f} CPU seconds, {size / 1e6:.1f} MB", flush=True)


if __name__ == "__main__":
    main()
