"""Run a suite on a table."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.exceptions import GreatExpectationsError

from undersong.contracts.suites import read_expectations
from undersong.core.errors import ContractError, InputError

# Row numbers only: results are stored, and must not hold anyone's post.
RESULT_FORMAT = {
    "result_format": "COMPLETE",
    "exclude_unexpected_values": True,
    "partial_unexpected_count": 0,
    "return_unexpected_index_query": False,
}


@dataclass(frozen=True)
class Check:
    contract: str
    rule: str
    passed: bool
    finding: str
    failing_rows: list[int]


def check(table: pd.DataFrame, suite: Path) -> list[Check]:
    """One result per expectation, in the suite's order. Rows are named by their position."""
    logging.getLogger("great_expectations").setLevel(logging.CRITICAL)  # its errors quote values
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("undersong").add_dataframe_asset(suite.stem)
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch(
        {"dataframe": table.reset_index(drop=True)}
    )
    try:
        expectations = gx.ExpectationSuite(suite.stem, read_expectations(suite)).expectations
    except (GreatExpectationsError, ValueError, TypeError) as error:
        raise InputError(
            f"{suite} holds an invalid expectation: {str(error).splitlines()[0]}"
        ) from error
    return [
        _summarise(
            suite.stem, expectation, batch.validate(expectation, result_format=RESULT_FORMAT), table
        )
        for expectation in expectations
    ]


def require(checks: list[Check]) -> list[dict[str, Any]]:
    """Stop at the first broken rule; otherwise, the results as they go into the summary."""
    for result in checks:
        if not result.passed:
            raise ContractError(
                f"The {result.contract} contract is broken: {result.rule} ({result.finding})."
            )
    return [{"contract": c.contract, "rule": c.rule, "finding": c.finding} for c in checks]


def _summarise(contract: str, expectation: Any, outcome: Any, table: pd.DataFrame) -> Check:
    column = getattr(expectation, "column", None)
    rule = expectation.description or f"{expectation.expectation_type} on {column or 'the table'}"
    found = outcome.result
    if "unexpected_count" in found:
        finding = f"{found['unexpected_count']:,} of {len(table):,} rows fail"
    elif isinstance(observed := found.get("observed_value"), int | float):
        finding = f"found {observed:,.6g}"
    elif found or outcome.success:
        finding = "holds" if outcome.success else "does not hold"
    else:  # an expectation that crashes fails without a result
        finding = f"it could not be checked on the columns {', '.join(table.columns)}"
    rows = list(found.get("unexpected_index_list") or [])
    return Check(contract, rule.rstrip("."), bool(outcome.success), finding, rows)
