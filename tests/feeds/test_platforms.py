"""What each platform's records give: its public posts, whole and up to date."""

import json
import shutil

import pandas as pd
import pytest
from feed_files import json_lines, notes_of, rows_of, saved
from hypothesis import given
from hypothesis import strategies as st
from platform_records import (
    EPOCH,
    ISO,
    SECRET,
    TWITTER,
    activity,
    chat,
    comment,
    commit,
    event,
    jetstream_v1,
    jetstream_v2,
    message,
    reddit,
    status,
    thread,
    v1,
    v2,
    view,
)

from undersong import InputError, read_posts


def bluesky(wire):
    return [
        wire(commit("a", "first")),
        wire(commit("a", "second", "update", rev="3kaaaaaaab22a")),
        wire(commit("a", "third", "update", rev="3kaaaaaaaba2a")),
        wire(commit("a", "same key, other account"), "did:example:bo"),
        wire(commit("a", None, "delete", "app.bsky.feed.like")),
        wire(commit("b", "gone")),
        wire(commit("b", None, "delete")),
        wire(commit("c", "of a closed account"), "did:example:cy"),
        {
            "did": "did:example:cy",
            "time_us": 1,
            "kind": "account",
            "account": {"active": False, "status": "deleted"},
        },
    ]


REPOST = {"referenced_tweets": [{"type": "retweeted", "id": "90"}]}
FEEDS = {
    "x-v1": (
        [
            v1(1, "cut…", extended_tweet={"full_text": "long &amp; whole &amp;lt; ?a&copy=1"}),
            v1(2, "RT @bo: cut…", retweeted_status=v1(90, "cut…", full_text="the original")),
            v1(3, "my comment", quoted_status=v1(91, "quoted")),
            v1(4, "tpyo"),
            v1(5, "typo", edit_history={"initial_tweet_id": "4", "edit_tweet_ids": ["4", "5"]}),
            v1(6, "gone"),
            v1(7, "RT @ann: gone", retweeted_status=v1(6, "gone")),
            {"delete": {"status": {"id": 6, "id_str": "6"}, "timestamp_ms": "1"}},
            {"limit": {"track": 12}},
            {"statuses": [v1(8, "found")], "search_metadata": {}},
            v1(9, SECRET, user={"id_str": "8", "protected": True}),
            v1(10, SECRET, recipient_id=8),
            {"direct_message": v1(11, SECRET)},
        ],
        ["long & whole &lt; ?a&copy=1", "the original", "my comment", "typo", "found"],
    ),
    "x-v2": (
        [
            {
                "data": [
                    v2(1, "cut…", note_tweet={"text": "long"}),
                    v2(2, "RT @bo: cu…", **REPOST),
                    v2(3, SECRET, author_id="8"),
                ],
                "includes": {
                    "tweets": [v2(90, "cut…", note_tweet={"text": "the whole original"})],
                    "users": [{"id": "8", "protected": True}],
                },
            },
            {"data": v2(2, "RT @bo: cu…", **REPOST), "matching_rules": []},
            v2(4, "RT @bo: cu…", referenced_tweets=[{"type": "retweeted"} | v2(91, "flattened")]),
            v2(5, "a reply", referenced_tweets=[{"type": "replied_to"} | v2(92, "its parent")]),
            {"data": [v2(9, "tpyo"), v2(10, "tpoy", 9), v2(11, "typo", 9, 10)]},
            {"data": [v2(20, "gone"), v2(21, "gone, edited", 20), v2(22, "gone too")]},
            {"data": {"delete": {"tweet": {"id": "21"}, "event_at": ISO}}},
            {"id": "22", "action": "delete", "created_at": ISO, "reason": "deleted"},
            {"data": [{"id": "30", "event_type": "MessageCreate", "text": SECRET}]},
            {"meta": {"result_count": 0}},
            {"errors": [{"title": "Not Found Error"}]},
        ],
        ["long", "the whole original", "flattened", "a reply", "typo"],
    ),
    "mastodon": (
        [
            status(
                1,
                '<p>a &lt;b&gt;<br />c</p><p><a href="x?a>b"><span>https://</span><span>ex</span>ample.com</a></p>',
            ),
            [
                status(2, "", reblog=status(90, "<p>boosted</p>")),
                status(3, "unlisted", visibility="unlisted"),
            ],
            status(3, "unlisted", id="77", account={"acct": "ann@a.example"}),
            event("update", status(4, "tpyo")),
            event("status.update", status(4, "typo", edited_at="2026-03-02T10:00:00.000Z")),
            event("update", status(5, "gone")),
            status(5, "gone", id="78"),
            status(6, "", reblog=status(5, "gone")),
            event("delete", "105"),
            status(7, SECRET, visibility="direct"),
            status(8, "", reblog=status(91, SECRET, visibility="private")),
            event(
                "notification",
                {"type": "mention", "status": status(9, SECRET, visibility="direct")},
            ),
            {
                "orderedItems": [
                    {"object": {"id": key, "content": text, "published": ISO, "to": [to]}}
                    for key, text, to in [
                        ("a", "from the outbox", "https://www.w3.org/ns/activitystreams#Public"),
                        ("b", SECRET, "https://a.example/users/bo"),
                    ]
                ]
            },
        ],
        ["a <b>\nc\nhttps://example.com", "boosted", "unlisted", "typo", "from the outbox"],
    ),
    "bluesky": (bluesky(jetstream_v1), ["third", "same key, other account"]),
    "bluesky v2": (bluesky(jetstream_v2), ["third", "same key, other account"]),
    "bluesky api": (
        [
            {"posts": [view("a", "searched"), view("b", "gone")], "cursor": "2"},
            {
                "feed": [
                    {
                        "post": view("c", "in a feed", embed={"record": view("x", "quoted")}),
                        "reply": {"root": view("y", "root"), "parent": view("z", "parent")},
                    }
                ]
            },
            {
                "thread": {
                    "post": view("d", "in a thread"),
                    "parent": {"uri": view("b", "")["uri"], "notFound": True},
                    "replies": [
                        {"post": view("e", "a reply"), "replies": []},
                        {"uri": view("f", "")["uri"], "blocked": True},
                    ],
                }
            },
            {
                "thread": [
                    {"uri": view("g", "")["uri"], "depth": 0, "value": {"post": view("g", "flat")}}
                ]
            },
            {
                "records": [
                    {"uri": view("h", "")["uri"], "value": {"text": "stored", "createdAt": ISO}}
                ]
            },
            {
                "notifications": [
                    view("i", "a mention", reason="mention"),
                    view("j", "", uri="at://did:example:bo/app.bsky.feed.like/j", record={}),
                ]
            },
            {"messages": [{"id": "1", "rev": "1", "text": SECRET, "sender": {}, "sentAt": ISO}]},
            {"posts": [], "cursor": "3"},
        ],
        ["searched", "in a feed", "in a thread", "a reply", "flat", "stored", "a mention"],
    ),
    "telegram": (
        [
            chat(
                1,
                message(1, ["a ", {"type": "bold", "text": "bold"}, " word"]),
                message(2, "", type="service", action="pin_message"),
                message(3, "tpyo, at length"),
                message(4, "forwarded", forwarded_from="Bo"),
                message(5, "", poll={"question": "a poll"}),
                message(6, "This message couldn't be displayed on your device due to copyright."),
                {"id": 7, "type": "unsupported"},
            ),
            chat(1, message(3, "typo", edited_unixtime=str(EPOCH + 60))),
            chat(2, message(1, SECRET), kind="personal_chat"),
            chat(3, message(1, SECRET), kind="a kind to come"),
            {
                "about": "Here is the data you requested.",
                "stories": [{"date": ISO, "text": SECRET}],
                "chats": {"list": [chat(4, message(1, SECRET), kind="private_supergroup")]},
                "left_chats": {"list": [chat(5, message(1, "left"), kind="public_supergroup")]},
            },
            {"message": {"message_id": 1, "chat": {"type": "private"}, "text": SECRET}},
        ],
        ["a bold word", "forwarded", "a poll", "typo", "left"],
    ),
    "youtube": (
        [
            {
                "kind": "youtube#commentThreadListResponse",
                "items": [
                    thread(
                        comment("a", "a &lt;b&gt;", textOriginal="a <b>"),
                        comment("a.1", 'it&#39;s<br><a href="https://example.com">1:23</a>'),
                        comment("a.2", "tpyo, at length"),
                    ),
                    thread(comment("b", SECRET), public=False),
                    thread(comment("c", SECRET, moderationStatus="heldForReview")),
                    thread(comment("d", SECRET, moderationStatus="likelySpam")),
                    thread(comment("e", "gone")),
                ],
            },
            {
                "kind": "youtube#commentListResponse",
                "items": [comment("a.2", "typo", updatedAt="2026-03-02T10:00:00Z")],
            },
            comment("e", "gone", moderationStatus="rejected"),
            {"kind": "youtube#commentListResponse", "items": []},
        ],
        ["a <b>", "it's\n1:23", "typo"],
    ),
    "reddit": (
        [
            reddit("a", body="fish &amp; chips", created_utc=str(EPOCH)),
            reddit("a", title="A title", selftext="and more", created_utc=float(EPOCH)),
            reddit("b", title="A link", selftext=""),
            reddit("c", body="tpyo", edited=False),
            reddit("c", body="typo", edited=EPOCH + 60.0),
            reddit("d", body="gone"),
            reddit("d", body="[deleted]", author="[deleted]"),
            reddit("e", title="Gone too", selftext="[removed]"),
            {
                "kind": "Listing",
                "data": {
                    "children": [
                        {"kind": "t1", "data": reddit("f", body="listed", replies="")},
                        {"kind": "more", "data": {}},
                    ]
                },
            },
            {"kind": "t4", "data": reddit("g", body=SECRET)},
            reddit("h", body=SECRET, was_comment=False),
        ],
        ["fish & chips", "A title\n\nand more", "A link", "typo", "listed"],
    ),
}


