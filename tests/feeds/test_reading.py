import csv
import gzip
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from undersong import read_posts
from undersong.feeds.export import export
from undersong.feeds.reading import read_chunks
from undersong.feeds.settings import FeedSettings

POSTS = pd.DataFrame(
    {
        "Tweet ID": [1900000000000000001, 1900000000000000002, 1900000000000000003],
        "created_at": ["2026-03-02T09:15:00Z", "2026-03-13T10:15:00+01:00", None],
        "username": ["ann", "bo", None],
        "Full Text": ['He said "soon", twice', "NA", "two\nlines in Zürich"],
    }
)
WRITERS = {
    "a.csv": lambda path: POSTS.to_csv(path, index=False),
    "excel.CSV": lambda path: POSTS.to_csv(
        path, sep=";", encoding="utf-8-sig", lineterminator="\r\n"
    ),
    "a.csv.gz": lambda path: POSTS.to_csv(path, index=False),
    "titled.csv": lambda path: path.write_text(
        "Title,Mentions\n\n" + POSTS.to_csv(index=False) + ",,,\n"
    ),
    "a.tsv": lambda path: POSTS.to_csv(path, sep="\t", index=False),
    "a.jsonl": lambda path: POSTS.to_json(path, orient="records", lines=True),
    "a.parquet": POSTS.to_parquet,
}


def saved(folder, content, name="feed.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_posts(tmp_path, name):
    WRITERS[name](tmp_path / name)
    posts = read_posts(tmp_path / name)
    assert posts.id.tolist() == POSTS["Tweet ID"].astype(str).tolist()
    assert posts.text.tolist() == POSTS["Full Text"].tolist()
    assert posts.author.dropna().tolist() == ["ann", "bo"]
    assert list(map(str, posts.time)) == [
        "2026-03-02 09:15:00+00:00",
        "2026-03-13 09:15:00+00:00",
        "NaT",
    ]


def test_folders_and_globs_count_an_overlap_once_and_skip_results(tmp_path):
    (tmp_path / "day").mkdir()
    (tmp_path / "results").mkdir()
    WRITERS["a.csv"](tmp_path / "a.csv")
    WRITERS["a.jsonl"](tmp_path / "day" / "a.jsonl")
    saved(tmp_path, "x", "notes.pdf")
    saved(tmp_path / "results", "{}", "undersong-workspace.json")
    saved(tmp_path / "results", "text\nan old result")
    for inputs in (tmp_path, f"{tmp_path}/**/*", [tmp_path / "a.csv", tmp_path / "day"]):
        assert len(read_posts(inputs)) == 3


def test_copies_without_ids_all_count_and_keep_their_ids_in_any_order(tmp_path):
    first = read_posts(saved(tmp_path, "thanks\n\nlate\nthanks\n", "a.txt"))
    second = read_posts(saved(tmp_path, "late\r\nthanks\r\nthanks", "b.txt"))
    assert first.id.nunique() == 3
    assert sorted(first[["id", "text"]].to_numpy().tolist()) == sorted(
        second[["id", "text"]].to_numpy().tolist()
    )


def test_damaged_ids_delete_nothing(tmp_path):
    assert len(read_posts(saved(tmp_path, "id,text\n1.9E+18,same\n1.9E+18,same\n7,a\n7,b\n"))) == 4


def test_a_bad_line_spoils_only_itself(tmp_path):
    content = 'id,text\n1,"never closed\n2,fine\n3,too,many\n4,"quoted"\n5\n6,\n'
    rows = next(read_chunks(saved(tmp_path, content), FeedSettings(), {})).to_pandas()
    assert rows.line.tolist() == [2, 3, 4, 5, 6, 7]
    assert rows.text.tolist() == ['"never closed', "fine", "3,too,many", "quoted", "5", ""]
    assert rows.problem.notna().tolist() == [False, False, True, False, True, False]


def test_json_lines_with_nested_fields_and_bad_lines(tmp_path):
    good = json.dumps({"text": "cut \ud83d", "user": {"screen_name": "ann"}})
    content = "\n".join([good, '{"text": "cut of', good, '{"limit": 1}', '{"text": null}'])
    rows = next(read_chunks(saved(tmp_path, content, "a.jsonl"), FeedSettings(), {})).to_pandas()
    assert (rows.text[0], rows.author[0]) == ("cut ", "ann")
    assert rows.problem.fillna("").tolist() == ["", "not a JSON object", "", "no text field", ""]


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-25 10:15:00",
        "2026-03-25 02:15:00 -0700",
        "2026-03-25 09:15:00 UTC",
        "25/03/2026 10:15",
        "3/25/2026 10:15",
        "Wed Mar 25 09:15:00 +0000 2026",
        "1774430100",
        "1774430100000",
        "1774430100000000000",
    ],
)
def test_times(tmp_path, written):
    posts = read_posts(saved(tmp_path, f"date,text\n{written},a"), timezone="Europe/Berlin")
    assert posts.time[0] == pd.Timestamp("2026-03-25 09:15Z")


