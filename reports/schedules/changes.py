"""Adding, changing, pausing and ending schedules, and sending one now. Each is an entry."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db.models import QuerySet

from ledger import clock
from ledger.access.authorise import Access, Permission
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.outbox.endpoints import webhooks_of
from ledger.problems import Conflict, Invalid
from reports import issuing
from reports.models import Report
from reports.schedules.models import Cause, Schedule
from reports.schedules.terms import Terms
from reports.sides import one_seen_by, require_own, seen_by, side_of

MAX_SCHEDULES = 20


def schedules_of(access: Access) -> QuerySet[Schedule]:
    return seen_by(access, Schedule)


def schedule_of(access: Access, id: UUID | str) -> Schedule:
    return one_seen_by(access, Schedule, id)


def add(access: Access, terms: Terms) -> Schedule:
    """It belongs to the caller's firm or authority, and outlasts the caller's own account."""
    access.require(Permission.MAKE_REPORTS)
    with firm_scope(access.firm):
        lock_head(access.firm)
        if schedules_of(access).filter(authority=side_of(access), ended_at=None).count() >= MAX_SCHEDULES:
            raise Conflict(f"You already have {MAX_SCHEDULES} schedules. End one first.", code="too_many")
        schedule = Schedule(firm=access.firm, authority_id=side_of(access))
        _apply(access, schedule, terms)
        schedule.plan(terms.calendar.first(clock.now()))
        _record(schedule, access.actor)
    return schedule


def change(access: Access, id: UUID | str, terms: Terms) -> Schedule:
    with _held(access, id) as schedule:
        before = Terms.of(schedule)
        if terms != before:
            _apply(access, schedule, terms)
            if terms.calendar != before.calendar:
                _replan(schedule)
            _record(schedule, access.actor)
    return schedule


def set_paused(access: Access, id: UUID | str, paused: bool) -> Schedule:
    """Nothing is skipped: on resuming, one report covers the periods that ended meanwhile."""
    with _held(access, id) as schedule:
        if paused != schedule.paused:
            schedule.paused = paused
            if not paused:
                schedule.plan(schedule.calendar.resumed(schedule.next_start, clock.now()))
            _record(schedule, access.actor)
    return schedule


def end(access: Access, id: UUID | str) -> Schedule:
    with _held(access, id) as schedule:
        record_end(schedule, access.actor, Cause.OWNER)
    return schedule


def send_now(access: Access, id: UUID | str) -> Report:
    """An extra report, on all that the schedule has yet to report on. The regular one still comes."""
    with _held(access, id) as schedule:
        if access.all(Report).filter(schedule=schedule.id, status=Report.Status.PENDING).exists():
            raise Conflict("A report of this schedule is being made now.", code="report_pending")
        if (now := clock.now()) <= schedule.next_start:
            raise Conflict("The period has only just begun. Try again in a moment.", code="empty_period")
        return issuing.queue(schedule.report_on(schedule.next_start, now), access.actor)


def record_end(schedule: Schedule, actor: str, cause: Cause) -> None:
    """Call it under the head lock."""
    entry = append(
        schedule.firm, actor, Draft("schedule.ended", {"schedule": str(schedule.id), "cause": cause.value})
    )
    schedule.ended_at, schedule.cause = entry.time, cause
    schedule.save()


@contextmanager
def _held(access: Access, id: UUID | str) -> Iterator[Schedule]:
    with firm_scope(access.firm):
        lock_head(access.firm)
        schedule = schedule_of(access, id)
        require_own(access, schedule)
        if schedule.ended_at:
            raise Conflict("This schedule has ended. Add a new one.", code="schedule_ended")
        yield schedule


def _apply(access: Access, schedule: Schedule, terms: Terms) -> None:
    calendar = terms.calendar
    calendar.check(clock.now())
    if (
        terms.webhook not in (None, schedule.webhook)
        and not webhooks_of(access).filter(id=terms.webhook).exists()
    ):
        raise Invalid("The webhook must be one of your own endpoints.", param="webhook")
    if terms.attach and not terms.recipients:
        raise Invalid("Give an address to send the PDF to, or do not attach it.", param="recipients")
    schedule.cadence, schedule.zone, schedule.at = calendar.cadence, calendar.zone, calendar.at
    schedule.weekday, schedule.cron = calendar.weekday, calendar.cron
    schedule.recipients, schedule.attach, schedule.webhook = (
        list(terms.recipients),
        terms.attach,
        terms.webhook,
    )


def _replan(schedule: Schedule) -> None:
    """Until its first report, a schedule has no period to keep to."""
    has_run = Report.objects.filter(schedule=schedule.id).exclude(due_at=None).exists()
    calendar, now = schedule.calendar, clock.now()
    owes = has_run or schedule.next_due <= now
    schedule.plan(calendar.resumed(schedule.next_start, now) if owes else calendar.first(now))


def _record(schedule: Schedule, actor: str) -> None:
    facts = {
        "schedule": str(schedule.id),
        "authority": schedule.authority.slug if schedule.authority else None,
        "cadence": str(schedule.cadence),
        "cron": schedule.cron or None,
        "zone": schedule.zone,
        "attach": schedule.attach,
        "recipients": len(schedule.recipients),
        "webhook": schedule.webhook and str(schedule.webhook),
        "paused": schedule.paused,
    }
    entry = append(schedule.firm, actor, Draft("schedule.set", facts))
    if schedule._state.adding:
        schedule.index = entry.index
    schedule.save()
