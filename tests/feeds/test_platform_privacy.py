"""What a platform has deleted, or keeps private, is never a post."""

import pandas as pd
import pytest
from feed_files import json_lines, rows_of
from platform_records import (
    ISO,
    SECRET,
    activity,
    commit,
    event,
    jetstream_v1,
    jetstream_v2,
    reddit,
    status,
    v1,
    v2,
    view,
)

from undersong import InputError, read_posts
from undersong.feeds.schema import CLOSURE

KEPT = reddit("kept", body="kept")
BO = {"user": {"id_str": "8"}}
OF_X = [
    v1(1, "gone"),
    v1(2, "RT @ann: gone", retweeted_status=v1(1, "gone"), **BO),
    v2(3, "RT @ann: gone", author_id="8", referenced_tweets=[v2(1, "gone", type="retweeted")]),
]
LOST = {"title": "Not Found Error", "resource_type": "tweet", "resource_id": "1"}


@pytest.mark.parametrize(
    "notice",
    [
        {"delete": {"status": {"id": 1}}},
        {"value": {"delete": {"status": {"id_str": "1"}}}},
        {"status_withheld": {"id": 1, "user_id": 7, "withheld_in_countries": ["XY"]}},
        {"drop": {"status": {"id_str": "1"}}},
        {"user_delete": {"id": 7, "timestamp_ms": "1"}},
        {"user_withheld": {"user": {"id_str": "7"}}},
        {"data": {"withheld": {"tweet": {"id": "1"}, "event_at": ISO}}},
        {"data": {"user_protect": {"user": {"id": "7"}, "event_at": ISO}}},
        {"data": {"user_suspend": {"user": {"id": "7"}, "event_at": ISO}}},
        {"id": "7", "action": "delete", "created_at": ISO, "reason": "protected"},
        {"errors": [LOST | {"parameter": "ids"}]},
    ],
)
def test_a_notice_of_x_reaches_the_post_and_its_reposts(tmp_path, notice):
    assert read_posts(json_lines(tmp_path, *OF_X, notice, KEPT)).text.tolist() == ["kept"]


@pytest.mark.parametrize(
    "notice",
    [
        {"delete": {"favorite": {"tweet_id": 1, "user_id": 7}}},
        {"user_delete": {"id": 1}},
        {"user_unprotect": {"id": 7}},
        {"id": "1", "action": "delete", "reason": "scrub_geo"},
        {"errors": [LOST | {"parameter": "ids", "field": "non_public_metrics"}]},
    ],
)
def test_other_notices_of_x_delete_nothing(tmp_path, notice):
    assert len(read_posts(json_lines(tmp_path, *OF_X, notice))) == 3


def test_a_post_names_its_earlier_edits_and_its_account(tmp_path):
    rows = rows_of(json_lines(tmp_path, v2(3, "a", 1, 2), {"user_delete": {"id": 7}}))
    assert {"1", "2", "x-account:7"} <= set(rows.deleted_with[0])
    assert (rows.id[1], rows.revision[1]) == ("x-account:7", CLOSURE)


@pytest.mark.parametrize("options", [{}, {"id": "id"}, {"platform": "none"}])
@pytest.mark.parametrize(
    "notice",
    [
        event("delete", "101"),
        {"type": "Delete", "actor": "ann", "to": [], "object": {"id": status(1, "")["uri"]}},
    ],
)
def test_a_boost_goes_with_an_original_that_was_seen_only_inside_it(tmp_path, notice, options):
    path = json_lines(tmp_path, status(2, "", reblog=status(1, "gone")), notice, status(3, "kept"))
    assert read_posts(path, **options).text.tolist() == ["kept"]


def test_a_deleted_actor_takes_its_notes(tmp_path):
    actor = activity(1, "")["actor"]
    notice = {"type": "Delete", "actor": actor, "to": [], "object": actor}
    path = json_lines(tmp_path, activity(1, "gone"), notice, KEPT)
    assert read_posts(path).text.tolist() == ["kept"]


