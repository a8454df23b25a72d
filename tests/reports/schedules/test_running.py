import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import pairwise

import pytest
from django.db import IntegrityError, OperationalError, connection

from ledger import clock, jobs, signer
from ledger.access import firms
from ledger.access.authorise import OPERATOR, SYSTEM
from ledger.access.scope import across_firms, firm_scope
from ledger.models import Job
from ledger.outbox import sending
from ledger.problems import Conflict, Invalid
from reports import drafting, issuing
from reports.schedules import changes, running
from reports.schedules.models import next_run_for
from tests.cast import Cast
from tests.receivers import mail_server
from tests.reports.schedules.steps import DESK, add, reports, terms, utc, wind_up, work, work_and_send

pytestmark = pytest.mark.usefixtures("quick")
at = clock.stopped_at


@pytest.fixture
def cast(database):
    """A firm and a grant from the start of 2026."""
    with at(utc("2026-01-01")):
        cast = Cast()
        cast.person("supervisor"), cast.person("officer")
    yield cast
    wind_up(cast)


def beat(cast, time):
    with at(utc(time)):
        return running.run_due(cast.firm)


def periods(found):
    return [(f"{report.starts_at:%m-%d %H:%M}", f"{report.ends_at:%m-%d %H:%M}") for report in found]


def wanted_by_beat(cast):
    return (cast.firm.id,) in across_firms("aaramse_reporting_firms", clock.now())


@pytest.mark.parametrize(
    ("zone", "time", "since", "made"),
    [
        ("America/Chicago", "08:00", "2026-10-31", ["10-31 13:00", "11-01 14:00", "11-02 14:00"]),
        ("Europe/London", "01:30", "2026-03-28", ["03-28 01:30", "03-29 01:30", "03-30 00:30"]),
        ("Europe/London", "01:30", "2026-10-24", ["10-24 00:30", "10-25 00:30", "10-26 01:30"]),
    ],
)
def test_a_clock_change_gives_one_report_a_period_at_local_time(cast, zone, time, since, made):
    with at(utc(since)):
        add(cast, zone=zone, at=time)
    for half_hours in range(128):
        with at(utc(since) + timedelta(minutes=30 * half_hours)):
            if wanted_by_beat(cast):
                assert running.run_due(cast.firm)
    found = reports(cast)
    assert [f"{report.requested_at:%m-%d %H:%M}" for report in found] == made
    assert all(earlier.ends_at == later.starts_at for earlier, later in pairwise(found))
    assert {leaf.facts["zone"] for leaf in cast.leaves("report.requested")} == {zone}


def test_down_across_a_due_time_then_two_workers_give_one_report_and_one_delivery(cast):
    with at(utc("2026-05-01T09:00")):
        schedule = add(cast)
    together = threading.Barrier(2)

    def worker(_):
        try:
            with at(utc("2026-05-02T15:00")):
                for step in (running.run_due, signer.sign, lambda _: cast.run_jobs(), sending.send_now):
                    together.wait(120)
                    step(cast.firm)
        finally:
            connection.close()

    with mail_server() as mailbox, ThreadPoolExecutor(2) as pool:
        list(pool.map(worker, range(2)))
    [report], [message], [delivered] = reports(cast), mailbox.messages, cast.leaves("report.delivered")
    assert (report.status, periods([report])) == ("issued", [("05-01 00:00", "05-02 00:00")])
    assert (message["To"], message["Subject"]) == (DESK, f"Report: {cast.firm.name}, 1 May 2026")
    assert delivered.facts == {
        "report": str(report.id),
        "schedule": str(schedule.id),
        "channel": "mail",
        "attempts": 1,
    }


def test_each_period_missed_in_a_long_outage_is_caught_up(cast):
    with at(utc("2026-05-01T09:00")):
        add(cast)
    assert [len(beat(cast, "2026-05-14T07:59")) for _ in range(3)] == [running.MOST_AT_ONCE, 2, 0]
    assert periods(reports(cast)) == [
        (f"05-{day:02} 00:00", f"05-{day + 1:02} 00:00") for day in range(1, 13)
    ]
    with firm_scope(cast.firm):
        assert next_run_for(cast.firm, cast.authority) == utc("2026-05-14T08:00")
        assert next_run_for(cast.firm, None) is None


def test_the_database_refuses_a_second_report_on_a_period(cast):
    with at(utc("2026-05-01T09:00")):
        schedule = add(cast)
    [first] = beat(cast, "2026-05-02T08:00")
    with pytest.raises(IntegrityError, match="one_report_"):
        issuing.queue(schedule.report_on(first.starts_at, first.ends_at, first.due_at), SYSTEM)
    assert len(cast.leaves("report.requested")) == 1


