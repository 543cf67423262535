import bz2
import gzip
import json
import lzma
import shutil
import sys
import zipfile

import pandas as pd
import pytest
from feed_files import json_lines, notes_of, rows_of, saved
from hypothesis import given
from hypothesis import strategies as st

from undersong import InputError, read_posts
from undersong.cli.main import main
from undersong.feeds import limits, reading
from undersong.feeds.files import decoding
from undersong.feeds.files.finding import find_files
from undersong.settings.feed import FeedSettings

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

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
    "a.xlsx": lambda path: POSTS.astype({"Tweet ID": "str"}).to_excel(path),
    "unicode.txt": lambda path: POSTS.to_csv(path, sep="\t", index=False, encoding="utf-16"),
    "lines.txt": lambda path: POSTS.to_json(path, orient="records", lines=True),
    "part-00000": POSTS.to_parquet,
    "array.json": lambda path: POSTS.to_json(path, orient="records"),
    "indented.json": lambda path: POSTS.to_json(path, orient="records", indent=2),
    "wrapped.json": lambda path: POSTS.to_json(path, orient="table", indent=2),
    "unpacked.csv.gz": lambda path: POSTS.to_csv(path, index=False, compression=None),
    "a.csv.zip": lambda path: POSTS.to_csv(path, index=False),
}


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
    rows = rows_of(saved(tmp_path, content))
    assert rows.line.tolist() == [2, 3, 4, 5, 6, 7]
    assert rows.text.tolist() == ['"never closed', "fine", "3,too,many", "quoted", "5", ""]
    assert rows.problem.notna().tolist() == [False, False, True, False, True, False]


def test_json_lines_with_nested_fields_and_bad_lines(tmp_path):
    good = json.dumps({"text": "cut \ud83d", "user": {"screen_name": "ann"}})
    content = "\n".join([good, '{"text": "cut of', good, '{"limit": 1}', '{"text": null}'])
    rows = rows_of(saved(tmp_path, content, "a.jsonl"))
    assert (rows.text[0], rows.author[0]) == ("cut ", "ann")
    assert rows.problem.fillna("").tolist() == ["", "not a JSON object", "", "no text field", ""]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,likes\n1,2\n", "--text; it has 'id', 'likes'"),
        ("a.csv", "id,text\n", "no posts"),
        ("a.csv", "", "no posts"),
        ("a.csv", "id,text\n1,a,b\n2,c,d\n3,e\n", "most of its rows are bad"),
        ("a.csv.gz", gzip.compress(b"text\n" + b"post\n" * 99, mtime=0)[:-9], "Cannot read"),
        ("a.parquet", "not parquet", "Cannot read"),
        ("a.doc", "text", "formats are"),
    ],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_posts(saved(tmp_path, content, name))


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


@pytest.mark.parametrize("row", ["7,my bag is lost,我的行李丢了请联系我", "neg,the bag broke"])
def test_a_missing_header_does_not_put_a_post_in_a_stored_message(tmp_path, row):
    with pytest.raises(ValueError, match="--text") as error:
        reading.gather_posts([saved(tmp_path, row)], FeedSettings())
    assert not {"bag", "行"} & {*str(error.value).split(), *str(error.value)}


def test_unfamiliar_columns_are_listed_with_a_sample_that_is_not_in_a_stored_message(
    tmp_path, capsys
):
    path = saved(tmp_path, "Bericht\n\nNr;Art;Beitrag\n1;comment;mein Koffer ist weg\n2;post;x\n")
    with pytest.raises(InputError, match="--text; it has 'Nr', 'Art', 'Beitrag'") as stored:
        reading.gather_posts([path], FeedSettings())
    assert "Koffer" not in str(stored.value)
    with pytest.raises(InputError, match="'Beitrag': 'mein Koffer ist weg'"):
        read_posts(path)
    assert main(["inspect", str(path)]) == 2
    assert "'Beitrag': 'mein Koffer ist weg'" in capsys.readouterr().err
    assert read_posts(path, text="beitrag").text.tolist() == ["mein Koffer ist weg", "x"]


def with_largest_window(content):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return packer.compress(content) + packer.flush()


def as_pzstd(content):
    frame = zstd.compress(content)
    return b"P*M\x18\4\0\0\0" + len(frame).to_bytes(4, "little") + frame


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": with_largest_window,
    "zstd": as_pzstd,
}
LINES = "".join(f'{{"id": {number}, "text": "post {number}"}}\n' for number in range(300)).encode()


