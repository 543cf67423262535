"""What a run would read and skip, and why. Trains nothing and keeps nothing."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from undersong.contracts.screening import screen
from undersong.feeds.settling.fates import POST, QUARANTINED, Settled, account_for, settle
from undersong.feeds.settling.spooling import spool
from undersong.nightly.layouts import find_change
from undersong.settings.config import Config
from undersong.store.result import Result
from undersong.store.sources import Sources
from undersong.store.workspace import Workspace
from undersong.text.clean import clean
from undersong.text.language import SAMPLE_SIZE, find_languages
from undersong.text.sample import training_texts
from undersong.trends.window import count_days, local_days, period

ROWS_SHOWN = 5


def inspect_files(inputs: Sequence[str], config: Config) -> dict[str, Any]:
    sources = Sources.find(inputs, config)
    with spool(sources.feed, config.feed, config.partition) as (parts, files):
        parts, checks = screen(parts, sources.contracts["posts"])
        settled, survey = settle(parts), _Survey(config.feed.timezone)
        texts = training_texts(map(survey.take_in, settled), SAMPLE_SIZE)
    return {
        "files": files,
        "skipped_files": [str(path) for path in sources.skipped],
        "rows": account_for(settled),
        "no_text": survey.no_text,
        "quarantine": dict(survey.reasons.most_common()),
        "quarantined_rows": survey.quarantined,
        "broken_rules": [f"{c.rule} ({c.finding})" for c in checks if not c.passed],
        "changed_columns": _changed_columns(files, config),
        "period": survey.period(),
        "languages": list(find_languages(texts, config.model.language)),
        "sample": survey.sample[:ROWS_SHOWN],
    }


def _changed_columns(files: list[dict[str, Any]], config: Config) -> list[str]:
    """Since the workspace's nights, if it has had any."""
    current = Result.current(Workspace(config.workspace))
    if not current or not (current.folder / "state.json").exists():
        return []
    changes = (find_change(current.state.layouts, notes, config.feed) for notes in files)
    return [f"{change.notice} {change.advice or ''}".strip() for change in changes if change]


class _Survey:
    def __init__(self, zone: str) -> None:
        self.zone = zone
        self.days: Counter[str] = Counter()
        self.no_text = 0
        self.ends: list[pd.Series] = []
        self.reasons: Counter[str] = Counter()
        self.quarantined: list[dict[str, Any]] = []
        self.sample: list[dict[str, str]] = []

    def take_in(self, part: Settled) -> pa.Array:
        """Returns the part's cleaned posts."""
        for row in part.rows([QUARANTINED], ["file", "line", "problem"]).to_pylist():
            row["reason"] = row.pop("problem")
            self.reasons[row["reason"]] += 1
            if self.reasons[row["reason"]] <= ROWS_SHOWN:
                self.quarantined.append(row)
        posts = part.rows([POST], ["text", "time"])
        texts, times = posts["text"], posts["time"].to_pandas()
        cleaned = clean(texts)
        self.no_text += pc.equal(cleaned, "").true_count
        self.days.update(count_days(times, self.zone))
        by_day = times.groupby(local_days(times, self.zone))
        self.ends += [by_day.min(), by_day.max()]
        self.sample += pa.table({"text": texts, "cleaned": cleaned})[:ROWS_SHOWN].to_pylist()
        return cleaned

    def period(self) -> list[str] | None:
        """The first and the last time, as a run would take them: without stray dates."""
        if not (days := period(self.days, self.zone, datetime.now(UTC))):
            return None
        ends = pd.concat(self.ends)
        return [ends.min().isoformat(), ends[ends.index <= days.last].max().isoformat()]
