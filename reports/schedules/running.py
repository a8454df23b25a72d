"""What beat does for one firm: starts the reports that are due, and ends the schedules that have lost their grant."""

from ledger import clock
from ledger.access.authorise import SYSTEM
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import lock_head
from reports import issuing
from reports.models import Report
from reports.schedules.changes import record_end
from reports.schedules.models import Cause, Schedule

# After a long outage the rest wait for the next round, so that other work gets a turn.
MOST_AT_ONCE = 10


def run_due(firm: Firm) -> list[Report]:
    """Safe to call at any time, from any number of workers."""
    issuing.fail_abandoned(firm)
    with firm_scope(firm):
        ids = list(
            Schedule.objects.filter(firm=firm, ended_at=None).order_by("index").values_list("id", flat=True)
        )
    started = []
    for id in ids:
        with firm_scope(firm):
            # Read under the lock, so that a second worker finds the period already taken.
            lock_head(firm)
            started += _run(Schedule.objects.select_related("firm").get(id=id))
    return started


def _run(schedule: Schedule) -> list[Report]:
    """The reports, their jobs and the move to the next period commit together, or none does."""
    if schedule.ended_at:
        return []
    if schedule.has_lost_grant():
        record_end(schedule, SYSTEM, Cause.GRANT_ENDED)
        return []
    started: list[Report] = []
    while not schedule.paused and schedule.next_due <= clock.now() and len(started) < MOST_AT_ONCE:
        run = schedule.next_run
        started.append(issuing.queue(schedule.report_on(run.start, run.end, run.due), SYSTEM))
        schedule.plan(schedule.calendar.following(run.end))
    if started:
        schedule.save()
    return started
