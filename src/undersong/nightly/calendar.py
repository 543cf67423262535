"""Which nights are done, so that they run in order and none runs twice."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from undersong.core.errors import InputError
from undersong.settings.config import Config
from undersong.store.result import Draft, Result, Summary
from undersong.store.stages import Stage
from undersong.trends.table import DAYS_KEPT
from undersong.trends.window import Window


def require_times(files: Sequence[Stage]) -> None:
    if undated := [file.notes for file in files if file.notes["undated"]]:
        raise InputError(
            f"{undated[0]['path']} has no times, so its posts belong to no night. Name their "
            "column with --time, or use `undersong run`."
        )


def still_due(planned: list[Window], current: Result | None) -> list[Window]:
    """The latest published night is due again, in case posts came late. Earlier ones are closed."""
    done = current.summary["nights"] if current else {}
    due = [window for window in planned if window.last >= max(done, default="")]
    if not due and planned[-1].last not in done:
        raise InputError(
            f"The night of {max(done)} is published, and nights run in order. "
            "Backfill in a new workspace."
        )
    return due


def identity(config: Config, stages: Mapping[str, Stage], window: Window) -> str:
    inputs = [stages["validate"].notes["digest"], asdict(window), asdict(config.model)]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:16]


def is_done(current: Result, window: Window, identity: str, force: bool) -> bool:
    night = current.summary["nights"].get(window.last)
    if not night or night["identity"] != identity:
        return False
    return not force or night["verdict"] == "accepted"


def record(draft: Draft, identity: str) -> Draft:
    gate = draft.summary["gate"]
    night = {"identity": identity, "verdict": gate["verdict"], "reason": gate["reason"]}
    nights = draft.summary["nights"] | {draft.summary["date"]: night}
    return draft.noting(command="nightly", nights=dict(sorted(nights.items())[-DAYS_KEPT:]))


def rolled_back(current: Result, restored: Draft) -> Summary:
    """The undone nights count as refused, so that a retry does not publish their model again."""
    undone = {"verdict": "refused", "reason": "Its model was rolled back."}
    kept = restored.summary["nights"]
    return {
        day: night
        if day in kept and night["identity"] in (None, kept[day]["identity"])
        else night | undone
        for day, night in current.summary["nights"].items()
    }


def outcome(current: Result, asked: Window) -> Summary:
    """The published summary, with the verdict of the night that was asked for."""
    return current.summary | {"night": {"date": asked.last} | current.summary["nights"][asked.last]}