@pytest.mark.parametrize("name", FEEDS)
def test_a_platform_gives_its_public_posts_whole_and_up_to_date(tmp_path, name):
    records, texts = FEEDS[name]
    path = json_lines(tmp_path, *records)
    posts, rows = read_posts(path), rows_of(path)
    assert posts.text.tolist() == texts
    assert set(posts.time) == {pd.Timestamp(ISO)}
    assert notes_of(path)["platforms"] == name.split()[:1]
    assert set(rows.line) == set(range(1, len(records) + 1))
    assert rows.problem.isna().all()
    assert SECRET not in rows.to_csv()


@given(st.sampled_from(list(FEEDS)), st.randoms(use_true_random=False))
def test_deletions_edits_and_repeats_hold_across_files_in_any_order(tmp_path_factory, name, random):
    records, texts = FEEDS[name]
    records = records + random.sample(records, 3)
    random.shuffle(records)
    folder, half = tmp_path_factory.mktemp("feed"), random.randrange(len(records))
    json_lines(folder, *records[:half], name="a.jsonl")
    saved(folder, json.dumps(records[half:], indent=1), "b.json")
    assert sorted(read_posts(folder).text) == sorted(texts)


def test_platforms_and_tables_mix_in_one_run_and_one_file(tmp_path):
    json_lines(
        tmp_path, v1(1, "a"), v2(1, "a"), status(2, "b"), reddit("c", body="c"), {"text": "d"}
    )
    saved(tmp_path, "id,Beitrag\n9,e\n")
    with pytest.raises(InputError, match="Beitrag"):
        read_posts(tmp_path)
    assert read_posts(tmp_path / "feed.jsonl").text.tolist() == ["a", "b", "c", "d"]
    json_lines(tmp_path, v1(1, "a"))
    assert read_posts(tmp_path, text="Beitrag").text.tolist() == ["e", "a"]


