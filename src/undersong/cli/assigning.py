"""Label files of posts with a workspace's published model."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from undersong.contracts.suites import find_suites
from undersong.core.progress import track
from undersong.core.spreading import spread
from undersong.feeds.export import check_output, export, require_room
from undersong.feeds.files.finding import find_files
from undersong.feeds.schema import labelled_columns
from undersong.feeds.settling.fates import POST, QUARANTINED, account_for, settle
from undersong.feeds.settling.spooling import spool
from undersong.settings.config import Config
from undersong.store.workspace import Workspace
from undersong.tables.parts import Part
from undersong.text.clean import clean
from undersong.topics import storage

COLUMNS = [c for c in labelled_columns("topic", "name", "confidence", "status") if c != "label"]
COLUMNS += ["theme"]


def assign_files(inputs: Sequence[str], output: Path, config: Config) -> dict[str, Any]:
    """A row that cannot be read stays in the output, with no topic and the status "unreadable"."""
    workspace = Workspace(config.workspace)
    files = find_files(inputs, any_name=bool(config.feed.format)).readable
    contract = find_suites(config.contracts)["posts"] if config.contracts else None
    check_output(output, [*files, workspace.published, workspace.stages, workspace.deliveries])
    model, device = workspace.published_result() / "model", config.model.device
    storage.load_once(model, device)  # a damaged model is found before a long read
    statuses: Counter[str] = Counter()

    def counted(parts: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for posts in parts:
            statuses.update(posts["status"].value_counts().to_dict())
            yield posts

    with spool(files, config.feed, config.partition) as (parts, _):
        settled = settle(_screened(parts, contract) if contract else parts)
        rows = account_for(settled)
        rows["posts"] += rows.pop("quarantined")
        require_room(output, rows["posts"])
        columns = ["id", "time", "text", "author", "problem"]
        tables = (part.rows([POST, QUARANTINED], columns) for part in track(settled, "assigning"))
        export(counted(spread(partial(label_part, model, device), tables)), output)
    return {"output": str(output), "rows": rows, "statuses": dict(statuses.most_common())}


def _screened(parts: list[Part], contract: Path) -> list[Part]:
    # Great Expectations takes seconds to load, so only those who ask for it wait.
    from undersong.contracts.checking import require
    from undersong.contracts.screening import screen

    parts, checks = screen(parts, contract)
    require(checks)
    return parts


def label_part(model: Path, device: str, rows: pa.Table) -> pd.DataFrame:
    posts = rows.to_pandas()
    unreadable = posts["problem"].notna()
    labeller = storage.load_once(model, device)
    posts = posts.join(labeller.assign(clean(posts["text"].mask(unreadable))))
    return posts.assign(status=posts["status"].mask(unreadable, "unreadable"))[COLUMNS]
