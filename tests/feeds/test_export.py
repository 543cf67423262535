import openpyxl
import pandas as pd
import pytest

from undersong import InputError, read_posts
from undersong.feeds import export as exporting
from undersong.feeds.export import export

TEXTS = ["=1+1", "@ann hi", " -2", "a=b", "{=A1}", "https://example.com", "007", "<r><t>a&</t></r>"]
POSTS = pd.DataFrame(
    {
        "id": [str(1900000000000000001 + number) for number in range(len(TEXTS))],
        "time": pd.to_datetime(["2026-03-02T09:15:00Z", None] * 4),
        "text": TEXTS,
        "topic": -1,
    }
)


@pytest.mark.parametrize("suffix", exporting.FORMATS)
def test_chunks_make_one_file(tmp_path, suffix):
    export(iter([POSTS[:0], POSTS[3:5], POSTS[:0], POSTS[5:]]), tmp_path / f"a{suffix}")
    posts = read_posts(tmp_path)
    for column in ("id", "text", "time"):
        assert posts[column].tolist() == POSTS[column][3:].tolist()


def test_a_csv_file_holds_no_formulas(tmp_path):
    export([POSTS.assign(name=POSTS.text.astype("category"))], tmp_path / "a.csv")
    written = pd.read_csv(tmp_path / "a.csv")
    assert (
        written.text.tolist() == written.name.tolist() == ["'=1+1", "'@ann hi", "' -2", *TEXTS[3:]]
    )
    assert set(written.topic) == {-1}


def test_a_workbook_holds_posts_and_ids_as_text(tmp_path):
    export([POSTS], tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    for letter, column in (("A", "id"), ("C", "text")):
        cells = [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet[letter][1:]]
        assert cells == [(value, "s", None) for value in POSTS[column]]


@pytest.mark.parametrize(
    ("chunks", "message"),
    [([POSTS, POSTS], "at most 9 posts"), ([POSTS.assign(text="a" * 32_768)], "32,767 characters")],
)
def test_what_a_sheet_cannot_hold_is_refused_and_the_old_file_kept(
    tmp_path, monkeypatch, chunks, message
):
    monkeypatch.setattr(exporting, "SHEET_ROWS", 10)
    (path := tmp_path / "a.xlsx").write_text("old")
    with pytest.raises(InputError, match=message):
        export(chunks, path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