def test_options_name_other_fields_of_a_platforms_post(tmp_path):
    path = json_lines(tmp_path, v1(1, "a &amp; b", lang="en"))
    post = read_posts(path, author="user.screen_name", label="lang", time="none").iloc[0]
    assert (post.text, post.author, post.label, post.time) == ("a & b", "ann", "en", pd.NaT)
    assert read_posts(path, platform="none").text[0] == "a &amp; b"
    with pytest.raises(InputError, match="'lnag'"):
        read_posts(path, label="lnag")


def test_private_posts_stay_out_however_they_are_saved(tmp_path):
    statuses = [status(1, "open"), status(2, SECRET, visibility="direct")]
    saved(tmp_path, json.dumps({"accounts": [], "statuses": statuses}), "search.json")
    saved(tmp_path, "\n".join(map(json.dumps, statuses * 2))[:-9], "cut.jsonl")
    pd.json_normalize(statuses).to_parquet(tmp_path / "flat.parquet")
    for path in tmp_path.iterdir():
        assert SECRET not in rows_of(path).to_csv()
        assert read_posts(path).text.tolist() == ["open"]


def test_one_good_page_does_not_excuse_many_bad_lines(tmp_path):
    page = json.dumps({"data": [v2(number, "a") for number in range(50)]})
    with pytest.raises(InputError, match="most of its rows are bad"):
        read_posts(saved(tmp_path, f"{page}\n{page[:99]}\n{page[:99]}\n", "a.jsonl"))


