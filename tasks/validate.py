import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from undersong.contracts.checking import require
from undersong.contracts.screening import screen
from undersong.tasks.stage import stage
from undersong.workspace.stages import Notes, Stage


@stage
def validate(out: Path, ingested: Stage, contract: Path) -> Notes:
    """Quarantine bad rows, drop repeats, and stop if the feed breaks its contract."""
    screening = screen(pd.read_parquet(ingested / "rows.parquet"), contract)
    results = require(screening.checks)
    screening.posts.to_parquet(out / "posts.parquet", index=False)
    screening.quarantine.to_parquet(out / "quarantine.parquet", index=False)
    screening.deleted.to_parquet(out / "deleted.parquet", index=False)
    return {
        "digest": _digest(screening.posts),
        "rows": screening.rows,
        "quarantine": screening.reasons,
        "contracts": results,
    }


def _digest(posts: pd.DataFrame, step: int = 100_000) -> str:
    """The same for the same posts in any order or format. MLflow's own stops at 10,000 rows."""
    chunks = (posts[start : start + step] for start in range(0, len(posts) + 1, step))
    hashes = [pd.util.hash_pandas_object(chunk, index=False, categorize=False) for chunk in chunks]
    return hashlib.sha256(np.sort(np.concatenate(hashes)).tobytes()).hexdigest()[:32]
