"""The parts of `summary.json` that come from a run's stages."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import date

import pandas as pd

from undersong.settings.config import Config
from undersong.store.result import Result, Summary
from undersong.store.stages import Stage
from undersong.trends.window import Window


def feed_facts(config: Config, stages: Mapping[str, Stage], window: Window | None) -> Summary:
    ingested, validated = stages["ingest"].notes, stages["validate"].notes
    rows = validated["rows"] | {"outside_window": ingested["outside_window"]}
    rows["read"] += rows["outside_window"]
    return {
        "date": window and window.last,
        "window": window and [window.first, window.last],
        "timezone": config.feed.timezone,
        "experiment": config.experiment,
        "data": {"files": ingested["files"], "digest": validated["digest"]},
        "rows": rows | {"excluded": rows["read"] - rows["posts"]},
        "quarantine": validated["quarantine"],
        "contracts": [
            result for stage in stages.values() for result in stage.notes.get("contracts", [])
        ],
        "stages": {
            name: {"seconds": stage.seconds, "reused": stage.reused, "folder": stage.folder.name}
            for name, stage in stages.items()
        },
    }


def model_facts(
    config: Config, stages: Mapping[str, Stage], champion: Result | None, window: Window | None
) -> Summary:
    trained = stages["train"]
    nights = champion.summary["nights"] if champion else {}
    previous = champion and champion.folder.name
    if champion and champion.summary["model"]["stage"] == trained.folder.name:
        previous = champion.summary["previous"]  # the same model again is nothing to roll back to
    return {
        "settings": asdict(config.model),
        "model": {
            "stage": trained.folder.name,
            "date": window and window.last,
            "encoder": trained.notes["encoder"],
            "languages": stages["lemmatise"].notes["languages"],
            "training_texts": stages["clean"].notes["training_texts"],
        },
        "coverage": stages["vocabulary"].notes["coverage"],
        "metrics": stages["evaluate"].notes["metrics"],
        "gate": {"verdict": "accepted", "reason": "Every contract holds."},
        "drift": {},
        "previous": previous,
        # With another model published, no earlier night counts as a repeat.
        "nights": {day: night | {"identity": None} for day, night in nights.items()},
    }


def period_of(stages: Mapping[str, Stage], zone: str) -> Window | None:
    if not (ends := stages["validate"].notes["period"]):
        return None
    first, last = (str(pd.Timestamp(end).tz_convert(zone).date()) for end in ends)
    return Window(first, last, zone)


def already_reported(champion: Result | None, window: Window | None) -> pd.DataFrame | None:
    """The published trends, less the day that is being done again."""
    if not champion:
        return None
    trends = champion.table("trends")
    return trends[trends["date"] != date.fromisoformat(window.last)] if window else trends
