"""Run a suite on a table, whole or in parts."""

import copy
import gc
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import great_expectations as gx
import numpy as np
import pandas as pd
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.exceptions import GreatExpectationsError
from great_expectations.execution_engine import pandas_execution_engine
from great_expectations.expectations import expectation as kinds

from undersong.contracts.suites import read_expectations
from undersong.core.errors import ContractError, InputError
from undersong.core.progress import track
from undersong.core.spreading import spread
from undersong.tables.parts import Part

# Row numbers only: results are stored, and must not hold anyone's post.
RESULT_FORMAT = {
    "result_format": "COMPLETE",
    "exclude_unexpected_values": True,
    "partial_unexpected_count": 0,
    "return_unexpected_index_query": False,
}
ABOUT_EACH_ROW = (
    kinds.ColumnMapExpectation,
    kinds.ColumnPairMapExpectation,
    kinds.MulticolumnMapExpectation,
)
ABOUT_OTHER_ROWS = ("to_be_unique", "creasing", "z_scores_to_be_less_than")

# Below this size, a table is fingerprinted once for each rule: six times the rules' own time.
pandas_execution_engine.HASH_THRESHOLD = 0

Rule = kinds.Expectation


@dataclass(frozen=True)
class Check:
    contract: str
    rule: str
    passed: bool
    finding: str
    failing_rows: np.ndarray
    """By their position in the whole table."""


@dataclass(frozen=True)
class _Outcome:
    """Of one rule on some rows."""

    rows: int
    passed: bool
    found: dict[str, Any]
    failing_rows: np.ndarray


def check(table: pd.DataFrame, suite: Path) -> list[Check]:
    """One result per expectation, in the suite's order."""
    rules = _rules(suite)
    return [
        _conclude(suite, rule, [outcome], list(table))
        for rule, outcome in zip(rules, _validate(rules, table), strict=True)
    ]


def check_parts(parts: Sequence[Part], columns: list[str], suite: Path) -> list[Check]:
    """The results of `check`. Only a rule that compares rows has its columns loaded whole."""
    rules = _rules(suite)
    # As plain data, since a worker may not have the suite's file.
    row_rules = [rule for rule in read_expectations(suite) if _is_about_each_row(*_parse([rule]))]
    by_part = spread(partial(_validate_part, row_rules, columns), track(parts, "checking"))
    by_rule = zip(*by_part, strict=True)
    checks = []
    for rule in rules:
        is_done = _is_about_each_row(rule)
        outcomes = next(by_rule) if is_done else _validate([rule], _load(parts, columns, [rule]))
        checks.append(_conclude(suite, rule, outcomes, columns))
    return checks


def require(checks: list[Check]) -> list[dict[str, Any]]:
    """Stop at the first broken rule; otherwise, the results as they go into the summary."""
    for result in checks:
        if not result.passed:
            raise ContractError(
                f"The {result.contract} contract is broken: {result.rule} ({result.finding})."
            )
    return [{"contract": c.contract, "rule": c.rule, "finding": c.finding} for c in checks]


def _rules(suite: Path) -> list[Rule]:
    try:
        return _parse(read_expectations(suite))
    except (GreatExpectationsError, ValueError, TypeError) as error:
        raise InputError(
            f"{suite} holds an invalid expectation: {str(error).splitlines()[0]}"
        ) from error


def _parse(stored: list[dict[str, Any]]) -> list[Rule]:
    logging.getLogger("great_expectations").setLevel(logging.CRITICAL)  # its errors quote values
    return list(gx.ExpectationSuite("rules", copy.deepcopy(stored)).expectations)


def _is_about_each_row(rule: Rule) -> bool:
    return isinstance(rule, ABOUT_EACH_ROW) and not rule.expectation_type.endswith(ABOUT_OTHER_ROWS)


def _validate_part(stored: list[dict[str, Any]], columns: list[str], part: Part) -> list[_Outcome]:
    rules = _parse(stored)
    outcomes = _validate(rules, _load([part], columns, rules))
    gc.collect(1)  # Great Expectations holds the rows in cycles, which would pile up part by part
    return outcomes


def _load(parts: Sequence[Part], columns: list[str], rules: list[Rule]) -> pd.DataFrame:
    """A column that no rule mentions is there by its name alone."""
    mentions = json.dumps([rule.configuration.kwargs for rule in rules], default=str)
    wanted = [name for name in columns if name in mentions] or columns[:1]
    table = pd.concat([part.read(wanted).to_pandas() for part in parts], ignore_index=True)
    return table.reindex(columns=columns, fill_value=False)


def _validate(rules: list[Rule], table: pd.DataFrame) -> list[_Outcome]:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("undersong").add_dataframe_asset("table")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch(
        {"dataframe": table.reset_index(drop=True)}
    )
    outcomes = []
    for rule in rules:
        verdict = batch.validate(rule, result_format=RESULT_FORMAT)
        found = dict(verdict.result)
        failing = np.array(found.pop("unexpected_index_list", None) or [], dtype=np.int64)
        outcomes.append(_Outcome(len(table), bool(verdict.success), found, failing))
    context.data_sources.delete("undersong")  # the context is global, and would keep the rows
    return outcomes


def _conclude(suite: Path, rule: Rule, outcomes: Sequence[_Outcome], columns: list[str]) -> Check:
    def total(count: str) -> int:
        return sum(outcome.found.get(count) or 0 for outcome in outcomes)

    starts = np.cumsum([0, *(outcome.rows for outcome in outcomes)])
    worst = min(outcomes, key=lambda outcome: (outcome.passed, bool(outcome.found)))
    passed = worst.passed
    if "unexpected_count" in worst.found:
        finding = f"{total('unexpected_count'):,} of {starts[-1]:,} rows fail"
        if judged := total("element_count") - total("missing_count"):  # `mostly` is of all parts
            passed = (judged - total("unexpected_count")) / judged >= getattr(rule, "mostly", 1)
    elif isinstance(observed := worst.found.get("observed_value"), int | float):
        finding = f"found {observed:,.6g}"
    elif worst.found or passed:
        finding = "holds" if passed else "does not hold"
    else:  # an expectation that crashes fails without a result
        finding = f"it could not be checked on the columns {', '.join(columns)}"
    about = getattr(rule, "column", None) or "the table"
    name = (rule.description or f"{rule.expectation_type} on {about}").rstrip(".")
    rows = [outcome.failing_rows + start for outcome, start in zip(outcomes, starts, strict=False)]
    return Check(suite.stem, name, passed, finding, np.concatenate(rows))
