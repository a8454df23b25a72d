from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from gateway.ingestion.files.times import DateOrder, Times
from ledger.problems import Invalid

LONDON = ZoneInfo("Europe/London")


def read(*values, order=None):
    """The first of a file's times."""
    return Times(values, LONDON, order).read(values[0]).isoformat()


@pytest.mark.parametrize(
    "written",
    [
        "2026-05-14T13:30:00Z",
        "2026-05-14t13:30:00.000z",
        "2026-05-14 13:30:00+00",
        "2026-05-14 19:00:00 +0530",
        "2026-05-14T09:30-04:00",
        "2026-05-14 13:30:00 UTC",
        "2026-05-14 13:30:00 +0000 UTC",
        "2026-05-14 14:30:00 BST",
        "2026-05-14 15:30 CEST",
        "2026-05-14 15:30 GMT+2",
        "2026-05-14 09:30:00 America/New_York",
        "2026-05-14T15:30:00+02:00[Europe/Paris]",
        "2026-05-14 14:30:00,000",
        "2026/5/14 14:30",
        "20260514T133000Z",
        "20260514143000",
        "14/05/2026 14:30",
        "14/05/26 14:30",
        "14.05.2026, 14:30:00",
        "14.5.2026 14.30",
        "14-05-2026 14:30",
        "5/14/2026 2:30:00 PM",
        "5/14/26, 2:30\u202fp.m.",
        "14-May-26 14:30",
        "14 MAY 2026 14:30",
        "May 14th, 2026 at 2:30pm",
        "Thursday, 14 May 2026 14:30",
        "Thu, 14 May 2026 13:30:00 GMT",
        "Thu May 14 13:30:00 UTC 2026",
        "Thu May 14 2026 14:30:00 GMT+0100 (British Summer Time)",
        "14/May/2026:13:30:00 +0000",
        "14:30 14/05/2026",
        "2026年5月14日 14:30",
        "46156.604166667",
        "46156,604166667",
        1778765400,
        1778765400.0,
        "1778765400000",
        1778765400000000000,
        datetime.fromisoformat("2026-05-14T14:30"),
    ],
)
def test_each_spelling_is_the_same_instant(written):
    assert read(written) == "2026-05-14T13:30:00+00:00"


@pytest.mark.parametrize(("clock", "hour"), [("12:05 AM", "00"), ("12:05 PM", "12")])
def test_twelve_o_clock_is_read_by_its_half_of_the_day(clock, hour):
    assert read(f"2026-01-14 {clock}") == f"2026-01-14T{hour}:05:00+00:00"


@pytest.mark.parametrize(
    "written",
    [
        "May 2026",
        "14 May",
        "14:30",
        "31/02/2026",
        "2026-05-14 25:00",
        "2026-05-14 14:30 soon",
        "1.77877E+09",
        "7",
        True,
    ],
)
def test_a_partial_or_impossible_time_is_not_filled_in(written):
    with pytest.raises(Invalid, match="not a date and time"):
        read(written)


@pytest.mark.parametrize(
    "file",
    [["01/02/2026"], ["01.02.2026", "2026-02-13"], ["01/02/2026", "13/02/2026", "02/13/2026"], ["26/05/14"]],
)
def test_a_date_that_nothing_settles_is_refused_with_the_option(file):
    with pytest.raises(Invalid, match=r"ambiguous date.*--date-order"):
        read(*file)


def test_another_row_or_the_option_settles_the_order():
    assert (
        read("01/02/2026", "13/02/2026")
        == read("01/02/2026", order=DateOrder.DMY)
        == "2026-02-01T00:00:00+00:00"
    )
    assert (
        read("01/02/2026", "02/13/2026")
        == read("01/02/2026", order=DateOrder.MDY)
        == "2026-01-02T00:00:00+00:00"
    )
    assert read("26/02/14", order=DateOrder.YMD) == "2026-02-14T00:00:00+00:00"
    assert read("02/02/2026") == "2026-02-02T00:00:00+00:00"


def test_a_date_that_contradicts_the_option_is_refused():
    with pytest.raises(Invalid, match="month first"):
        read("13/02/2026", order=DateOrder.MDY)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("2026-10-25 01:30", "came twice"),
        ("2026-03-29 01:30", "was skipped"),
        ("2026-05-14 09:30 IST", "letters"),
    ],
)
def test_a_time_that_the_zone_leaves_in_doubt_is_refused(written, cause):
    with pytest.raises(Invalid, match=f"{cause}.*--time-zone"):
        read(written)


def test_the_zones_own_letters_settle_the_hour_that_came_twice():
    assert read("2026-10-25 01:30 BST") == "2026-10-25T00:30:00+00:00"
    assert read("2026-10-25 01:30 GMT") == "2026-10-25T01:30:00+00:00"