def test_an_x_archive_gives_only_its_posts_zipped_or_not(tmp_path):
    def part(name, content, *items):
        saved(
            tmp_path / "x/data", f"window.YTD.{content}.part0 = {json.dumps(items, indent=2)}", name
        )

    def tweet(number, text, **fields):
        return {"tweet": {"id_str": str(number), "created_at": TWITTER, "full_text": text} | fields}

    long = "A post that goes on for much longer than the archive shows"
    edit = {"edit": {"initialTweetId": "2"}}
    part(
        "tweets.js",
        "tweets",
        tweet(1, f"{long[:30]}… https://t.co/x"),
        tweet(2, "tpyo"),
        tweet(4, "gone"),
    )
    part("tweets-part1.js", "tweets", tweet(3, "typo", edit_info=edit))
    part("note-tweet.js", "note_tweet", {"noteTweet": {"createdAt": ISO, "core": {"text": long}}})
    part("deleted-tweets.js", "deleted_tweets", tweet(4, "gone"))
    part("twitter-circle-tweet.js", "twitter_circle_tweet", tweet(5, SECRET))
    part("direct-messages.js", "direct_messages", {"text": SECRET})
    for name in ("data/manifest.js", "data/README.txt", "assets/a.json"):
        saved(tmp_path / "x", "no post", name)
    for archive in (tmp_path / "x", shutil.make_archive(tmp_path / "x", "zip", tmp_path / "x")):
        assert sorted(read_posts(archive).text) == [long, "typo"]
    with pytest.raises(InputError, match="no posts"):
        read_posts(tmp_path / "x/data/direct-messages.js")


JSON = st.recursive(
    st.none() | st.booleans() | st.text("a1", max_size=2),
    lambda inner: (
        st.lists(inner, max_size=1)
        | st.dictionaries(st.sampled_from(["id", "text"]), inner, max_size=1)
    ),
    max_leaves=2,
)


@given(
    st.sampled_from([record for records, _ in FEEDS.values() for record in records]),
    JSON,
    st.randoms(use_true_random=False),
)
def test_a_record_with_any_field_spoiled_spoils_no_other(tmp_path_factory, record, junk, random):
    holder = record = json.loads(json.dumps(record))
    while True:
        key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not holder[key] or not isinstance(holder[key], dict | list) or random.random() < 0.3:
            break
        holder = holder[key]
    holder[key] = junk
    rows = rows_of(json_lines(tmp_path_factory.mktemp("feed"), record, *[v1(99, "fine")] * 5))
    assert rows.text[rows.problem.isna()].tolist()[-5:] == ["fine"] * 5
    assert rows.line[0] == 1


def test_a_repost_of_a_protected_account_is_not_read(tmp_path):
    original = v1(1, SECRET, user={"protected": True})
    repost = v2(4, "RT", referenced_tweets=[{"type": "retweeted", "id": "3"}])
    includes = {"tweets": [v2(3, SECRET, author_id="9")], "users": [{"id": "9", "protected": True}]}
    records = [v1(2, "RT", retweeted_status=original), {"data": repost, "includes": includes}]
    assert read_posts(json_lines(tmp_path, *records, v1(5, "a"))).text.tolist() == ["a"]


def test_statuses_saved_with_few_fields_keep_their_privacy(tmp_path):
    statuses = {"url": "", "content": [SECRET, "a"], "visibility": ["direct", "public"]}
    pd.DataFrame(statuses).to_csv(tmp_path / "a.csv")
    pd.DataFrame(statuses).to_json(tmp_path / "a.json", orient="records")
    assert read_posts(tmp_path).text.tolist() == ["a", "a"]


def test_a_scrapers_names_for_time_and_author_are_found(tmp_path):
    record = {"id": 1, "text": "a", "public_metrics": {}, "username": "ann", "date": ISO}
    posts = read_posts(json_lines(tmp_path, record))
    assert (posts.author[0], posts.time[0]) == ("ann", pd.Timestamp(ISO))


