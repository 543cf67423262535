"""Label files of posts with a workspace's published model."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from undersong.core.progress import track
from undersong.core.spreading import spread
from undersong.feeds.export import check_output, export, require_room
from undersong.feeds.files.finding import find_files
from undersong.feeds.settling.accounting import account_for
from undersong.feeds.settling.fates import reconcile
from undersong.feeds.settling.spooling import spool
from undersong.settings.config import Config
from undersong.store.workspace import Workspace
from undersong.text.clean import clean
from undersong.topics import storage

COLUMNS = ["id", "time", "text", "topic", "name", "confidence", "status", "author"]


def assign_files(inputs: Sequence[str], output: Path, config: Config) -> dict[str, Any]:
    """A row that cannot be read stays in the output, with no topic and the status "unreadable"."""
    workspace = Workspace(config.workspace)
    files = find_files(inputs, any_name=bool(config.feed.format)).readable
    check_output(output, [*files, workspace.published, workspace.stages])
    model, device = workspace.published_result() / "model", config.model.device
    storage.load_once(model, device)  # a damaged model is found before a long read
    statuses: Counter[str] = Counter()

    def counted(parts: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for posts in parts:
            statuses.update(posts["status"].value_counts().to_dict())
            yield posts

    with spool(files, config.feed, config.partition) as (parts, _):
        outcomes = reconcile([part.read for part in parts])
        rows = account_for(outcomes)
        rows["posts"] += rows.pop("quarantined")
        require_room(output, rows["posts"])
        tables = (
            outcome.apply(part.read(["id", "time", "text", "author"]))
            for part, outcome in zip(track(parts, "assigning"), outcomes, strict=True)
        )
        export(counted(spread(partial(label_part, model, device), tables)), output)
    return {"output": str(output), "rows": rows, "statuses": dict(statuses.most_common())}


def label_part(model: Path, device: str, rows: pa.Table) -> pd.DataFrame:
    posts = rows.to_pandas().query("fate in ('post', 'quarantined')").reset_index(drop=True)
    unreadable = posts["fate"] == "quarantined"
    labeller = storage.load_once(model, device)
    posts = posts.join(labeller.assign(clean(posts["text"].mask(unreadable))))
    return posts.assign(status=posts["status"].mask(unreadable, "unreadable"))[COLUMNS]
