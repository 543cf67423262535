import pytest
from feed_files import saved

from undersong import InputError
from undersong.nightly.layouts import check_layouts, require_times
from undersong.settings.feed import FeedSettings
from undersong.store.deliveries import receive
from undersong.store.workspace import Workspace
from undersong.trends.window import Window

USUAL = "id,created_at,author,text,title"
TIMES = ("created_at", "timestamp", "date")


def checked(folder, *headers, accepted=(), first=1, force=False, **options):
    files = []
    for day, header in enumerate(headers, 1):
        row = [f"2026-03-0{day}" if name in TIMES else "x" for name in header.split(",")]
        files.append(saved(folder, f"{header}\n{','.join(row)}\n", f"{day}.csv"))
    settings, window = FeedSettings(**options), Window(f"2026-03-0{first}", "2026-03-09", "UTC")
    deliveries, _ = receive(Workspace(folder), files, settings, window)
    return check_layouts(accepted, deliveries, window, settings, force)


@pytest.mark.parametrize(
    ("header", "named"),
    [
        ("id,created_at,author,verbatim_x,title", ["2.csv", "'title'", "'text'", "'verbatim_x'"]),
        ("id,created_at,author,title", ["'title'", "'text'"]),
        ("id,created_at,writer_x,text,title", ["'author'", "'writer_x'"]),
        ("key_x,created_at,author,text,title", ["'id'", "'key_x'"]),
        ("id,when_x,date,author,text,title", ["'date'", "'created_at'"]),
    ],
)
@pytest.mark.parametrize("first", [1, 2])
def test_a_column_that_was_renamed_or_dropped_stops_the_night(tmp_path, header, named, first):
    with pytest.raises(InputError) as raised:
        checked(tmp_path, USUAL, header, first=first)
    assert [word for word in named if word not in str(raised.value)] == []


@pytest.mark.parametrize(
    "header",
    ["message,username,timestamp,post_id,likes", "id,created_at,text", "id,created_at,author,body"],
)
def test_another_export_passes_with_a_notice_once(tmp_path, header):
    layouts, notices = checked(tmp_path, USUAL, header, header)
    assert ["2.csv" in notice for notice in notices] == [True]
    assert checked(tmp_path, USUAL, header, accepted=layouts) == (layouts, [])


def test_a_change_stays_stopped_until_someone_accepts_it(tmp_path):
    renamed, (layouts, _) = "id,created_at,author,verbatim_x,title", checked(tmp_path, USUAL)
    with pytest.raises(InputError, match="verbatim_x"):
        checked(tmp_path, renamed, renamed, accepted=layouts, first=2)
    assert len(checked(tmp_path, USUAL, renamed, force=True)[0]) == 2
    assert (
        checked(tmp_path, USUAL, renamed, text="verbatim_x,text")[0][1].columns["text"]
        == "verbatim_x"
    )


def test_other_ways_in_which_a_column_moves(tmp_path):
    accepted, _ = checked(tmp_path, f"{USUAL},deleted")
    for header, row, named in [
        (f"{USUAL},taken_down", "1,2026-03-05,a,words,t,true", "'deleted'"),
        (f"{USUAL},deleted,verbatim", "1,2026-03-05,a,,t,,words", "no text"),
        ("id,sent_x,date,author,text,title,deleted", "1,2026-03-05,2019-01-01,a,w,t,", "'date'"),
    ]:
        window, settings = Window("2026-03-04", "2026-03-05", "UTC"), FeedSettings()
        found, _ = receive(
            Workspace(tmp_path), [saved(tmp_path, f"{header}\n{row}\n")], settings, window
        )
        with pytest.raises(InputError, match=named):
            check_layouts(accepted, found, window, settings, False)


def test_a_note_among_deliveries_is_left_out_but_a_table_without_times_is_not(tmp_path):
    def received(*files):
        return receive(Workspace(tmp_path), files, FeedSettings(), None)[0]

    dated, note = saved(tmp_path, "text,date\nx,2026-03-01\n"), saved(tmp_path, "Ask Ops", "n.txt")
    require_times(received(dated, note))
    for files in ([note], [dated, saved(tmp_path, "text\nx\n", "undated.csv")]):
        with pytest.raises(InputError, match="has no times"):
            require_times(received(*files))
