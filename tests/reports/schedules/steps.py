"""What a person, beat and a worker each do, in this thread."""

from datetime import UTC, datetime

from ledger import clock, jobs, signer
from ledger.access.scope import firm_scope
from ledger.models import Job
from ledger.outbox import sending
from ledger.rest.fields import Fields
from reports import issuing
from reports.models import Report
from reports.schedules import changes
from reports.schedules.models import Schedule
from reports.schedules.terms import Terms

DESK = "desk@authority.example"


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def terms(**given):
    return Terms.read(Fields({"cadence": "daily", "recipients": [DESK]} | given), "UTC")


def add(cast, role="supervisor", **given):
    return changes.add(cast.access(role), terms(**given))


def work(cast):
    for job in cast.rows(Job, ended_at=None):
        signer.sign(cast.firm)
        jobs.run(cast.firm.id, job.id)


def work_and_send(cast):
    work(cast)
    sending.send_now(cast.firm)


def reports(cast):
    return sorted(cast.rows(Report), key=lambda report: report.index)


def sent_now(cast, role="supervisor", **given):
    """An issued report of a new schedule, whose deliveries are queued."""
    report = changes.send_now(cast.access(role), add(cast, role, **given).id)
    work(cast)
    return cast.rows(Report, id=report.id)[0]


def wind_up(cast):
    """Otherwise the service's beat and worker would take these up in later tests."""
    with firm_scope(cast.firm):
        Schedule.objects.update(ended_at=clock.now())
        Job.objects.update(status="error", ended_at=clock.now())
    issuing.fail_abandoned(cast.firm)
