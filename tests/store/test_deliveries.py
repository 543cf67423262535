import pyarrow as pa
import pytest
from feed_files import saved
from searching import files_with

from undersong.settings.feed import FeedSettings
from undersong.store import deliveries
from undersong.store.workspace import Workspace
from undersong.trends.window import Window

WINDOW = Window("2026-03-04", "2026-03-05", "UTC")


def receive(folder, files, window=WINDOW):
    (folder / "w").mkdir(exist_ok=True)
    return deliveries.receive(Workspace(folder / "w"), files, FeedSettings(), window)[0]


def test_an_undated_row_belongs_to_the_nights_of_its_neighbours(tmp_path):
    file = saved(tmp_path, "text,time\na,2026-03-01\nb,\nc,2026-03-05\nd,\n")
    (delivery,) = receive(tmp_path, [file])
    rows = pa.concat_tables(deliveries.rows_within(delivery.rows, WINDOW))
    assert rows.select(["text", "problem"]).to_pydict() == {
        "text": ["c", "d"],
        "problem": [None, "no time"],
    }


def test_a_known_file_is_not_opened_again_and_one_outside_the_window_leaves_no_text(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(deliveries, "SECONDS_TO_SETTLE", -1)
    old = "id,text,time,deleted\n1,old news,2026-03-01,\n2,old regret,2026-03-01,true\n"
    files = [
        saved(tmp_path, old, "1.csv"),
        saved(tmp_path, "text,time\nfresh,2026-03-05\n", "5.csv"),
    ]
    first = receive(tmp_path, files)
    assert [bool(files_with(tmp_path / "w", text)) for text in ("old ", "fresh")] == [False, True]
    with monkeypatch.context() as patched:
        for name in ("content_digest", "read_chunks"):
            patched.setattr(deliveries, name, lambda *_: pytest.fail("a file was opened"))
        assert receive(tmp_path, files) == first
    assert receive(tmp_path, files, None)[0].rows.exists()


def test_a_file_that_changes_within_the_clocks_tick_is_read_again(tmp_path):
    for day in "45":
        (delivery,) = receive(tmp_path, [saved(tmp_path, f"text,time\na,2026-03-0{day}\n")])
        assert delivery.nights == [f"2026-03-0{day}"]
