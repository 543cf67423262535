"""JSON as people lay it out, of any length, with fields that come and go."""

import json

import pandas as pd
import pytest
from feed_files import json_lines, notes_of, rows_of, saved
from platform_records import ISO, SECRET, activity, chat, message, v1

from undersong import InputError, read_posts

LONG_ID = 123456789012345678901234567890
RECORDS = [{"id": LONG_ID + n, "text": f"post {n}, ok", "n": 0.5} for n in range(40)]
LINES = list(map(json.dumps, RECORDS))


@pytest.fixture(params=["whole", "streamed"])
def _any_length(request, monkeypatch):
    if request.param == "streamed":
        for module in ("json_values", "json_documents"):
            monkeypatch.setattr(f"undersong.feeds.formats.{module}.RECORD_BYTES", 1000)


@pytest.mark.usefixtures("_any_length")
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2) + ";",
        json.dumps(RECORDS[:9], indent=1) + json.dumps(RECORDS[9:], indent=1),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        "[\n" + ",\n".join(LINES) + "\n]",
        ",\n".join(LINES),
        "\r".join(LINES),
        "".join(LINES),
        json.dumps(RECORDS).replace("0.5", "NaN"),
        json.dumps(RECORDS).replace('ok"', 'ok\\ud83d"'),
    ],
    ids="array script arrays jq items commas returns joined nan half-emoji".split(),
)
def test_every_layout_gives_the_same_posts_with_every_digit(tmp_path, content):
    rows = rows_of(saved(tmp_path, content, "a.json"), block=100)
    assert rows.id.tolist() == [str(record["id"]) for record in RECORDS]
    assert rows.text.tolist() == [record["text"] for record in RECORDS]


@pytest.mark.usefixtures("_any_length")
def test_a_text_that_looks_like_a_fault_is_left_alone(tmp_path):
    texts = ['it says "a": NaN, [NaN]', "an escape: \\ud83d", "🙂"] * 20
    path = saved(tmp_path, json.dumps([{"text": text} for text in texts]), "a.json")
    assert rows_of(path, block=100).text.tolist() == texts


@pytest.mark.usefixtures("_any_length")
def test_an_array_may_end_in_a_comma_and_hold_raw_tabs_and_bad_bytes(tmp_path):
    content = '[{"text": "é\tü ö"},\n{"text": "à"},{"text": "è"},\n{"text": "?"},\n]'.encode()
    rows = rows_of(saved(tmp_path, content.replace(b"?", b"\xff"), "a.json"))
    assert (rows.text[0], rows.problem.notna().tolist()) == ("é\tü ö", [False] * 3 + [True])


@pytest.mark.usefixtures("_any_length")
@pytest.mark.parametrize("end", [-1, -30])
@pytest.mark.parametrize("document", [RECORDS, chat(1, *(message(n, "a") for n in range(40)))])
def test_a_cut_off_document_is_refused(tmp_path, document, end):
    with pytest.raises(InputError, match="cut off"):
        rows_of(saved(tmp_path, json.dumps(document, indent=0)[:end], "a.json"), block=100)


def test_a_wrapper_with_an_item_on_each_line_is_a_document(tmp_path):
    rows = rows_of(saved(tmp_path, '{"results": [\n' + ",\n".join(LINES) + "\n]}", "a.json"))
    assert rows.text.tolist() == [record["text"] for record in RECORDS]


def test_a_bad_first_line_spoils_only_itself(tmp_path):
    rows = rows_of(saved(tmp_path, "\n".join([LINES[0][:9], *LINES]), "a.jsonl"))
    assert rows.problem.notna().tolist() == [True] + [False] * 40


@pytest.mark.usefixtures("_any_length")
@pytest.mark.parametrize("indent", [None, 1])
def test_an_export_may_be_longer_than_a_record(tmp_path, indent):
    def messages(text):
        return (message(n, [text, {"type": "bold", "text": "!"}]) for n in range(30))

    chats = [chat(1, *messages("a")), chat(2, *messages(SECRET), kind="personal_chat")]
    account = {
        "about": "",
        "chats": {"list": chats},
        "left_chats": {"list": [chat(3, *messages("b"))]},
    }
    outbox = {"type": "OrderedCollection", "orderedItems": [activity(n, "c") for n in range(30)]}
    for export, texts in [(chats[0], ["a!"]), (account, ["a!", "", "b!"]), (outbox, ["c"])]:
        rows = rows_of(saved(tmp_path, json.dumps(export, indent=indent), "a.json"), block=100)
        assert rows.text.tolist() == [text for text in texts for _ in range(30)]
        assert rows.id[~rows.skipped].is_unique


@pytest.mark.parametrize(
    ("role", "field", "value"),
    [
        ("id", {"post_id": 9}, "9"),
        ("text", {"full_text": "whole"}, "whole"),
        ("time", {"created_at": ISO}, pd.Timestamp(ISO)),
        ("author", {"user": {"screen_name": "ann"}}, "ann"),
        ("label", {"label": 0}, "0"),
        ("deleted", {"is_deleted": True}, True),
    ],
)
def test_a_field_counts_wherever_it_first_appears(tmp_path, role, field, value):
    early = {"text": "a", "user": {}, "deleted": False}
    rows = rows_of(json_lines(tmp_path, *[early] * 100, early | field, early), block=100)
    assert (rows[role][100], rows.text[101]) == (value, "a")


def test_an_option_may_name_a_field_that_first_appears_late(tmp_path):
    for post in ({"text": "a"}, v1(1, "a")):
        path = json_lines(tmp_path, *[post] * 100, post | {"about": {"topic": "rail"}})
        assert rows_of(path, block=100, label="about.topic").label[100] == "rail"


def test_a_late_mark_deletes_an_early_post(tmp_path):
    posts = [{"id": n, "text": "a"} for n in range(5100)]
    path = json_lines(
        tmp_path, *posts, {"id": 7, "text": "a", "deleted": True}, {"id": 8, "deleted": 1}
    )
    assert len(read_posts(path)) == 5098


def test_plain_fields_are_noted_and_a_platforms_are_not(tmp_path):
    wide = {"text": "a", "user": {"name": "ann"}} | {f"n{n}": n for n in range(200)}
    notes = notes_of(json_lines(tmp_path, wide))
    assert (notes["header"][:3], len(notes["header"])) == (["text", "user.name", "n0"], 100)
    assert notes["columns"] == {"text": "text", "author": "user.name"}
    assert "header" not in notes_of(json_lines(tmp_path, v1(1, "a")))


def test_an_endless_number_is_refused(tmp_path):
    content = '{\n"text": "a", "n": ' + "9" * 5000 + '\n}{\n"text": "b"\n}'
    with pytest.raises(InputError, match="damaged"):
        read_posts(saved(tmp_path, content, "a.json"))


def test_a_document_that_is_nested_without_end_is_refused(tmp_path):
    with pytest.raises(InputError, match="nested too deeply"):
        read_posts(saved(tmp_path, '[{"text": "a"}, ' + "[" * 11_000 + "]" * 11_001, "a.json"))
