from datetime import datetime, timedelta

import pandas as pd
import pytest
from feed_files import json_lines, notes_of, rows_of, saved
from hypothesis import given
from hypothesis import strategies as st

from undersong import InputError, read_posts
from undersong.feeds import reading


def dated(folder, *times):
    return saved(folder, "date\ttext\n" + "".join(f"{time}\ta\n" for time in times))


def times_of(path, **settings):
    return rows_of(path, **settings).time.dt.strftime("%Y-%m-%d %H:%M").fillna("").tolist()


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-25 16:15:00",
        "2026-03-25T16:15:00.123456789",
        "2026-03-25 08:15:00 -0700",
        "2026-03-25 15:15:00 UTC",
        "2026-03-25 4:15 PM",
        "2026/03/25 5:15:00 PM GMT+2",
        "2026-03-25 15:15:00 +0000 UTC",
        "2026-03-25T16:15:00+01:00[Europe/Paris]",
        "Wed Mar 25 2026 20:45:00 GMT+0530 (India Standard Time)",
        "Wed Mar 25 08:15:00 PDT 2026",
        "3/25/2026 4:15 p.m.",
        "2026/3/25 16:15",
        "20260325161500",
        "2026年3月25日 16:15",
        "25/03/2026 16:15",
        "25.03.2026, 16:15:00",
        "25.03.26 16:15",
        "25-03-2026 17:15 +02:00",
        "3/25/2026 16:15",
        "3/25/26 4:15 pm",
        "3/25/2026, 4:15:00\u202fPM",
        "Wed 25/03/2026 16:15",
        "16:15 25/03/2026",
        "25-Mar-2026 04:15PM",
        "25-Mar-26 16:15",
        "March 25, 2026 at 4:15 PM",
        "Wed, 25 Mar 2026 15:15:00 GMT",
        "Wed, 25 Mar 2026 17:15:00 +0200",
        "Wed Mar 25 15:15:00 +0000 2026",
        "2026-03-25 16:15:00 CET",
        "2026-03-25 18:15:00 +03",
        "2026-03-25T16:15:00,5",
        "2026-03-25-16:15",
        "20260325T2045+05:30",
        "4:15 PM · Mar 25, 2026",
        "46106.677083333",
        "1774451700",
        "1774451700.25",
        "1774451700000",
        "1774451700000000",
        "1774451700000000000",
    ],
)
def test_spellings(tmp_path, written):
    assert times_of(dated(tmp_path, written), timezone="Europe/Berlin") == ["2026-03-25 15:15"]


@given(
    st.lists(st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)), max_size=6),
    st.sampled_from(
        [
            "%d/%m/%Y %H:%M",
            "%m/%d/%Y %I:%M %p",
            "%d.%m.%y %H:%M:%S",
            "%d %B %Y %H:%M",
            "%Y-%m-%dT%H:%M:%S.%f",
        ]
    ),
)
def test_whatever_strftime_writes_is_read_back(tmp_path_factory, times, layout):
    times = [*times, datetime(2045, 3, 25)]
    path = dated(tmp_path_factory.mktemp("times"), *(time.strftime(layout) for time in times))
    assert times_of(path) == [f"{time:%Y-%m-%d %H:%M}" for time in times]


@pytest.mark.parametrize(
    ("written", "option", "date"),
    [
        ("02/03/2026", "%d/%m/%Y", "2026-03-02"),
        ("02/03/2026", "mdy", "2026-02-03"),
        ("25/03/04", "dmy", "2004-03-25"),
        ("25/03/04", "ymd", "2025-03-04"),
    ],
)
def test_an_option_settles_ambiguous_dates(tmp_path, written, option, date):
    with pytest.raises(InputError, match=r"ambiguous.*--time-format"):
        read_posts(dated(tmp_path, written))
    json_lines(tmp_path, {"text": "needs no option", "time": f"{date}T00:00:00Z"})
    assert (
        read_posts(tmp_path, time_format=option).time.tolist() == [pd.Timestamp(date, tz="UTC")] * 2
    )


def test_a_file_has_one_order_and_may_vary_its_clock(tmp_path):
    path = dated(
        tmp_path,
        "1/2/2026",
        "13/2/2026 9:05",
        "14/02/2026 09:05:59",
        "2/15/2026",
        "30/02/2026",
        "NULL",
    )
    assert times_of(path) == [
        "2026-02-01 00:00",
        "2026-02-13 09:05",
        "2026-02-14 09:05",
        "",
        "",
        "",
    ]
    assert rows_of(path).problem.notna().tolist() == [False, False, False, True, True, False]


@pytest.mark.parametrize("layout", ["%d/%m/%Y", "%m/%d/%Y"])
def test_a_sorted_file_is_read_ahead_until_its_order_shows(tmp_path, monkeypatch, layout):
    monkeypatch.setattr(reading, "ROWS_PER_CHUNK", 2)
    days = [datetime(2026, 3, 3)] * 2 + [datetime(2026, 3, 10) + timedelta(n) for n in range(4)]
    path = dated(tmp_path, "", "", *(day.strftime(layout) for day in days))
    assert times_of(path)[2:] == [f"{day:%Y-%m-%d %H:%M}" for day in days]
    assert notes_of(path)["time_format"] == ("dmy" if layout[1] == "d" else "mdy")


@pytest.mark.parametrize(
    "written", ["1.77445E+12", "09:15", "yesterday", "Mar 25 16:15", "March 2026", "03042026 10:00"]
)
def test_what_is_no_date_is_refused(tmp_path, written):
    with pytest.raises(InputError, match="--time none"):
        read_posts(dated(tmp_path, written))


@pytest.mark.parametrize("never", ["9999-12-31T23:59:59Z", "0001-01-01 00:00:00"])
@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Europe/Berlin"])
def test_a_stand_in_date_is_unreadable(tmp_path, never, zone):
    assert len(read_posts(dated(tmp_path, "2026-03-02", "2026-03-03", never), timezone=zone)) == 2


def test_a_clock_joins_a_date_that_a_spreadsheet_gave_midnight(tmp_path):
    path = saved(tmp_path, "date,time,text\n2026-03-02 00:00:00,09:15,a\n")
    assert times_of(path) == ["2026-03-02 09:15"]


def test_a_name_that_means_several_zones_needs_its_timezone(tmp_path):
    path = dated(tmp_path, "2026-07-01 10:00:00 BST")
    with pytest.raises(InputError, match="--timezone"):
        read_posts(path)
    assert times_of(path, timezone="Europe/London") == ["2026-07-01 09:00"]


def test_iso_and_epoch_times_mix_and_a_date_of_unknown_order_among_them_is_not_guessed(tmp_path):
    path = dated(tmp_path, "2026-03-25T15:15:59.9999999Z", "1774451700", "02/03/2026")
    assert times_of(path) == ["2026-03-25 15:15", "2026-03-25 15:15", ""]


def test_hours_that_summer_time_skips_or_repeats(tmp_path):
    path = dated(tmp_path, "29.03.2026 02:30", "25.10.2026 02:30")
    assert times_of(path, timezone="Europe/Berlin") == ["2026-03-29 01:00", "2026-10-25 00:30"]
