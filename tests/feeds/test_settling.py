from collections import Counter
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from feed_files import json_lines, saved
from hypothesis import given
from hypothesis import strategies as st

from undersong import read_posts
from undersong.feeds.schema import POST_COLUMNS, ROW_SCHEMA
from undersong.feeds.settling.deletions import trace_deletions
from undersong.feeds.settling.fates import FATES, settle
from undersong.feeds.settling.made_up_ids import with_contents
from undersong.tables.parts import Part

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
    return pa.concat_tables(
        done.part.read().append_column("fate", pa.array(FATES).take(done.fates))
        for done in settle([Part.of(with_contents(part)) for part in parts])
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
        deleted_with=[None, ["2"]],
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


def test_made_up_ids_never_change(tmp_path):
    """The literals are what the first release gave."""
    labels = ["x", "a long label with many bytes", "é", "b", "", "12345678", "x"]
    copies = saved(tmp_path, "text,label\n" + "".join(f"same é,{label}\n" for label in labels))
    assert read_posts(copies).id.tolist() == [f"auto-8904212624477533167-{n}" for n in "0524631"]
    dated = "text,time,author\nFerry,2026-03-02 10:00,ann\nFerry,2026-03-02 10:00,\n"
    both = [saved(tmp_path, dated, name) for name in ("a.csv", "b.csv")]
    assert read_posts(both).id.tolist() == [
        "auto-10556135510337656008-0",
        "auto-4562420444313224847-0",
    ]


def deleted(*records, known=None):
    blank = {"text": "", "deleted": False}
    table = pa.Table.from_pylist([blank | record for record in records], ROW_SCHEMA)
    positions, tombstones = trace_deletions([Part.of(table)], known)
    return [records[row]["id"] for row in positions], tombstones


POST = {"id": "1", "text": "The ferry is late again " * 6, "time": TIMES[1]}
NOTICE = {"id": "1", "deleted": True}


def test_a_deletion_reaches_edits_and_the_reposts_of_each():
    first, edit = POST | {"revision": 0}, POST | {"id": "2", "identity": "1", "revision": 2}
    reposts = [{"id": f"r{id}", "revision": 0, "deleted_with": [id]} for id in "123"]
    found, _ = deleted(first, edit, *reposts, NOTICE | {"id": "2"})
    assert found == ["1", "2", "r1", "r2", "2"]
    assert deleted(first, *reposts, NOTICE | {"id": "r1"})[0] == ["r1", "r1"]


def test_a_typed_repost_goes_with_its_original_but_the_same_words_of_another_stay():
    typed = {"id": "2", "text": ("RT @ann: " + POST["text"])[:139] + "…"}
    assert deleted(POST, typed, POST | {"id": "3"}, NOTICE)[0] == ["1", "2", "1"]
    assert deleted(POST, typed, typed | {"id": "3"}, NOTICE | {"id": "2"})[0] == ["2", "2"]


def test_reposts_of_reposts_and_crossposts_go_too(tmp_path):
    twice = {"id": "2", "text": "RT @b: RT @a: " + POST["text"]}
    assert deleted(POST, twice, NOTICE)[0] == ["1", "2", "1"]
    post = {"id": "a", "title": "Ferry", "selftext": "", "created_utc": 1772532000}
    cross, removed = (
        post | {"id": "b", "crosspost_parent": "t3_a"},
        post | {"selftext": "[removed]"},
    )
    assert read_posts(
        json_lines(tmp_path, post, cross, post | {"id": "c"}, removed)
    ).id.tolist() == ["c"]


def test_undoing_a_platforms_repost_deletes_no_typed_one():
    original, typed = POST | {"revision": 0}, {"id": "3", "text": "RT @a: " + POST["text"]}
    rows = original, original | {"id": "2", "deleted_with": ["1"]}, typed | {"revision": 0}
    assert deleted(*rows, NOTICE | {"id": "2"})[0] == ["2", "2"]
    assert deleted(*rows, NOTICE)[0] == ["1", "2", "3", "1"]


@pytest.mark.parametrize("platform", ["x", "bluesky"])
def test_an_account_that_comes_back_keeps_its_new_posts(tmp_path, platform):
    def post(text, day):
        time = f"2026-03-0{day}T10:00:00Z"
        if platform == "x":
            return {
                "id": str(day),
                "text": text,
                "created_at": time,
                "author_id": "7",
                "__twarc": {},
            }
        uri = f"at://did:plc:a/app.bsky.feed.post/{day}"
        return {"uri": uri, "record": {"text": text}, "indexedAt": time}

    closed = {
        "x": {"user_protect": {"user": {"id": "7"}, "event_at": "2026-03-03T10:00:00Z"}},
        "bluesky": {
            "did": "did:plc:a",
            "time_us": 1772532000 * 10**6,
            "account": {"status": "deactivated"},
        },
    }
    file = json_lines(tmp_path, post("old", 2), closed[platform], post("new", 4))
    assert read_posts(file).text.tolist() == ["new"]


def test_a_line_that_could_not_be_split_is_found_by_the_id_in_it():
    lines = [{"id": f"auto-{n}-0", "text": f"{n},a,b,c", "problem": "bad"} for n in (1, 2)]
    assert deleted(*lines, NOTICE)[0] == ["auto-1-0", "1"]


def test_tombstones_know_the_post_again_but_not_another_feeds_with_its_id():
    for post in (POST, POST | {"time": None}):
        _, tombstones = deleted(post, NOTICE)
        other = post | {"text": "Something else", "time": post["time"] and TIMES[2]}
        assert (deleted(post, known=tombstones)[0], deleted(other, known=tombstones)[0]) == (
            ["1"],
            [],
        )
        assert "ferry" not in str(tombstones.to_pylist())
