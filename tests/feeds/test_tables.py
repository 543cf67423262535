"""Delimited text and workbooks, as people and their tools save them."""

import csv
import io
from datetime import datetime, time
from unittest.mock import patch

import openpyxl
import pandas as pd
import pytest
from feed_files import notes_of, rows_of, saved
from hypothesis import given
from hypothesis import strategies as st

from undersong import InputError, read_posts
from undersong.feeds.formats import delimited


@given(
    texts=st.lists(st.text('ab ,;"\\\t\r\n|é'), min_size=1, max_size=12),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\r\n", "\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    block=st.sampled_from([4, 1000]),
)
def test_whatever_a_csv_writer_writes_is_read_back(
    tmp_path_factory, texts, separator, ending, quoting, block
):
    content = ""
    for row in [("text", "id"), *((text, number) for number, text in enumerate(texts))]:
        csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(row)
        content += line.getvalue().removesuffix("\r\n") + ending
    rows = rows_of(saved(tmp_path_factory.mktemp("csv"), content), block)
    assert rows.text.tolist() == texts
    reader = csv.reader(io.StringIO(content, newline=""), delimiter=separator)
    assert rows.line.tolist() == [reader.line_num + 1 for _ in reader][:-1]


@given(
    st.lists(
        st.sampled_from(["1,a\n"] * 9 + ['2,"b\nc"\n', "id,text\n", *'",\n\r a']), max_size=30
    ),
    st.sampled_from([3, 1000]),
)
def test_mending_changes_nothing_in_rows_that_need_none(tmp_path_factory, pieces, block):
    path = saved(tmp_path_factory.mktemp("csv"), "id,text\n" + "0,ok\n" * 30 + "".join(pieces))
    with patch.object(delimited, "quotes_pair_up", return_value=False):
        expected = rows_of(path)
    pd.testing.assert_frame_equal(rows_of(path, block), expected)


@pytest.mark.parametrize(
    "content",
    [
        'sep=;\nID ; Full_Text\n1;"a, ""b"""\n',
        'id, text\n1, "a, ""b"""\n',
        'id,text,\n1,"a, ""b""",\n,,\n',
        'id,text,\n1,"a, ""b"""\n',
        'id,text\n1,"a, ""b""",\n   \n',
        'id,"Full\nText"\n1,"a, ""b"""\n',
        '# Exported today\n"Title\n\nid,text,likes\n,,(count)\n1,"a, ""b""",3\nTotal,,3\n',
        'id,text\n1,"a, \\"b\\""\n',
        'id\ttext\n1\ta, "b"\n',
        '\ufeffid,text\n\ufeffid,text\n1.0,"a, ""b"""',
        'id,text\n="1","a, ""b"""\n',
        'ｉｄ,ＴＥＸＴ\n\'1,"a, ""b"""\n',
    ],
)
def test_layouts(tmp_path, content):
    rows = rows_of(saved(tmp_path, content))
    assert rows[["id", "text"]].to_numpy().tolist() == [["1", 'a, "b"']]
    assert rows.problem.isna().all()


@pytest.mark.parametrize("above", ["", "Title,Mentions\n", "Report,March,2026\n\n"])
def test_a_row_of_data_that_says_post_and_published_is_no_header(tmp_path, above):
    rows = ",type,status\nlate,page,draft\nlost,post,published\nrude,post,draft\n"
    for name in ("text", "title"):
        posts = read_posts(saved(tmp_path, above + name + rows))
        assert posts.text.tolist() == ["late", "lost", "rude"]
    with pytest.raises(InputError, match="--text"):
        read_posts(saved(tmp_path, "Beitrag" + rows))


def test_options_override_the_layout(tmp_path):
    path = saved(tmp_path, "7^late again\n8^lost, too\n")
    posts = read_posts(path, separator="^", header_row=0, id="1", text="2")
    assert posts[["id", "text"]].to_numpy().tolist() == [["7", "late again"], ["8", "lost, too"]]
    path = saved(tmp_path, "id,text,date\nx,y,z\nno,message\n1,a\n")
    assert read_posts(path, header_row=3).text.tolist() == ["a"]


@pytest.mark.parametrize(
    "header",
    [
        "Resource Id,Date,Author,Full Text,Title,Snippet",
        "Document ID,Date,Influencer,Hit Sentence,Headline,Opening Text",
        "UniversalMessageId,CreatedTime,SenderScreenName,Message,SocialNetwork,Permalink",
        "id,published,extra_author_attributes.name,content,title,url",
    ],
)
def test_listening_tools(tmp_path, header):
    posts = read_posts(saved(tmp_path, f"{header}\n7,2026-03-02,ann,late,other,other\n"))
    assert posts.iloc[0, :4].tolist() == ["7", "late", pd.Timestamp("2026-03-02T00:00Z"), "ann"]