def test_globs_into_an_x_archive_give_only_its_posts(tmp_path):
    saved(tmp_path, f"window.YTD.tweets.part0 = {json.dumps([{'tweet': v1(1, 'a')}])}", "tweets.js")
    saved(tmp_path, 'window.__THAR_CONFIG = {"userInfo": {}}', "manifest.js")
    saved(tmp_path, SECRET, "direct_messages_media/note.txt")
    for inputs in (f"{tmp_path}/[dt]*", list(tmp_path.glob("*.js"))):
        assert read_posts(inputs).text.tolist() == ["a"]


@pytest.mark.parametrize(
    ("record", "post_id", "author"),
    [
        (v1(1, "a"), "1", "7"),
        (v2(1, "a"), "1", "7"),
        (status(1, "a"), "https://a.example/users/ann/statuses/1", "ann@a.example"),
        (activity(1, "a"), "https://a.example/1", "https://a.example/users/ann"),
        (jetstream_v1(commit("k", "a")), view("k", "")["uri"], "did:example:ann"),
        (view("k", "a"), "at://did:example:ann/app.bsky.feed.post/k", "did:example:ann"),
        (reddit("k", body="a"), "k", "ann"),
        (chat(5, message(1, "a")), "telegram:5:1", "user7"),
        (comment("Ugk", "a"), "Ugk", "UC7"),
    ],
)
@pytest.mark.parametrize(
    "saving",
    [
        lambda record: record,
        lambda record: {"offset": 1, "value": record},
        lambda record: {"message": "ok", "result": {"found": [[record]]}},
        lambda record: pd.json_normalize(record).to_dict("records"),
    ],
    ids=["bare", "envelope", "page", "flattened"],
)
def test_a_post_is_the_same_however_it_is_wrapped(tmp_path, record, post_id, author, saving):
    posts = read_posts(json_lines(tmp_path, saving(record)))
    assert posts.iloc[:, :4].to_numpy().tolist() == [[post_id, "a", pd.Timestamp(ISO), author]]


def linked(text, shown, address):
    start = text.encode().index(shown.encode())
    index = {"byteStart": start, "byteEnd": start + len(shown.encode())}
    facets = [{"index": index, "features": [{"uri": address}]}]
    return view("a", "", record={"text": text, "facets": facets})


RE = 'RE: <a href="https://b.example/1"><span>https://</span>b.example/1</a>'


@pytest.mark.parametrize(
    ("record", "text"),
    [
        (status(1, f'<p class="quote-inline">{RE}</p><p>Agreed</p>'), "Agreed"),
        (status(1, f'<p>Agreed<span class="quote-inline"><br/><br/>{RE}</span></p>'), "Agreed"),
        (status(1, "Agreed", quote={"quoted_status": status(2, "quoted")}), "Agreed"),
        (status(1, "<p>Again</p>", spoiler_text="Strike <3"), "Strike <3\n\nAgain"),
        (status(1, "", reblog=status(2, "Again", spoiler_text="Strike")), "Strike\n\nAgain"),
        (activity(1, "<p>Again :blob:</p>", summary="Strike"), "Strike\n\nAgain"),
        (status(1, "Hi :blob_cat: at 10:30:45, std::io::x"), "Hi at 10:30:45, std::io::x"),
        (
            linked("é a.example/lo... ok", "a.example/lo...", "https://a.example/long"),
            "é https://a.example/long ok",
        ),
        (linked("the ferry plan", "ferry", "https://a.example/ferry"), "the ferry plan"),
        (reddit("a", body="![gif](giphy|aB3|downsized)"), ""),
        (reddit("a", body="see [the plan](https://a.example/a_(b)) now"), "see the plan now"),
        (reddit("a", body="[Removed my own seat] and sat"), "[Removed my own seat] and sat"),
        (
            v2(1, "@bo's account has been withheld in Examplia…"),
            "@bo's account has been withheld in Examplia…",
        ),
    ],
)
def test_a_text_has_its_authors_words_and_no_markup(tmp_path, record, text):
    assert read_posts(json_lines(tmp_path, record)).text.tolist() == [text]


