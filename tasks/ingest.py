import hashlib
from pathlib import Path

import numpy as np
import pandas as pd

from undersong.feeds.reading import POST_COLUMNS, read_feed
from undersong.feeds.settings import FeedSettings
from undersong.tasks.stage import stage
from undersong.workspace.stages import Notes


@stage
def ingest(out: Path, files: list[Path], settings: FeedSettings) -> Notes:
    """Read every row of the feed, good or bad, into one table."""
    feed = read_feed(files, settings)
    feed.rows.to_parquet(out / "rows.parquet", index=False)
    return {"files": feed.files, "digest": _digest(feed.rows[POST_COLUMNS])}


def _digest(posts: pd.DataFrame, step: int = 100_000) -> str:
    """The same for the same posts in any order or format. MLflow's own stops at 10,000 rows."""
    chunks = (posts[start : start + step] for start in range(0, len(posts), step))
    hashes = np.concatenate(
        [pd.util.hash_pandas_object(chunk, index=False, categorize=False) for chunk in chunks]
    )
    return hashlib.sha256(np.sort(hashes).tobytes()).hexdigest()[:32]