def test_quotes_that_never_pair_up_swallow_no_row(tmp_path):
    rows = rows_of(saved(tmp_path, "id,text\n" + 'a","b\n' * 2000), block=100)
    assert rows.line.tolist() == list(range(2, 2002))


def test_two_stray_quotes_do_not_make_one_cell_of_the_rows_between(tmp_path):
    rows = rows_of(saved(tmp_path, 'id,text,user\n1,"open,a\n2,b,c\n3,d,close"\n4,e,f\n'))
    assert rows.text.tolist() == ['"open', "b", "d", "e"]


def test_a_separator_beyond_ascii(tmp_path):
    path = saved(tmp_path, 'id¦text\n1¦"a¦b"\n2¦c, d\n')
    assert read_posts(path, separator="¦").text.tolist() == ["a¦b", "c, d"]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet"])
def test_the_names_of_a_tables_columns_are_noted_and_no_sentence_among_them(tmp_path, name):
    names = ["id", "Full Text", "my bag is lost again", *(f"c{number}" for number in range(120))]
    table = pd.DataFrame([["1"] * len(names)], columns=names)
    write = {"a.csv": table.to_csv, "a.xlsx": table.to_excel, "a.parquet": table.to_parquet}[name]
    write(tmp_path / name, index=False)
    assert notes_of(tmp_path / name)["header"] == names[:2] + names[3:101]


def test_an_option_takes_the_first_of_its_alternatives_that_a_file_has(tmp_path):
    saved(tmp_path, "id,text\n1,old\n", "a.csv")
    saved(tmp_path, "id,text,Verbatim X\n2,other,new\n", "b.csv")
    saved(tmp_path, 'id,text,"verbatim_x,text"\n3,other,exact\n', "c.csv")
    saved(tmp_path, '{"id": 4, "verbatim_x": "json"}', "d.jsonl")
    posts = read_posts(tmp_path, text="verbatim_x,text")
    assert posts.text.tolist() == ["old", "new", "exact", "json"]
    with pytest.raises(InputError, match="no column 'a,b'"):
        read_posts(tmp_path, text="a,b")


@pytest.mark.parametrize("damaged", ["1.9E+18", "1,9E+18", "1900000000000000000"])
def test_a_damaged_id_neither_merges_nor_deletes_posts(tmp_path, damaged):
    saved(tmp_path, f"id;text\n{damaged};same\n{damaged};same\n{damaged};other\n", "a.csv")
    saved(tmp_path, f"id;text;deleted\n{damaged};gone;true\n", "b.csv")
    assert read_posts(tmp_path).text.tolist() == ["same", "same", "other"]
    with pytest.raises(InputError, match="id is missing or damaged"):
        read_posts(saved(tmp_path, f"id;deleted\n{damaged};true\n"))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_gives_every_sheet_of_posts_and_no_other(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx",
        notes=[["Description"], ["Exported today"]],
        march=[
            ["Mentions"],
            [],
            [None, "ID", "Date", "Text"],
            [None, 7, datetime(2026, 3, 2, 9, 15), 404],
            [],
        ],
        april=[["text", "date", "time", "id"], ["b\nc", datetime(2026, 4, 1), time(8), 1.9e18]],
        hidden=[["id", "text"], [9, "draft"]],
    )
    rows = rows_of(path, timezone="Europe/Berlin")
    assert rows.text.tolist() == ["404", "b\nc"]
    assert (rows.id.fillna("").tolist(), rows.line.tolist()) == (["7", ""], [4, 2])
    assert rows.time.dt.strftime("%m-%d %H:%M").tolist() == ["03-02 08:15", "04-01 06:00"]
    assert (notes_of(path)["sheets"], notes_of(path)["skipped_sheets"]) == (
        ["march", "april"],
        ["notes"],
    )
    assert read_posts(path, sheet="hidden").text.tolist() == ["draft"]
    with pytest.raises(InputError, match="Unknown sheet"):
        read_posts(path, sheet="may")


def test_a_workbook_past_its_limits_is_refused(tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "text", "far"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="limit"):
        read_posts(tmp_path / "far.xlsx")
    path = workbook(tmp_path / "a.xlsx", posts=[["text"], *[["a"]] * 2000])
    monkeypatch.setattr("undersong.feeds.formats.workbook.WORKBOOK_BYTES", 2 * path.stat().st_size)
    with pytest.raises(InputError, match="unzipped"):
        read_posts(path)
