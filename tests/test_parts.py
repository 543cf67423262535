"""However a table is cut into parts, contracts, samples and counts come out the same."""

import gc
import json
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from undersong.contracts.checking import check, check_parts
from undersong.contracts.screening import screen
from undersong.contracts.suites import find_suites
from undersong.feeds.schema import ROW_SCHEMA
from undersong.feeds.settling.fates import QUARANTINED, account_for, settle
from undersong.feeds.settling.made_up_ids import with_contents
from undersong.tables.parts import frames, parts_of, regroup, write_parts
from undersong.topics.examples import add_candidates, choose_examples
from undersong.topics.scoring import score_assignments

RULES = [
    ("expect_column_values_to_be_between", {"column": "n", "max_value": 79, "mostly": 0.8}),
    ("expect_column_values_to_be_between", {"column": "n", "max_value": 78, "mostly": 0.8}),
    ("expect_column_values_to_be_in_set", {"column": "kind", "value_set": ["a"], "mostly": 0.7}),
    ("expect_column_values_to_not_be_null", {"column": "kind", "mostly": 0.5}),
    ("expect_column_values_to_be_unique", {"column": "copy"}),
    ("expect_column_values_to_be_increasing", {"column": "copy"}),
    ("expect_column_pair_values_to_be_equal", {"column_A": "n", "column_B": "copy", "mostly": 0.3}),
    ("expect_column_mean_to_be_between", {"column": "n", "min_value": 49, "max_value": 50}),
    ("expect_table_row_count_to_equal", {"value": 100}),
    ("expect_table_columns_to_match_ordered_list", {"column_list": ["n", "copy", "kind"]}),
    ("expect_table_column_count_to_equal", {"value": 3}),
    ("expect_column_values_to_not_be_null", {"column": "absent"}),
]


def in_parts(table, rows, folder):
    write_parts(folder / "table.parquet", regroup([pa.table(table)], rows))
    return parts_of(folder / "table.parquet")


@given(st.lists(st.integers(0, 12), min_size=1), st.integers(1, 9))
def test_regrouping_keeps_the_order_and_fills_each_part(sizes, rows):
    numbers = np.arange(sum(sizes))
    tables = [pa.table({"n": some}) for some in np.split(numbers, np.cumsum(sizes)[:-1])]
    parts = list(regroup(tables, rows))
    assert pa.concat_tables(parts)["n"].to_pylist() == numbers.tolist()
    assert all(len(part) == rows for part in parts[:-1])


def test_a_contract_in_parts_says_what_great_expectations_says_of_the_whole(tmp_path):
    suite = tmp_path / "suite.json"
    rules = [{"type": kind, "kwargs": settings} for kind, settings in RULES]
    suite.write_text(json.dumps({"expectations": rules}))
    kinds = [None] * 40 + ["a"] * 40 + ["b"] * 20
    table = pd.DataFrame({"n": range(100), "copy": np.arange(100) % 40, "kind": kinds})
    whole, parts = check(table, suite), check_parts(in_parts(table, 40, tmp_path), [*table], suite)
    assert "".join(str(int(result.passed)) for result in parts) == "100100111110"
    for ours, theirs in zip(parts, whole, strict=True):
        assert (ours.passed, ours.finding) == (theirs.passed, theirs.finding)
        assert ours.failing_rows.tolist() == theirs.failing_rows.tolist()


def test_a_checked_part_is_let_go_though_the_collector_does_not_run(tmp_path):
    rule = {"type": "expect_column_values_to_not_be_null", "kwargs": {"column": "text"}}
    (suite := tmp_path / "suite.json").write_text(json.dumps({"expectations": [rule]}))
    parts = in_parts({"text": [f"{n:0100}" for n in range(50_000)]}, 10_000, tmp_path)
    gc.collect()
    gc.disable()
    try:
        before = pa.total_allocated_bytes()
        assert check_parts(parts, ["text"], suite)[0].passed
        assert pa.total_allocated_bytes() - before < 500_000  # half a part
    finally:
        gc.enable()


def test_a_row_that_breaks_a_rule_is_found_in_its_part_among_skipped_rows(tmp_path):
    rows = [
        {"text": f"post {line}", "line": line, "deleted": False, "skipped": line % 3 == 0}
        for line in range(30)
    ]
    rows[19]["text"] *= 10_000
    parts = in_parts(with_contents(pa.Table.from_pylist(rows, ROW_SCHEMA)), 7, tmp_path)
    settled = settle(screen(parts, find_suites(None)["posts"])[0])
    quarantine = pa.concat_tables(part.rows([QUARANTINED]) for part in settled)
    assert quarantine["line"].to_pylist() == [19]
    counts = account_for(settled)
    assert [counts[fate] for fate in ("read", "skipped", "quarantined", "posts")] == [30, 10, 1, 19]


def test_examples_and_scores_do_not_depend_on_the_parts(feed, fitted, tmp_path):
    posts = feed[["text", "label"]].join(fitted.assign(feed.text))
    parts = in_parts(posts, 170, tmp_path)
    assert choose_examples(reduce(add_candidates, frames(parts, *posts), None)) == choose_examples(
        posts
    )
    assert score_assignments(frames(parts, *posts)) == pytest.approx(score_assignments([posts]))
