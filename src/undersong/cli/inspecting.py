"""What a run would read and skip, and why. Trains nothing and keeps nothing."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from undersong.contracts.screening import Screened, screen
from undersong.feeds.settling.accounting import account_for
from undersong.feeds.settling.spooling import spool
from undersong.settings.config import Config
from undersong.store.sources import Sources
from undersong.text.clean import clean
from undersong.text.language import SAMPLE_SIZE, find_languages
from undersong.text.sample import training_texts

ROWS_SHOWN = 5


def inspect_files(inputs: Sequence[str], config: Config) -> dict[str, Any]:
    sources = Sources.find(inputs, config)
    with spool(sources.feed, config.feed, config.partition) as (parts, files):
        screened, checks = screen(parts, sources.contracts["posts"])
        survey = _Survey()
        texts = training_texts(map(survey.take_in, screened), SAMPLE_SIZE)
    times = pd.Series(survey.ends).dropna()
    return {
        "files": files,
        "skipped_files": [str(path) for path in sources.skipped],
        "rows": account_for(part.outcome for part in screened),
        "no_text": survey.no_text,
        "quarantine": dict(survey.reasons.most_common()),
        "quarantined_rows": survey.quarantined,
        "broken_rules": [f"{c.rule} ({c.finding})" for c in checks if not c.passed],
        "period": [times.min().isoformat(), times.max().isoformat()] if len(times) else None,
        "languages": find_languages(texts, config.model.language),
        "sample": survey.sample[:ROWS_SHOWN],
    }


class _Survey:
    def __init__(self) -> None:
        self.no_text = 0
        self.ends: list[pd.Timestamp] = []
        self.reasons: Counter[str] = Counter()
        self.quarantined: list[dict[str, Any]] = []
        self.sample: list[dict[str, str]] = []

    def take_in(self, part: Screened) -> pa.Array:
        """Returns the part's cleaned posts."""
        rows = part.sorted_rows()
        for row in rows["quarantined"].select(["file", "line", "problem"]).to_pylist():
            row["reason"] = row.pop("problem")
            self.reasons[row["reason"]] += 1
            if self.reasons[row["reason"]] <= ROWS_SHOWN:
                self.quarantined.append(row)
        texts = rows["post"]["text"]
        cleaned = clean(texts)
        self.no_text += pc.equal(cleaned, "").true_count
        self.ends += rows["post"]["time"].to_pandas().agg(["min", "max"]).tolist()
        self.sample += pa.table({"text": texts, "cleaned": cleaned})[:ROWS_SHOWN].to_pylist()
        return cleaned