@pytest.mark.parametrize("suffix", PACKERS)
def test_an_archive_is_read_whole_or_not_at_all(tmp_path, suffix):
    packed = PACKERS[suffix](LINES[:999]) + PACKERS[suffix](LINES[999:])
    assert len(read_posts(saved(tmp_path, packed, f"RC_2026-03.{suffix}").parent)) == 300
    for kept in (20, len(packed) - 40, len(packed) - 1):
        with pytest.raises(InputError, match="cut off"):
            read_posts(saved(tmp_path, packed[:kept], f"cut.jsonl.{suffix}"))


def test_a_zip_is_read_only_if_it_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as archive:
        archive.writestr("day/a.jsonl", LINES)
        archive.writestr("__MACOSX/day/._a.jsonl", "\0\5")
    saved(tmp_path, "text\nlive\n")
    assert (len(read_posts(tmp_path)), len(read_posts(tmp_path / "backup.zip"))) == (1, 300)
    with pytest.raises(InputError, match="cut off"):
        read_posts(saved(tmp_path, (tmp_path / "backup.zip").read_bytes()[:-30], "cut.zip"))


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("cp1252", ["My bag is in Zürich", "café au lait", "€12 wasted, it’s “fine”"]),
        ("cp1250", ["Mój bagaż poleciał do Łodzi beze mnie", "żadnej wody, dziękuję"]),
        ("cp1257", ["lėktuvas vėluoja", "ačiū už aptarnavimą", "skrydis atšauktas, pinigų nėra"]),
        ("cp1258", ["ha\u0300nh ly\u0301 cu\u0309a tôi bi\u0323 mâ\u0301t", "chưa đê\u0301n"]),
        ("cp1251", ["Мой чемодан улетел без меня"]),
        ("cp932", ["荷物が届きませんでした"]),
        ("gb18030", ["我的行李丢了请联系我，航班延误了三个小时"]),
        *((name, ["Zürich 🙂", "行李"]) for name in ("utf-16", "utf-16-be", "utf-8-sig")),
    ],
)
def test_the_encoding_is_found_wherever_the_evidence_lies(tmp_path, monkeypatch, encoding, texts):
    monkeypatch.setattr(decoding, "BYTES_PER_BLOCK", 1000)
    texts = ["plain English comes first"] * 300 + texts
    content = pd.DataFrame({"text": texts}).to_csv().encode(encoding)
    assert read_posts(saved(tmp_path, content)).text.tolist() == texts


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1254", "bavulum kayıp"), ("cp1250", "żadnej wody, dziękuję"), ("cp1250", "mały kot")],
)
def test_a_few_letters_that_are_not_western_get_a_question_and_no_guess(tmp_path, encoding, text):
    file = saved(tmp_path, f'id,text\n1,plain English\n2,"{text}"\n'.encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        read_posts(file)
    assert read_posts(file, encoding=encoding).text.tolist() == ["plain English", text]


@pytest.mark.parametrize(
    "text",
    [
        "où est-il",
        "perché è in ritardo",
        "£20 for a sandwich",
        "¿dónde está?",
        "it’s late",
        "België is mooi",
    ],
)
def test_a_few_western_accents_are_windows_1252(tmp_path, text):
    path = saved(tmp_path, f"id,text\n1,{text}\n".encode("cp1252"))
    assert read_posts(path).text.tolist() == [text]


def test_a_guessed_code_page_is_announced_and_an_option_overrides_it(tmp_path, caplog):
    path = saved(tmp_path, "text\nlėktuvas vėluoja\n".encode("cp1257"))
    assert read_posts(path, encoding="cp1257").text.tolist() == ["lėktuvas vėluoja"]
    assert not caplog.text
    read_posts(path)
    assert "--encoding" in caplog.text


@pytest.mark.parametrize("text", ["\x1b[32mZürich\x1b[0m", "Zürich\0", "naïve", "Nië Félî-Moçnôdü"])
def test_odd_posts_leave_a_file_windows_1252(tmp_path, text):
    path = saved(tmp_path, f"id,text\n1,{text}\n2,€12 wasted\n".encode("cp1252"))
    assert read_posts(path).text.tolist() == [text, "€12 wasted"]


def test_a_cut_in_the_most_accented_post_leaves_the_file_utf8(tmp_path):
    path = saved(tmp_path, "id,text\n1,café\n2,très déçu à Zürich é".encode()[:-1] + b"\n3,b\n")
    assert read_posts(path).text.tolist() == ["café", "b"]


def test_a_block_that_ends_inside_the_first_accent_leaves_the_file_utf8(tmp_path):
    text = "a" * 39 + "é"
    assert rows_of(saved(tmp_path, text, "a.txt"), block=20).text.tolist() == [text]


def test_a_word_for_no_value_is_no_id_and_no_time(tmp_path):
    rows = "id,text,date,deleted\nNULL,a,#N/A,\nNULL,b,nan,true\nNULL,c,2026-03-02,\n"
    assert read_posts(saved(tmp_path, rows)).text.tolist() == ["a", "c"]


@pytest.mark.parametrize(
    ("content", "texts"),
    [("Text\tLikes\nlate\t3\n", ["late"]), ("Comment, user\nlate\n", ["Comment, user", "late"])],
)
def test_a_text_file_is_a_table_only_if_its_rows_are(tmp_path, content, texts):
    assert read_posts(saved(tmp_path, content, "a.txt")).text.tolist() == texts


def test_a_broken_character_spoils_only_its_row(tmp_path):
    path = saved(tmp_path, "id,text\n1,café crème\n2,".encode() + b"cut \xf0\n3,fine\n")
    rows = rows_of(path)
    assert rows.text.tolist() == ["café crème", "cut ", "fine"]
    assert rows.problem.str.contains("--encoding").tolist() == [False, True, False]
    assert read_posts(path, encoding="latin-1").text[1] == "cut ð"


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.csv", "id,text\n1,a\n2,"),
        ("a.txt", "a\n"),
        ("a.jsonl", '{"text": "a"}\n{"text": "'),
        ("a.json", '[{"text": "a"},\n{"text": "'),
    ],
)
def test_an_endless_line_is_refused_without_being_held(tmp_path, name, start):
    endless = gzip.compress(b"x" * 2**22) * 2000  # 8 GB
    with pytest.raises(InputError, match="longer than the limit of 32 MB"):
        read_posts(saved(tmp_path, gzip.compress(start.encode()) + endless, f"{name}.gz"))