@pytest.mark.parametrize("wire", [jetstream_v1, jetstream_v2])
@pytest.mark.parametrize(
    ("state", "left"),
    [("deleted", 0), ("takendown", 0), ("suspended", 0), ("deactivated", 0), ("throttled", 2)],
)
def test_a_closed_account_of_bluesky_takes_its_posts(tmp_path, wire, state, left):
    notice = wire({})
    notice.get("payload", notice)["account"] = {"active": False, "status": state}
    assert (
        len(read_posts(json_lines(tmp_path, wire(commit("a", "a")), view("b", "b"), notice)))
        == left
    )


@pytest.mark.parametrize("options", [{}, {"text": "title"}])
@pytest.mark.parametrize(
    "later",
    [
        {"title": "[ Removed by moderator ]"},
        {"title": "[deleted by user]"},
        {"selftext": "[ Removed by Reddit on account of violating the [content policy](/help). ]"},
        {"selftext": "[ Removed by reddit in response to a copyright notice. ]"},
        {"selftext": "\\[removed\\]"},
        {"removed_by_category": "moderator"},
        {"_meta": {"was_deleted_later": True}},
    ],
)
def test_a_removal_on_reddit_deletes_earlier_copies(tmp_path, later, options):
    post = reddit("a", title="gone", selftext="")
    restored = {"removed_by_category": "reddit", "_meta": {"was_initially_deleted": True}}
    path = json_lines(
        tmp_path, post, post | later, reddit("b", title="kept", selftext="", **restored)
    )
    assert read_posts(path, **options).text.tolist() == ["kept"]


def notification(about):
    return {
        "id": "1",
        "type": "mention",
        "created_at": ISO,
        "account": {"acct": "bo"},
        "status": about,
    }


@pytest.mark.parametrize("is_flat", [False, True])
@pytest.mark.parametrize("platform", [None, "none", "mastodon", "reddit"])
@pytest.mark.parametrize("text", [None, "status.content"])
def test_no_option_reaches_a_private_status(tmp_path, text, platform, is_flat):
    records = [
        notification(status(1, "open")),
        notification(status(2, SECRET, visibility="direct")),
        notification(status(3, SECRET, visibility="local")),
        notification({"content": SECRET, "visibility": "private", "url": "https://a.example"}),
        {"id": "4", "unread": True, "last_status": status(4, SECRET, visibility="direct")},
        {"id": "5", "scheduled_at": ISO, "params": {"text": SECRET}},
        activity(6, SECRET, to="https://a.example/users/ann/followers"),
    ]
    if is_flat:
        records = pd.json_normalize(records).to_dict("records")
    rows = rows_of(json_lines(tmp_path, *records), text=text, platform=platform)
    assert (rows.text.tolist(), rows.skipped.sum()) == (["open"] + [""] * 6, 6)
    assert SECRET not in rows.to_csv()


def test_an_option_that_names_a_platforms_own_text_gets_it_without_markup(tmp_path):
    path = json_lines(tmp_path, notification(status(1, "<p>a</p>")))
    assert read_posts(path, text="status.content").text.tolist() == ["a"]


@pytest.mark.parametrize("role", ["text", "label"])
def test_no_option_reaches_into_a_quoted_post(tmp_path, role):
    quote = {"quoted_status": status(2, SECRET, visibility="private")}
    path = json_lines(tmp_path, status(1, "open", quote=quote))
    with pytest.raises(InputError, match="No file has the column"):
        read_posts(path, **{role: "quote.quoted_status.content"})


@pytest.mark.parametrize(
    "record",
    [
        v1(1, SECRET, limited_actions="limit_trusted_friends_tweet"),
        {"id_str": "1", "text": SECRET, "created_at": ISO, "user.protected": True},
        {"text": SECRET, "user": {"screen_name": "bo", "protected": True}},
        {"events": [{"message_create": {"message_data": {"text": SECRET}}}]},
        {"dmConversation": {"messages": [{"messageCreate": {"text": SECRET}}]}},
        {
            "convos": [
                {"lastMessage": {"$type": "chat.bsky.convo.defs#messageView", "text": SECRET}}
            ]
        },
        status(1, SECRET, account={"acct": "bo", "suspended": True}),
        reddit("a", body=SECRET, subreddit_type="private"),
    ],
)
def test_a_private_post_in_any_shape_is_skipped(tmp_path, record):
    rows = rows_of(json_lines(tmp_path, record), platform="none")
    assert (rows.text.tolist(), rows.skipped.tolist()) == ([""], [True])
