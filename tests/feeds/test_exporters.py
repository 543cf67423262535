"""Platforms' posts, saved as tables by the tools that people use."""

import pandas as pd
import pytest
from feed_files import notes_of, rows_of, saved

from undersong import read_posts

SECRET = "for your eyes only"


@pytest.fixture(params=["csv", "parquet", "xlsx"])
def table(request, tmp_path):
    def write(columns):
        frame, path = pd.DataFrame(columns), tmp_path / f"a.{request.param}"
        getattr(frame, f"to_{request.param}".replace("xlsx", "excel"))(path, index=False)
        return path

    return write


@pytest.mark.parametrize(
    ("signs", "text"),
    [
        (["conversation_id", "author.username"], "see C:\new"),
        (["__twarc.version"], "see C:\new"),
        (["referenced_tweets.quoted.id"], "see C:\new"),
        (["conversation_id", "author_username"], r"see C:\new"),
        ([], r"see C:\new"),
    ],
)
def test_line_breaks_are_unescaped_only_where_twarc_wrote_the_file(table, signs, text):
    path = table({"id": "1", "text": [r"see C:\new"]} | dict.fromkeys(signs, "7"))
    assert read_posts(path).text.tolist() == [text]


@pytest.mark.parametrize(
    "column",
    ["referenced_tweets.retweeted.id", "retweeted_status.id_str", "Retweet ID", "reblog.id"],
)
def test_a_repost_is_deleted_with_its_original(table, tmp_path, column):
    path = table({"id": ["2", "3", "4"], "text": ["gone", "a", "b"], column: ["1", None, "0"]})
    assert [None if ids is None else list(ids) for ids in rows_of(path).deleted_with] == [
        ["1"],
        None,
        None,
    ]
    saved(tmp_path, "id,deleted\n1,true\n", "deletions.csv")
    assert read_posts(tmp_path).text.tolist() == ["a", "b"]


@pytest.mark.parametrize(
    "columns",
    [
        {"visibility": ["direct", "public"], "account.username": "ann"},
        {"status.visibility": ["private", "unlisted"], "status.uri": "x"},
        {"reblog.visibility": ["private", None], "uri": "x"},
        {"author.protected": [True, False], "author_id": "1"},
        {"retweeted_status.user.protected": [True, None], "id_str": "1"},
        {"protected": ["TRUE", "FALSE"], "screen_name": "ann"},
        {"dm_conversation_id": ["1-2", None]},
        {"subreddit_type": ["private", "public"]},
        {"was_comment": [False, None]},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_private_posts_are_skipped(table, columns):
    path = table({"text": [SECRET, "open"]} | columns)
    rows = rows_of(path)
    assert (rows.text.tolist(), rows.skipped.tolist()) == (["", "open"], [True, False])
    assert len(read_posts(path, platform="none")) == 2


def test_a_ticket_that_is_private_or_protected_is_a_post(table):
    assert len(read_posts(table({"text": ["a"], "visibility": "private", "protected": True}))) == 1


def test_a_bad_row_that_may_be_private_is_quarantined_without_its_content(tmp_path):
    rows = rows_of(saved(tmp_path, f"text,user.protected,id_str\na,false,1\n{SECRET},true\n"))
    assert rows.text.tolist() == ["a", "(withheld)"]


SUBMISSIONS = {
    "title": ["Ferry", "Link", "Gone", "[ Removed by Reddit ]", "Gone too"],
    "selftext": ["late &amp; full", None, "[removed]", None, "[ Removed by moderator ]"],
}


def test_a_reddit_submission_is_its_title_and_text_if_it_has_an_id(table):
    path = table(SUBMISSIONS | {"id": list("abcde")})
    assert rows_of(path).text.tolist() == ["Ferry\n\nlate & full", "Link", *["[deleted]"] * 3]
    assert read_posts(path, text="title").text.tolist() == ["Ferry", "Link"]
    assert read_posts(table(SUBMISSIONS)).text.tolist() == ["Ferry", "Link"]


def test_reddits_comments_and_submissions_share_a_table(table):
    columns = {"id": ["a", "b"], "body": ["Agreed", None], "title": "Ferry", "selftext": "late"}
    assert read_posts(table(columns)).text.tolist() == ["Agreed", "Ferry\n\nlate"]


@pytest.mark.parametrize(
    "columns",
    [
        {"Page Created": "2012-05-01 10:00:00", "Post Created": "2026-03-01 11:00:00 CET"},
        {"Post Created Date": "2026-03-01", "Post Created Time": "10:00:00"},
        {"creation_time": "2026-03-01T10:00:00+00:00"},
        {"tweet_time": "2026-03-01 10:00"},
        {"createTimeISO": "2026-03-01T10:00:00.000Z"},
        {"create_time": 1772359200},
    ],
    ids=lambda columns: next(iter(columns)),
)
def test_exporters_names_for_the_time(table, columns):
    posts = read_posts(table({"Message": ["a"]} | columns))
    assert posts.time.tolist() == [pd.Timestamp("2026-03-01T10:00Z")]


def test_a_rare_name_for_the_author_counts_only_where_no_id_is_made_from_it(table):
    columns = {"rawContent": ["a"], "user.username": "ann"}
    assert "author" not in notes_of(table(columns))["columns"]
    assert read_posts(table(columns | {"id": "1"})).author.tolist() == ["ann"]
