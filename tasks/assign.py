from functools import partial
from pathlib import Path

import pyarrow as pa

from undersong.core.parts import Part, parts_of
from undersong.core.progress import track
from undersong.core.spreading import spread
from undersong.store.stages import Notes, Stage
from undersong.tasks.stage import Stages, stage
from undersong.topics import storage


@stage
def assign(out: Path, cleaned: Stage, model: Path, device: str) -> Notes:
    """Give every post its topic."""
    parts = track(parts_of(cleaned / "cleaned"), "assigning")
    list(spread(partial(assign_part, out, model, device), parts))
    return {}


def assign_part(out: Path, model: Path, device: str, part: Part) -> None:
    assigned = storage.load_once(model, device).assign(part.read()["cleaned"])
    part.write(out / "assigned", pa.Table.from_pandas(assigned.drop(columns="name")))


def assigned_posts(stages: Stages, name: str = "assign") -> list[Part]:
    return parts_of(stages["validate"] / "posts", stages[name] / "assigned")
