from datetime import UTC, datetime, time, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.problems import Invalid
from reports.schedules.calendars import WEEKDAYS, Cadence, Calendar, Run

HOUR = timedelta(hours=1)


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def runs(calendar, since, count):
    return list(islice(calendar.runs_from(calendar.first(utc(since))), count))


def on_the_wall(calendar, moments):
    return [f"{moment.astimezone(ZoneInfo(calendar.zone)):%d %b %H:%M %Z}" for moment in moments]


def test_daily_at_eight_in_chicago_keeps_local_time_as_the_clocks_go_back():
    calendar = Calendar(Cadence.DAILY, "America/Chicago", time(8))
    found = runs(calendar, "2026-10-31T00:00", 3)
    assert [run.due for run in found] == [*map(utc, ["2026-10-31T13", "2026-11-01T14", "2026-11-02T14"])]
    assert [(run.end - run.start) / HOUR for run in found] == [24, 24, 25]


@pytest.mark.parametrize(
    ("terms", "since", "expected"),
    [
        ({"at": time(1, 30)}, "2026-03-28", ["28 Mar 01:30 GMT", "29 Mar 02:30 BST", "30 Mar 01:30 BST"]),
        ({"at": time(1, 30)}, "2026-10-24", ["24 Oct 01:30 BST", "25 Oct 01:30 BST", "26 Oct 01:30 GMT"]),
        ({"cron": "30 1 * * *"}, "2026-03-28", ["28 Mar 01:30 GMT", "29 Mar 02:00 BST", "30 Mar 01:30 BST"]),
        ({"cron": "30 1 * * *"}, "2026-10-24", ["24 Oct 01:30 BST", "25 Oct 01:30 BST", "26 Oct 01:30 GMT"]),
        ({"cron": "30 * * * *"}, "2026-10-25", ["25 Oct 01:30 BST", "25 Oct 01:30 GMT", "25 Oct 02:30 GMT"]),
    ],
)
def test_half_past_one_in_london_comes_once_on_both_clock_changes(terms, since, expected):
    calendar = Calendar(Cadence.CRON if "cron" in terms else Cadence.DAILY, "Europe/London", **terms)
    assert on_the_wall(calendar, [run.due for run in runs(calendar, since, 3)]) == expected


def test_a_cron_schedule_made_in_the_repeated_hour_does_not_fire_in_it_again():
    calendar = Calendar(Cadence.CRON, "Europe/London", cron="30 1 * * *")
    assert calendar.first(utc("2026-10-25T01:10")).due == utc("2026-10-26T01:30")


@pytest.mark.parametrize(
    ("cadence", "now", "expected"),
    [
        ("daily", "2028-03-01T07:59", ("2028-02-29", "2028-03-01", "2028-03-01T08")),
        ("daily", "2028-03-01T08:00", ("2028-03-01", "2028-03-02", "2028-03-02T08")),
        ("weekly", "2026-12-30", ("2026-12-28", "2027-01-04", "2027-01-04T08")),
        ("monthly", "2026-01-31", ("2026-01-01", "2026-02-01", "2026-02-01T08")),
        ("quarterly", "2026-11-15", ("2026-10-01", "2027-01-01", "2027-01-01T08")),
    ],
)
def test_the_first_run_is_the_next_one_due_and_covers_a_whole_period(cadence, now, expected):
    assert Calendar(Cadence(cadence), "UTC").first(utc(now)) == Run(*map(utc, expected))


# Among them: no midnight, two midnights, a half-hour change, and a change at 23:00.
ZONES = ["Europe/London", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "America/Nuuk", "UTC"]
CRONS = ["30 1 * * *", "0 0 * * *", "15 * * * *", "0 1,2,3 * * *", "0 9 * * 1-5", "0 0 L * *", "0 0 29 2 *"]
calendars = st.builds(
    Calendar,
    st.sampled_from(Cadence),
    st.sampled_from(ZONES),
    st.builds(time, st.sampled_from([0, 1, 2, 8, 23]), st.sampled_from([0, 30])),
    st.sampled_from(WEEKDAYS),
    st.sampled_from(CRONS),
)
CHANGES = ["03-08", "03-29", "04-05", "09-06", "10-04", "10-25", "11-01"]
moments = st.builds(
    lambda day, minutes: utc(f"2026-{day}") + timedelta(minutes=minutes),
    st.sampled_from(CHANGES),
    st.integers(-2000, 1000),
)


@settings(max_examples=200)
@given(calendars, calendars, moments, st.integers(0, 100))
def test_periods_tile_through_clock_changes_and_a_change_of_calendar(before, after, now, days):
    found = list(islice(before.runs_from(before.first(now)), 4))
    assert found[0].start <= now < found[0].due
    found += islice(after.runs_from(after.resumed(found[-1].end, found[-1].due + timedelta(days=days))), 4)
    assert all(run.start < run.end <= run.due for run in found)
    assert all(earlier.end == later.start for earlier, later in pairwise(found))


@pytest.mark.parametrize(
    ("terms", "says"),
    [
        ({"cron": ""}, "five fields"),
        ({"cron": "0 0 8 * * *"}, "five fields"),
        ({"cron": "0 8 * * ²L"}, "five fields"),
        ({"cron": "0 24 * * *"}, "bad hour"),
        ({"cron": "0 8 30 2 *"}, "bad day-of-month"),
        ({"cron": "0 8 */20 * 1#2"}, "never comes"),
        ({"cron": "*/5 * * * *"}, "at most hourly"),
        ({"zone": "../etc/passwd"}, "time zone"),
        ({"zone": "Europe"}, "time zone"),
    ],
)
def test_a_bad_calendar_is_refused_with_its_cause(terms, says):
    with pytest.raises(Invalid, match=says):
        Calendar(Cadence.CRON, **{"zone": "UTC"} | terms).check(utc("2026-05-01"))