def test_a_pause_a_change_of_calendar_and_send_now_leave_no_gap_or_overlap(cast):
    access = cast.access("supervisor")
    with at(utc("2026-05-01T09:00")):
        id = add(cast, cadence="quarterly").id
        changes.change(access, id, terms())
    beat(cast, "2026-05-02T08:00")
    with at(utc("2026-05-02T12:00")):
        with pytest.raises(Conflict, match="being made"):
            changes.send_now(access, id)
        work(cast)
        extra = changes.send_now(access, id)
        changes.set_paused(access, id, True)
    assert beat(cast, "2026-05-05T09:00") == []
    with at(utc("2026-05-05T09:00")):
        changes.set_paused(access, id, False)
        running.run_due(cast.firm)
        changes.change(access, id, terms(cadence="monthly", zone="Europe/London"))
    beat(cast, "2026-07-01T07:00")
    assert periods([extra]) == [("05-02 00:00", "05-02 12:00")]
    assert periods(report for report in reports(cast) if report.due_at) == [
        ("05-01 00:00", "05-02 00:00"),
        ("05-02 00:00", "05-05 00:00"),
        ("05-05 00:00", "05-31 23:00"),
        ("05-31 23:00", "06-30 23:00"),
    ]
    assert [leaf.facts["paused"] for leaf in cast.leaves("schedule.set")] == [
        False,
        False,
        True,
        False,
        False,
    ]


def test_a_schedule_stops_when_its_grant_ends_and_nothing_more_is_delivered(cast):
    with at(utc("2026-05-01T09:00")):
        schedule = add(cast)
        add(cast, "officer", recipients=["own@firm.example"])
    with mail_server() as mailbox:
        with at(utc("2026-05-02T08:00")):
            running.run_due(cast.firm)
            work(cast)
        with at(utc("2026-05-03T08:00")):
            running.run_due(cast.firm)
            # One report waits to be sent and one to be made, and beat has yet to notice.
            firms.end_grants(cast.authority, cast.firm, OPERATOR)
            work_and_send(cast)
            assert wanted_by_beat(cast)
    assert [report.status for report in reports(cast)] == ["issued"] * 4
    assert [report.authority_id for report in beat(cast, "2026-05-04T08:00")] == [None]
    assert [message["To"] for message in mailbox.messages] == ["own@firm.example"] * 2
    assert len(cast.leaves("report.undelivered")) == 1

    with at(utc("2026-05-04T09:00")):
        firms.add_grant(cast.authority, cast.firm, OPERATOR)
    assert [report.authority_id for report in beat(cast, "2026-05-05T08:00")] == [None]
    [ended] = cast.leaves("schedule.ended")
    assert ended.facts == {"schedule": str(schedule.id), "cause": "grant_ended"}


def test_a_report_whose_job_ended_without_it_fails_and_can_be_tried_again(cast):
    with at(utc("2026-05-01T09:00")):
        add(cast)
    [report] = beat(cast, "2026-05-02T08:00")
    jobs.cancel(cast.rows(Job)[0], Invalid("The worker was killed."))
    with mail_server() as mailbox, at(utc("2026-05-02T08:05")):
        assert wanted_by_beat(cast)
        running.run_due(cast.firm)
        sending.send_now(cast.firm)
        assert [row.status for row in reports(cast)] == ["failed"]
        browser, url = cast.browser("supervisor"), f"/firms/{cast.slug}/reports/{report.id}"
        assert "1 not issued" in browser.get(f"/firms/{cast.slug}/schedules").text
        assert "Try again" in browser.get(url).text
        assert [browser.post(url, {"do": "retry"}).status_code for _ in range(2)] == [302, 409]
        work_and_send(cast)
    assert [(row.id, row.status) for row in reports(cast)] == [(report.id, "issued")]
    assert [message["Subject"].split(":")[0] for message in mailbox.messages] == [
        "Report not issued",
        "Report",
    ]


def test_a_worker_finishes_the_report_of_a_command_that_was_killed(cast, monkeypatch):
    with monkeypatch.context() as killed:
        # A killed process runs no handler.
        killed.setattr(issuing.jobs, "cancel", lambda *_: None)
        killed.setattr(issuing, "_fail", lambda *_: None)
        killed.setattr(issuing, "_see_through", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            issuing.issue_now(cast.firm, OPERATOR, None, None)
    cast.run_jobs()
    assert [row.status for row in reports(cast)] == ["issued"]


def test_a_scheduled_report_outwaits_the_signer_but_not_for_ever(cast, monkeypatch):
    monkeypatch.setattr(drafting, "ISSUED_WAIT_S", 0)
    with at(utc("2026-05-01T09:00")):
        add(cast)
    beat(cast, "2026-05-02T08:00")
    for _ in range(jobs.MAX_ATTEMPTS + 1):
        cast.run_jobs()
    assert cast.leaves("log.verified") == []
    work(cast)
    beat(cast, "2026-05-03T08:00")
    monkeypatch.setattr(issuing, "OUTWAITS", timedelta(0))
    cast.run_jobs()
    assert [row.status for row in reports(cast)] == ["issued", "failed"]


def test_a_scheduled_report_outwaits_a_full_disk(cast, monkeypatch):
    def refuse(*_):
        raise OperationalError

    with at(utc("2026-05-01T09:00")):
        add(cast)
    beat(cast, "2026-05-02T08:00")
    with monkeypatch.context() as full:
        full.setattr(issuing, "_store", refuse)
        for _ in range(jobs.MAX_ATTEMPTS + 1):
            with pytest.raises(OperationalError):
                work(cast)
    work(cast)
    assert [row.status for row in reports(cast)] == ["issued"]