def test_a_post_or_a_nesting_past_its_limit_is_set_aside(tmp_path):
    lines = [{"text": "a"}, {"text": "é" * 1_000_000}, {"text": "b" * 1_000_001}]
    content = "\n".join([*map(json.dumps, lines), '{"text": ' + "[" * 200_000])
    rows = rows_of(saved(tmp_path, content, "a.jsonl"))
    assert rows.problem.tolist()[2:] == ["longer than 1,000,000 characters", "nested too deeply"]
    assert rows.problem[:2].isna().all()


def test_chunks_are_bounded_even_where_parquet_stores_a_text_once(tmp_path, monkeypatch):
    monkeypatch.setattr("undersong.feeds.formats.parquet.ROWS_PER_TABLE", 20)
    monkeypatch.setattr("undersong.tables.parts.MAX_BYTES", 900_000)
    pd.DataFrame({"text": ["x" * 10_000] * 2000}).to_parquet(tmp_path / "long.parquet")
    sizes = list(map(len, reading.read_chunks(tmp_path / "long.parquet", FeedSettings(), {})))
    assert (sum(sizes), max(sizes) <= 100) == (2000, True)
    sizes = list(
        map(len, reading.read_chunks(saved(tmp_path, "a\n" * 150_000, "a.txt"), FeedSettings(), {}))
    )
    assert (sum(sizes), max(sizes) <= limits.ROWS_PER_CHUNK) == (150_000, True)


def test_a_struct_field_of_parquet_is_named_with_dots(tmp_path):
    pd.DataFrame({"text": ["a"], "user": [{"screen_name": "ann", "n": 1}]}).to_parquet(
        tmp_path / "a.parquet"
    )
    assert notes_of(tmp_path / "a.parquet")["columns"]["author"] == "user.screen_name"
    assert read_posts(tmp_path).author.tolist() == ["ann"]


def test_a_stated_format_reads_any_name(tmp_path):
    path = saved(tmp_path, "id,text\n1,a\n", "feed.dat")
    assert read_posts(path, format="delimited").text.tolist() == ["a"]
    assert read_posts(path, format="lines").text.tolist() == ["id,text", "1,a"]


@pytest.mark.parametrize("content", ['[{"text": "a"},\n{"text": "b"}', '[{"text": "a"}, {"te'])
def test_a_cut_off_array_is_an_error(tmp_path, content):
    with pytest.raises(InputError, match="cut off"):
        read_posts(saved(tmp_path, content, "a.json"))


