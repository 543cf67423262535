import hashlib
from collections import Counter
from functools import partial
from pathlib import Path
from shutil import rmtree

import numpy as np
import pandas as pd

from undersong.contracts.checking import require
from undersong.contracts.screening import Screened, screen
from undersong.core.parts import Part, frames, parts_of, write_parts
from undersong.core.progress import track
from undersong.core.spreading import spread
from undersong.feeds.schema import POST_COLUMNS
from undersong.feeds.settling.accounting import account_for
from undersong.store.stages import Notes, Stage
from undersong.tasks.stage import stage


@stage
def validate(out: Path, ingested: Stage, contract: Path) -> Notes:
    """Quarantine bad rows, drop repeats, and stop if the feed breaks its contract."""
    screened, checks = screen(parts_of(ingested / "rows.parquet"), contract)
    results = require(checks)
    hashes, reasons = zip(*spread(partial(sort_part, out), track(screened, "sorting")), strict=True)
    # These two are published, each as one file.
    write_parts(out / "quarantine.parquet", map(Part.read, parts_of(out / "quarantine")))
    deleted = pd.concat(frames(parts_of(out / "deleted"), "id")).drop_duplicates()
    deleted.to_parquet(out / "deleted.parquet", index=False)
    for name in ("quarantine", "deleted"):
        rmtree(out / name)
    return {
        # The same for the same posts in any order or format. MLflow's own stops at 10,000 rows.
        "digest": hashlib.sha256(np.sort(np.concatenate(hashes)).data).hexdigest()[:32],
        "period": _period(out / "posts"),
        "rows": account_for(part.outcome for part in screened),
        "quarantine": dict(sum(reasons, Counter()).most_common()),
        "contracts": results,
    }


def sort_part(out: Path, screened: Screened) -> tuple[np.ndarray, Counter[str]]:
    rows, part = screened.sorted_rows(), screened.part
    posts = rows["post"].select(POST_COLUMNS)
    quarantine = rows["quarantined"].select(["file", "line", "problem", *POST_COLUMNS])
    part.write(out / "posts", posts)
    part.write(out / "quarantine", quarantine.rename_columns({"problem": "reason"}))
    part.write(out / "deleted", rows["deleted"].select(["id"]))
    hashes = pd.util.hash_pandas_object(posts.to_pandas(), index=False, categorize=False)
    return hashes.to_numpy(), Counter(quarantine["problem"].to_pylist())


def _period(posts: Path) -> list[str] | None:
    ends = pd.concat(part["time"].agg(["min", "max"]) for part in frames(parts_of(posts), "time"))
    return None if ends.isna().all() else [ends.min().isoformat(), ends.max().isoformat()]
