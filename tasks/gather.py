"""From files to the cleaned posts of a window: all that any model needs to label them."""

import hashlib
from collections import Counter
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from undersong.contracts.checking import require
from undersong.contracts.screening import screen
from undersong.core.progress import track
from undersong.core.spreading import spread
from undersong.feeds.schema import LINK_COLUMNS, POST_COLUMNS, ROW_SCHEMA
from undersong.feeds.settling.fates import POST, QUARANTINED, Settled, account_for, settle
from undersong.store.deliveries import Delivery, receive, rows_within
from undersong.store.erasure import learn_deletions
from undersong.store.stages import Notes, Stage, Stages
from undersong.tables.parts import Part, parts_of, regroup, write_parts
from undersong.tasks.stage import plain_task, stage
from undersong.text.clean import as_column
from undersong.text.clean import clean as clean_texts
from undersong.text.hashtags import find_hashtags
from undersong.text.sample import training_texts
from undersong.trends.window import Window, count_days

read = plain_task(receive).with_options(name="read")
erase = plain_task(learn_deletions).with_options(name="erase")


@stage
def ingest(out: Path, deliveries: list[Delivery], window: Window | None, partition: int) -> Notes:
    """Gather the rows, good or bad, of the whole feed or of one window, in parts of one size."""
    rows = chain.from_iterable(rows_within(delivery.rows, window) for delivery in deliveries)
    write_parts(out / "rows.parquet", regroup(rows, partition), ROW_SCHEMA)
    return {}


@stage
def validate(out: Path, ingested: Stage, contract: Path, zone: str) -> Notes:
    """Quarantine bad rows, drop repeats, and stop if the feed breaks its contract."""
    parts, checks = screen(parts_of(ingested / "rows.parquet"), contract)
    results, settled = require(checks), settle(parts)
    found = spread(partial(sort_part, out, zone), track(settled, "sorting"))
    hashes, days, reasons = zip(*found, strict=True)
    return {
        # The same for the same posts in any order or format. MLflow's own stops at 10,000 rows.
        "digest": hashlib.sha256(np.sort(np.concatenate(hashes)).data).hexdigest()[:32],
        "days": sum(days, Counter()),
        "rows": account_for(settled),
        "quarantine": dict(sum(reasons, Counter()).most_common()),
        "contracts": results,
    }


def sort_part(out: Path, zone: str, settled: Settled) -> tuple[np.ndarray, Counter, Counter]:
    kept = [*POST_COLUMNS, *LINK_COLUMNS]
    posts = settled.rows([POST], kept)
    quarantine = settled.rows([QUARANTINED], ["file", "line", "problem", *kept])
    settled.part.write(out / "posts", posts)
    settled.part.write(out / "quarantine", quarantine.rename_columns({"problem": "reason"}))
    frame = posts.select(POST_COLUMNS).to_pandas()
    hashes = pd.util.hash_pandas_object(frame, index=False, categorize=False).to_numpy()
    reasons = Counter(quarantine["problem"].to_pylist())
    return hashes, Counter(count_days(frame["time"], zone)), reasons


@stage
def clean(out: Path, validated: Stage) -> Notes:
    """Clean every post, and choose the distinct texts that will be trained on."""
    list(spread(partial(clean_part, out), track(parts_of(validated / "posts"), "cleaning")))
    texts = training_texts(part.read()["cleaned"] for part in parts_of(out / "cleaned"))
    posts = parts_of(validated / "posts", out / "cleaned")
    tables = (part.read(["text", "cleaned"]) for part in posts)
    hashtags = find_hashtags(texts, ((table["text"], table["cleaned"]) for table in tables))
    chosen = pa.table({"text": as_column(texts), "hashtags": as_column(hashtags)})
    pq.write_table(chosen, out / "texts.parquet")
    return {"training_texts": len(texts)}


def clean_part(out: Path, part: Part) -> None:
    part.write(out / "cleaned", pa.table({"cleaned": clean_texts(part.read(["text"])["text"])}))


def cleaned_posts(stages: Stages) -> list[Part]:
    return parts_of(stages["validate"] / "posts", stages["clean"] / "cleaned")


def read_texts(stages: Stages) -> list[str]:
    return _read_chosen(stages, "text")


def read_hashtags(stages: Stages) -> list[str]:
    return _read_chosen(stages, "hashtags")


def _read_chosen(stages: Stages, column: str) -> list[str]:
    return list(pq.read_table(stages["clean"] / "texts.parquet", columns=[column])[0].to_pylist())