@given(
    texts=st.lists(st.text('a"\\\n\u2028{}[],é🙂'), min_size=1, max_size=8),
    layout=st.sampled_from(["lines", None, 1]),
    escaped=st.booleans(),
    ending=st.sampled_from(["\n", "\r\n"]),
)
def test_whatever_a_json_writer_writes_is_read_back(
    tmp_path_factory, texts, layout, escaped, ending
):
    records = [{"id": number, "text": text} for number, text in enumerate(texts)]
    if layout == "lines":
        content = "\n".join(json.dumps(record, ensure_ascii=escaped) for record in records)
    else:
        content = json.dumps(records, indent=layout, ensure_ascii=escaped)
    path = saved(tmp_path_factory.mktemp("json"), content.replace("\n", ending), "a.json")
    rows = rows_of(path, block=20)
    assert rows.text.tolist() == texts
    assert rows.line.tolist() == list(range(1, len(texts) + 1))


@given(
    name=st.sampled_from(list(WRITERS)),
    place=st.floats(0, 1),
    noise=st.binary(max_size=4),
    cut=st.booleans(),
)
def test_a_damaged_file_gives_posts_or_a_refusal(tmp_path_factory, name, place, noise, cut):
    WRITERS[name](path := tmp_path_factory.mktemp("damaged") / name)
    content = path.read_bytes()
    at = int(place * len(content))
    path.write_bytes(content[:at] + noise + (b"" if cut else content[at + len(noise) :]))
    try:
        assert list(read_posts(path)) == ["id", "text", "time", "author", "label"]
    except InputError as error:
        assert name in str(error)  # noqa: PT017


def test_pages_are_unwrapped_and_a_posts_own_list_is_not(tmp_path):
    page = {"next": None, "results": [{"id": 1, "text": "a"}, {"id": 2, "text": "b"}]}
    assert read_posts(json_lines(tmp_path, page, page)).text.tolist() == ["a", "b"]
    post = {"Beitrag": "a", "hashtags": [{"text": "tag"}]}
    with pytest.raises(InputError, match="'Beitrag'"):
        read_posts(json_lines(tmp_path, post, post))


A, B = {"text": "a"}, {"text": "b"}


@pytest.mark.parametrize(
    ("document", "texts"),
    [
        ({"data": {"posts": [A, B]}}, ["a", "b"]),
        ({"id": 5, "title": "Export", "created": "2026-03-02", "posts": [A, B]}, ["a", "b"]),
        ({"message": "success", "data": [A]}, ["a"]),
        ({"ancestors": [A], "descendants": [B], "users": [{"id": 1}] * 3}, ["a", "b"]),
        ({"posts": [A], "direct_messages": [B, B]}, ["a"]),
        (A | {"replies": [B | {"id": 1}]}, ["a"]),
    ],
)
def test_the_lists_of_posts_in_a_document_are_found(tmp_path, document, texts):
    assert read_posts(json_lines(tmp_path, document)).text.tolist() == texts


def test_plain_lines_stay_lines_when_the_first_one_quotes_json(tmp_path):
    lines = ['{"error": 500} is all that I get', "the app is down", "cannot log in"]
    (tmp_path / "tickets.txt").write_text("\n".join(lines))
    assert read_posts(tmp_path / "tickets.txt").text.tolist() == lines


STRAYS = (
    "README.txt readme README_de.txt LICENSE LICENSE-MIT.txt CHANGELOG.txt SHA256SUMS.txt "
    "posts.csv.md5.txt checksums.csv manifest.json export_manifest.json metadata.json "
    "posts.schema.json datapackage.json"
).split()
FEEDS = "notice.csv license_complaints.txt readme_feedback.csv posts_with_metadata.json".split()


@pytest.mark.parametrize("form", [None, "lines"])
def test_files_about_the_data_are_skipped_unless_named(tmp_path, form):
    for name in STRAYS + FEEDS:
        saved(tmp_path, "Exported on Monday", name)
    for inputs in (tmp_path, f"{tmp_path}/*"):
        files = find_files(inputs, any_name=bool(form))
        assert {file.name for file in files.readable} == set(FEEDS)
        assert {file.name for file in files.skipped} == set(STRAYS)
    assert read_posts(tmp_path / "README.txt", format=form).text.tolist() == ["Exported on Monday"]


@pytest.mark.parametrize(
    ("posts", "others"),
    [
        ("outbox.json", "actor.json likes.json bookmarks.json new.json media_attachments/f/a.txt"),
        ("result.json", "files/prices.csv chats/chat_01/files/a.txt stickers/a.json"),
    ],
)
def test_of_an_archive_only_the_file_of_posts_is_read(tmp_path, posts, others):
    for name in [posts, *others.split()]:
        saved(tmp_path / "in/export", "{}", name)
    saved(tmp_path / "in", "text", "files/delivery.csv")
    for inputs in (tmp_path / "in", shutil.make_archive(tmp_path / "a", "zip", tmp_path / "in")):
        assert [file.name for file in find_files(inputs).readable] == [posts, "delivery.csv"]