def test_an_option_settles_ambiguous_dates(tmp_path):
    path = saved(tmp_path, "date,text\n02/03/2026,a\n")
    with pytest.raises(ValueError, match=r"ambiguous.*--time-format"):
        read_posts(path)
    assert read_posts(path, time_format="%d/%m/%Y").time[0].month == 3


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,likes\n1,2\n", "--text; it has 'id', 'likes'"),
        ("a.csv", "id,text\n", "no posts"),
        ("a.csv", "", "no posts"),
        ("a.csv", "id,text\n1,a,b\n2,c,d\n3,e\n", "most of its rows are bad"),
        ("a.csv.gz", gzip.compress(b"text\n" + b"post\n" * 99)[:-9], "Cannot read"),
        ("a.parquet", "not parquet", "Cannot read"),
        ("a.doc", "text", "formats are"),
    ],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_posts(saved(tmp_path, content, name))


@given(
    st.lists(st.text('ab ,;"\t\r\n|é', min_size=1), min_size=1, max_size=6), st.sampled_from(",;\t")
)
def test_whatever_a_csv_writer_writes_is_read_back(tmp_path_factory, texts, delimiter):
    path = tmp_path_factory.mktemp("csv") / "a.csv"
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    assert read_posts(path).text.tolist() == texts


def test_exports_for_spreadsheets_hold_no_formulas(tmp_path):
    export(
        [pd.DataFrame({"text": ["=1+1", "@ann hi", " -2", "a=b"], "topic": -1})], tmp_path / "a.csv"
    )
    written = pd.read_csv(tmp_path / "a.csv")
    assert written.text.tolist() == ["'=1+1", "'@ann hi", "' -2", "a=b"]
    assert written.topic.tolist() == [-1] * 4


def test_deletions_reach_across_files_and_spare_posts_that_only_share_an_id(tmp_path):
    saved(tmp_path, "id,time,text\n1,2026-03-02,a\n2,2026-03-02,b\n3,2026-03-02,c\n", "a.csv")
    saved(tmp_path, "id,time,text\n2,2026-03-02,[deleted]\n3,2026-03-09,[deleted]\n", "b.csv")
    saved(tmp_path, "id,text,deleted\n1,,true\n4,d,false\n", "c.csv")
    assert read_posts(tmp_path).text.tolist() == ["c", "d"]


def test_overlapping_deliveries_without_ids_count_once_by_their_times(tmp_path):
    twice = "time,text\n2026-03-02 09:00,thanks\n2026-03-02 09:00,thanks\n"
    saved(tmp_path, twice, "a.csv")
    saved(tmp_path, twice + "2026-03-03 09:00,thanks\n", "b.csv")
    assert len(read_posts(tmp_path)) == 3


@pytest.mark.parametrize(
    ("mark", "deletes"),
    [
        *((mark, True) for mark in ("TRUE", "1", "1.0", "2026-03-02 09:00", "1774430100")),
        *(
            (mark, False)
            for mark in ("", "0.0", "false", "NA", "\\N", "NaT", "0000-00-00 00:00:00")
        ),
    ],
)
def test_only_a_plain_mark_deletes(tmp_path, mark, deletes):
    assert (
        len(read_posts(saved(tmp_path, f"id,text,deleted_at\n1,a,{mark}\n2,b,\n"))) == 2 - deletes
    )


def test_a_notice_of_deletion_needs_no_text(tmp_path):
    lines = [
        {"id": 1, "text": "a"},
        {"id": 2, "text": "b"},
        {"id": 3, "text": "c"},
        {"id": 1, "gone": True},
    ]
    saved(tmp_path, "\n".join(map(json.dumps, lines)), "a.jsonl")
    saved(tmp_path, "id,gone\n2,yes\n", "b.csv")
    assert read_posts(tmp_path, deleted="gone").text.tolist() == ["c"]
    with pytest.raises(ValueError, match="'goen'"):
        read_posts(tmp_path / "a.jsonl", deleted="goen")


@pytest.mark.parametrize("never", ["9999-12-31T23:59:59Z", "0001-01-01 00:00:00"])
@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Europe/Berlin"])
def test_a_stand_in_date_is_unreadable(tmp_path, never, zone):
    path = saved(tmp_path, f"date,text\n2026-03-02,a\n2026-03-03,b\n{never},c\n")
    assert read_posts(path, timezone=zone).text.tolist() == ["a", "b"]


def test_a_missing_header_does_not_put_a_post_in_the_message(tmp_path):
    with pytest.raises(ValueError, match="--text") as error:
        read_posts(saved(tmp_path, "7,my bag is lost,我的行李丢了请联系我\n"))
    assert not {"bag", "行"} & {*str(error.value).split(), *str(error.value)}
