from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger import clock
from ledger.problems import Invalid
from supervisors.deadlines import DEFAULT_HOURS, Deadlines, deadlines_of
from supervisors.models import Case
from tests.cast import REFUSED, Cast

LONDON = ZoneInfo("Europe/London")
OFFICE = {"days": [1, 2, 3, 4, 5], "opens": "09:00", "closes": "17:00"}
ALWAYS = {"days": [1, 2, 3, 4, 5, 6, 7], "opens": "00:00", "closes": "00:00"}
FORM = {"do": "save", "counts": "working", **OFFICE, **{f"hours.{key}": 8 for key in DEFAULT_HOURS}}


@pytest.mark.parametrize(
    ("opened", "hours", "calendar", "due"),
    [
        ("2027-01-04T23:30+00:00", 1, None, "2027-01-05T00:30+00:00"),
        ("2027-01-04T23:30+00:00", 1, ALWAYS, "2027-01-05T00:30+00:00"),
        ("2027-03-28T00:30+00:00", 1, None, "2027-03-28T02:30+01:00"),
        ("2027-03-27T12:00+00:00", 24, ALWAYS, "2027-03-28T13:00+01:00"),
        ("2027-10-31T01:30+01:00", 1, None, "2027-10-31T01:30+00:00"),
        ("2027-10-31T01:30+00:00", 1, ALWAYS, "2027-10-31T02:30+00:00"),
        ("2027-03-26T16:00+00:00", 2, OFFICE, "2027-03-29T10:00+01:00"),
        ("2027-10-29T16:00+01:00", 2, OFFICE, "2027-11-01T10:00+00:00"),
        ("2027-01-04T06:00+00:00", 8, OFFICE, "2027-01-04T17:00+00:00"),
        ("2027-01-04T17:00+00:00", 1, OFFICE, "2027-01-05T10:00+00:00"),
        (
            "2027-12-24T16:30+00:00",
            1,
            OFFICE | {"holidays": ["2027-12-27", "2027-12-28"]},
            "2027-12-29T09:30+00:00",
        ),
        ("2027-01-02T23:30+00:00", 1, OFFICE | {"round_the_clock": ["other"]}, "2027-01-03T00:30+00:00"),
    ],
)
def test_a_deadline_counts_real_hours_in_the_calendar(opened, hours, calendar, due):
    deadlines = Deadlines.read({"hours": {"other": hours}, "calendar": calendar})
    found = deadlines.due_at(datetime.fromisoformat(opened).astimezone(LONDON), "unsure", LONDON)
    assert found.astimezone(LONDON).isoformat(timespec="minutes") == due


@settings(max_examples=60)
@given(
    st.sampled_from(["Europe/London", "America/Chicago", "Australia/Lord_Howe", "Asia/Kolkata"]),
    st.sampled_from(["2027-03-11", "2027-03-25", "2027-04-01", "2027-09-30", "2027-10-28", "2027-11-04"]),
    st.integers(0, 250),
    st.integers(1, 40),
    st.sets(st.integers(1, 7), min_size=1),
    st.sampled_from([(0, 24), (0, 6), (9, 17), (18, 24)]),
)
def test_a_deadline_agrees_with_counting_half_hours(zone, day, halves, hours, days, window):
    zone, half = ZoneInfo(zone), timedelta(minutes=30)
    at = opened = datetime.fromisoformat(f"{day}T00:00Z") + halves * half
    left = hours * 2
    while left:
        local = at.astimezone(zone)
        left -= local.isoweekday() in days and window[0] <= local.hour < window[1]
        at += half
    calendar = {"days": list(days), "opens": f"{window[0]}:00", "closes": f"{window[1] % 24}:00"}
    assert (
        Deadlines.read({"hours": {"other": hours}, "calendar": calendar}).due_at(opened, "unsure", zone) == at
    )


def test_a_vulnerable_customer_gets_the_sooner_deadline():
    deadlines, start = Deadlines.read({"hours": {"harm": 1}}), datetime(2027, 1, 4, tzinfo=UTC)
    due = [deadlines.due_at(start, reason, LONDON, vulnerable=True).hour for reason in ("harm", "complaint")]
    assert due == [1, 4]


@pytest.mark.parametrize(
    ("change", "param"),
    [
        ({"hours": None}, "hours"),
        ({"hours": {"harm": 0}}, "hours.harm"),
        ({"hours": {"harm": 1.5}}, "hours.harm"),
        ({"hours": {"ham": 1}}, "hours.ham"),
        ({"calendar": []}, "calendar"),
        ({"calendar": OFFICE | {"days": []}}, "calendar.days"),
        ({"calendar": OFFICE | {"days": [0]}}, "calendar.days"),
        ({"calendar": OFFICE | {"opens": "9am"}}, "calendar.opens"),
        ({"calendar": OFFICE | {"closes": "08:00"}}, "calendar.closes"),
        ({"calendar": OFFICE | {"holidays": ["2027-02-30"]}}, "calendar.holidays"),
        ({"calendar": OFFICE | {"holidays": "2027-02-01"}}, "calendar.holidays"),
        ({"calendar": OFFICE | {"round_the_clock": [[]]}}, "calendar.round_the_clock"),
    ],
)
def test_bad_settings_name_their_field(change, param):
    with pytest.raises(Invalid) as raised:
        Deadlines.read({"hours": {}} | change)
    assert raised.value.param == param


def test_new_deadlines_apply_in_the_firms_zone_to_later_cases_only(database):
    cast = Cast(time_zone="America/Chicago")
    with clock.stopped_at(datetime(2040, 1, 6, 22, 30, tzinfo=UTC)):  # Friday, 16:30 there.
        cast.post_event(**REFUSED)
        saved = (
            cast.api("admin")
            .post(f"{cast.url}/deadlines", {"hours": {"other": 1}, "calendar": OFFICE})
            .json()
        )
        cast.post_event(**REFUSED)
    due = [f"{case.due_at:%a %H:%M}" for case in sorted(cast.rows(Case), key=lambda case: case.index)]
    assert due == ["Mon 22:30", "Mon 15:30"]
    assert (
        cast.leaves("deadlines.set")[0].facts
        == saved
        == cast.api("supervisor").get(f"{cast.url}/deadlines").json()
    )


def test_the_page_names_a_mistake_keeps_the_form_and_then_saves(cast):
    browser, url = cast.browser("admin"), f"/firms/{cast.slug}/deadlines"
    refused = browser.post(url, FORM | {"holidays": "2027-12-25\r\nBoxing", "hours.harm": 17})
    assert (refused.status_code, cast.leaves("deadlines.set")) == (400, [])
    for part in ("Holidays must be dates", "2027-12-25\nBoxing</textarea>", 'value="17"'):
        assert part in refused.text
    assert "“A complaint” must be a whole number" in browser.post(url, FORM | {"hours.complaint": ""}).text

    assert "are saved" in browser.post(url, FORM | {"holidays": "2027-12-25"}, follow=True).text
    assert deadlines_of(cast.firm).as_facts() == {
        "hours": dict.fromkeys(DEFAULT_HOURS, 8),
        "calendar": OFFICE | {"holidays": ["2027-12-25"], "round_the_clock": []},
    }
