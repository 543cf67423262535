import tracemalloc
from collections import Counter
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from undersong.feeds.schema import POST_COLUMNS, ROW_SCHEMA, TEXT
from undersong.feeds.settling.fates import reconcile
from undersong.feeds.settling.hashing import hash_rows

TIMES = [None, datetime(2026, 3, 2, tzinfo=UTC), datetime(2026, 3, 3, tzinfo=UTC)]
RARELY = [False] * 7 + [True]


def rows(**choices):
    choices = {
        "id": [None, "1", "2"],
        "text": ["a", "a", "é\0b", "[deleted]"],
        "time": TIMES,
        "author": [None, "ann"],
        "label": [None],
        "file": ["a.csv", "b.csv"],
        "problem": [None, None, None, "bad"],
        "deleted": RARELY,
        "skipped": [False],
    } | choices
    one = st.fixed_dictionaries({name: st.sampled_from(values) for name, values in choices.items()})
    return st.lists(one, min_size=1, max_size=12)


def settled(records, size):
    table = pa.Table.from_pylist(records, ROW_SCHEMA)
    parts = [table.slice(start, size) for start in range(0, len(table) + 1, size)]
    outcomes = reconcile([part.select for part in parts])
    return pa.concat_tables(
        outcome.apply(part) for outcome, part in zip(outcomes, parts, strict=True)
    )


@given(rows(id=["1", "2", "3"]))
def test_fates_are_those_that_plain_sets_give(records):
    named = {row["id"] for row in records if row["deleted"]}
    blanked = {(row["id"], row["time"]) for row in records if row["text"] == "[deleted]"}
    live = [r for r in records if r["id"] not in named and (r["id"], r["time"]) not in blanked]
    good = [row for row in live if not row["problem"]]
    posts = {}
    for row in sorted(good, key=lambda row: TIMES.index(row["time"]) or 9):
        posts.setdefault((row["id"], row["text"], row["author"]), row["time"])
    found = settled(records, 3).to_pylist()
    assert Counter(row["fate"] for row in found) == Counter(
        post=len(posts),
        duplicates=len(good) - len(posts),
        quarantined=len(live) - len(good),
        deleted=len(records) - len(live),
    )
    assert {
        (r["id"], r["text"], r["author"]): r["time"] for r in found if r["fate"] == "post"
    } == posts


@given(
    rows(
        label=[None, "x", "y"],
        revision=[None, 0, 1],
        identity=[None, "1"],
        depends_on=[None, "2"],
        skipped=RARELY,
    ),
    st.randoms(use_true_random=False),
)
def test_order_and_chunking_change_nothing(records, random):
    def result(table):
        posts = table.filter(pa.compute.equal(table["fate"], "post")).select(POST_COLUMNS)
        return Counter(map(str, posts.to_pylist())), Counter(table["fate"].to_pylist())

    shuffled = random.sample(records, len(records))
    assert result(settled(shuffled, random.randint(1, 4))) == result(settled(records, 99))


def test_made_up_ids_are_those_of_the_first_release():
    post = {"deleted": False, "skipped": False, "file": "a.csv"}
    records = [
        post | {"text": "é", "time": time, "author": author}
        for time in TIMES[:2]
        for author in (None, "ann")
    ] * 2
    frame = pa.Table.from_pylist(records, ROW_SCHEMA).to_pandas()[["text", "time", "author"]]
    contents = pd.util.hash_pandas_object(frame, index=False)
    expected = [f"auto-{content}-{row // 4}" for row, content in enumerate(contents)]
    for size in (1, 8):
        assert settled(records, size)["id"].to_pylist() == expected


@given(st.lists(st.text("ab\0é", max_size=20), min_size=1, max_size=20))
def test_a_hash_depends_on_the_string_alone(texts):
    together = hash_rows(pa.chunked_array([pa.array(["x", *texts], TEXT)[1:]])).tolist()
    assert together == [hash_rows(pa.chunked_array([[text]], TEXT))[0] for text in texts]
    assert len(set(together)) == len(set(texts))


def test_memory_is_a_few_dozen_bytes_a_row_even_if_all_are_repeats():
    size, parts = 5000, 40
    texts = pa.array(np.arange(size)).cast(TEXT)
    columns = {field.name: pa.nulls(size, field.type) for field in ROW_SCHEMA}
    columns |= {"id": texts, "text": texts, "deleted": [False] * size, "skipped": [False] * size}
    tracemalloc.start()
    outcomes = reconcile([pa.table(columns).select] * parts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum((outcome.fates == 0).sum() for outcome in outcomes) == size
    assert peak / (size * parts) < 60
