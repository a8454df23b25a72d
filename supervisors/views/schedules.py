"""Report schedules: the list, one schedule with its history, and the form."""

import re
from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, F
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from ledger.access.authorise import Access, Permission, authorised
from ledger.outbox.endpoints import webhooks_of
from ledger.outbox.mail import goes_to_folder
from ledger.problems import Conflict, Invalid, Problem
from ledger.rest.fields import Fields
from ledger.zones import zone_names
from reports.issuing import reports_of
from reports.models import Report
from reports.presenting import span_in_words, time_in_words
from reports.schedules import changes
from reports.schedules.calendars import WEEKDAYS, Cadence, Calendar
from reports.schedules.delivery import undelivered_counts
from reports.schedules.models import Schedule
from reports.schedules.terms import FIELDS, Terms
from reports.sides import is_own, owner_of, require_own
from supervisors.views.pages import address, page, paged, typed
from supervisors.views.report_rows import listed

_CADENCES = {
    Cadence.DAILY: "Daily, on the day before",
    Cadence.WEEKLY: "Weekly, on the seven days before",
    Cadence.MONTHLY: "Monthly, on the month before",
    Cadence.QUARTERLY: "Quarterly, on the quarter before",
    Cadence.CRON: "By a cron expression",
}


@authorised(Permission.MAKE_REPORTS)
def listing(request: HttpRequest, access: Access) -> HttpResponseBase:
    schedules = paged(
        request, changes.schedules_of(access).order_by(F("ended_at").desc(nulls_first=True), "-index")
    )
    failures = reports_of(access).filter(
        status=Report.Status.FAILED, schedule__in=[row.id for row in schedules]
    )
    failed = dict(failures.order_by().values_list("schedule").annotate(Count("id")))
    undelivered = undelivered_counts(access, schedules)
    rows = [
        _described(access, row) | {"failed": failed.get(row.id), "undelivered": undelivered.get(row.id)}
        for row in schedules
    ]
    return page(request, "schedules", {"schedules": schedules, "rows": rows, "to_folder": goes_to_folder()})


@authorised(Permission.MAKE_REPORTS)
def new(request: HttpRequest, access: Access) -> HttpResponseBase:
    terms = Terms(Calendar(Cadence.MONTHLY, access.firm.time_zone), (access.person.email,))
    return _form(request, access, None, _as_typed(terms))


@authorised(Permission.MAKE_REPORTS)
def add(request: HttpRequest, access: Access) -> HttpResponseBase:
    try:
        schedule = changes.add(access, _terms(request, access))
    except (Conflict, Invalid) as problem:
        return _form(request, access, None, _typed(request), problem)
    messages.success(request, "The schedule is set.")
    return redirect(address("schedule", access, schedule.id))


@authorised(Permission.MAKE_REPORTS)
def edit(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    schedule = _own(access, id)
    if schedule.ended_at:
        return redirect(address("schedule", access, id))
    return _form(request, access, schedule, _as_typed(Terms.of(schedule)))


@authorised(Permission.MAKE_REPORTS)
def save(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    schedule = _own(access, id)
    try:
        changes.change(access, id, _terms(request, access))
    except (Conflict, Invalid) as problem:
        return _form(request, access, schedule, _typed(request), problem)
    messages.success(request, "The schedule is saved.")
    return redirect(address("schedule", access, id))


@authorised(Permission.MAKE_REPORTS)
def show(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _page(request, access, id)


@authorised(Permission.MAKE_REPORTS)
def pause(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _act(request, access, id, lambda: changes.set_paused(access, id, True))


@authorised(Permission.MAKE_REPORTS)
def resume(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _act(request, access, id, lambda: changes.set_paused(access, id, False))


@authorised(Permission.MAKE_REPORTS)
def send(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _act(request, access, id, lambda: changes.send_now(access, id))


@authorised(Permission.MAKE_REPORTS)
def end(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _act(request, access, id, lambda: changes.end(access, id))


def _act(request: HttpRequest, access: Access, id: UUID, action: Callable[[], object]) -> HttpResponseBase:
    try:
        action()
    except Conflict as problem:
        return _page(request, access, id, problem)
    return redirect(address("schedule", access, id))


def _own(access: Access, id: UUID) -> Schedule:
    schedule = changes.schedule_of(access, id)
    require_own(access, schedule)
    return schedule


def _described(access: Access, schedule: Schedule) -> dict[str, Any]:
    """A schedule's times are in its own zone, which need not be the firm's."""
    zone = schedule.zone
    return {
        "schedule": schedule,
        "own": is_own(access, schedule),
        "owner": owner_of(schedule),
        "runs": [
            (run.due, time_in_words(run.due, zone), span_in_words(run.start, run.end, zone))
            for run in schedule.next_runs
        ],
    }


def _page(request: HttpRequest, access: Access, id: UUID, problem: Problem | None = None) -> HttpResponseBase:
    schedule = changes.schedule_of(access, id)
    context = {
        **_described(access, schedule),
        **listed(request, access, reports_of(access).filter(schedule=schedule.id)),
        "webhook": schedule.webhook and webhooks_of(access).filter(id=schedule.webhook).first(),
        "to_folder": goes_to_folder(),
        "problem": problem,
    }
    return page(request, "schedule", context, problem.status if problem else 200)


def _typed(request: HttpRequest) -> dict[str, Any]:
    return {name: typed(request, name) for name in FIELDS}


def _as_typed(terms: Terms) -> dict[str, Any]:
    given = {name: value or "" for name, value in terms.as_json().items()}
    return given | {"recipients": "\n".join(terms.recipients), "at": f"{terms.calendar.at:%H:%M}"}


def _terms(request: HttpRequest, access: Access) -> Terms:
    form = _typed(request)
    form |= {"recipients": re.findall(r"[^\s,;]+", form["recipients"]), "attach": bool(form["attach"])}
    return Terms.read(Fields(form), access.firm.time_zone)


def _form(
    request: HttpRequest,
    access: Access,
    schedule: Schedule | None,
    draft: dict[str, Any],
    problem: Problem | None = None,
) -> HttpResponseBase:
    context = {
        "schedule": schedule,
        "draft": draft,
        "problem": problem,
        "cadences": [(cadence.value, label) for cadence, label in _CADENCES.items()],
        "weekdays": WEEKDAYS,
        "zones": zone_names(),
        "webhooks": [(str(webhook.id), webhook) for webhook in webhooks_of(access)],
        "may_add_webhook": access.may(Permission.SUPERVISE) or access.may(Permission.MANAGE_ASSISTANTS),
        "authority": access.person.authority,
        "to_folder": goes_to_folder(),
    }
    return page(request, "schedule_form", context, problem.status if problem else 200)