@pytest.mark.parametrize("post", [v1, v2])
@pytest.mark.parametrize(
    "text",
    [
        "@bo's account has been withheld in Examplia in response to a legal demand. Learn more.",
        "@bo's account is temporarily unavailable because it violates a policy. Learn more.",
        "This Tweet from @bo has been withheld in response to a report from its owner. Learn more.",
        "@bo's account has been withheld in Examplia based on local law(s).",
        "RT @bo: This Post from @bo has been withheld in Examplia based on local la…",
    ],
)
def test_a_notice_in_the_place_of_a_post_is_skipped(tmp_path, post, text):
    assert rows_of(json_lines(tmp_path, post(1, text))).skipped.tolist() == [True]


def test_an_id_of_x_gives_a_missing_time(tmp_path):
    page = {"data": [{"id": "1578466218075312120", "text": "a"}], "meta": {"result_count": 1}}
    path = json_lines(
        tmp_path, page, v1(1578466218075312121, "b", created_at=None), v2(20, "c", created_at=None)
    )
    assert read_posts(path).time.tolist() == [pd.Timestamp("2022-10-07T19:24:07.530Z")] * 2 + [
        pd.NaT
    ]


@pytest.mark.parametrize(
    "record",
    [
        {"type": "Person", "preferredUsername": "ann", "summary": "a profile", "published": ISO},
        {"type": "OrderedCollection", "orderedItems": ["https://b.example/1"]},
        {"orderedItems": [{"type": "Announce", "object": "https://b.example/1"}]},
        {"id": "1", "type": "follow", "created_at": ISO, "account": {"acct": "bo"}},
        {"accounts": [], "statuses": [], "hashtags": []},
        {"ancestors": [], "descendants": []},
        {"feed": []},
        {"about": "Here is the data.", "personal_information": {"bio": "a profile"}},
    ],
)
def test_a_file_with_no_posts_gives_only_skipped_rows(tmp_path, record):
    assert rows_of(json_lines(tmp_path, record)).skipped.tolist() == [True]


def test_a_stated_platform_reads_records_that_lack_its_marks(tmp_path):
    path = json_lines(tmp_path, {"data": [{"id": "1578466218075312120", "text": "a &amp; b"}]})
    post = read_posts(path, platform="x-v2").iloc[0]
    assert (post.text, post.time.year) == ("a & b", 2022)


def test_an_envelope_may_hold_a_posts_label_and_its_mark_of_deletion(tmp_path):
    records = [{"label": "rail", "tweet": v1(1, "a")}, {"deleted": True, "tweet": v1(2, "b")}]
    assert read_posts(json_lines(tmp_path, *records)).label.tolist() == ["rail"]


def test_a_plain_post_is_not_taken_for_what_it_holds(tmp_path):
    records = [
        {"text": "mine", "quoted_status": v1(1, "quoted")},
        {"text": "logged", "meta": {"limit": {"rows": 5}}, "then": {"event": "tap", "payload": ""}},
    ]
    assert read_posts(json_lines(tmp_path, *records)).text.tolist() == ["mine", "logged"]
    chats = {"type": "support_chat", "messages": [{"id": 1, "text": "hello"}]}
    assert read_posts(json_lines(tmp_path, chats)).text.tolist() == ["hello"]


def test_an_unknown_record_among_a_platforms_is_not_lost(tmp_path):
    page = {"results": [v1(1, "a"), {"text": "b"}, {"other": 1}]}
    rows = rows_of(json_lines(tmp_path, page))
    assert (rows.text.tolist(), rows.problem.count()) == (["a", "b", ""], 1)


def test_whole_numbers_saved_with_a_point_change_no_id_and_no_link(tmp_path):
    link = linked("a.example/lo...", "a.example/lo...", "https://a.example/long")
    records = json.loads(json.dumps([chat(5, message(1, "a")), link]), parse_int=float)
    posts = read_posts(json_lines(tmp_path, *records))
    assert (posts.id[0], posts.text[1]) == ("telegram:5:1", "https://a.example/long")


@pytest.mark.parametrize("flatten", [pd.DataFrame, pd.json_normalize])
def test_the_nulls_that_a_table_puts_in_its_gaps_hide_nothing(tmp_path, flatten):
    records = [
        v1(1, "a", event_type="tweet"),
        v1(2, "gone"),
        {"delete": {"status": {"id_str": "2"}}},
        reddit("b", body="b"),
        reddit("c", title="c", selftext=""),
    ]
    flatten(records).to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    assert read_posts(tmp_path).text.tolist() == ["a", "b", "c"]
