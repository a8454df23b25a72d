"""Schedules over REST."""

from typing import Any
from uuid import UUID

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ledger.access.authorise import Access, Permission, authorised
from ledger.append import lock_head
from ledger.proofs.leaves import timestamp
from ledger.rest.fields import Fields
from ledger.rest.pages import page
from ledger.rest.schema import BOOLEAN, PAGING, STRING, TIME, documented, list_of, one_of, page_of, record
from reports import presenting
from reports.api import REPORT
from reports.schedules import changes
from reports.schedules.calendars import WEEKDAYS, Cadence
from reports.schedules.models import Schedule
from reports.schedules.terms import Terms
from reports.sides import is_own, require_own

_CADENCE = {"cadence": one_of(Cadence)}
_TERMS = {
    **dict.fromkeys(("zone", "at", "cron", "webhook"), STRING),
    "weekday": one_of(WEEKDAYS),
    "recipients": list_of(STRING),
    "attach": BOOLEAN,
}
_SCHEDULE = record(
    {
        "id": STRING,
        "status": one_of(("active", "paused", "ended")),
        **_CADENCE,
        "next_runs": list_of(record({"from": TIME, "to": TIME, "due_at": TIME})),
    },
    {**_TERMS, "authority": STRING, "ended_at": TIME, "cause": STRING},
)


def shown(access: Access, schedule: Schedule) -> dict[str, Any]:
    return {
        "id": str(schedule.id),
        "status": schedule.status,
        "authority": schedule.authority.slug if schedule.authority else None,
        **Terms.of(schedule).as_json(),
        **({} if is_own(access, schedule) else {"recipients": None}),
        "next_runs": [
            {"from": timestamp(run.start), "to": timestamp(run.end), "due_at": timestamp(run.due)}
            for run in schedule.next_runs
        ],
        "ended_at": schedule.ended_at and timestamp(schedule.ended_at),
        "cause": schedule.cause or None,
    }


@documented("schedules", {200: page_of(_SCHEDULE)}, query=PAGING, methods=["GET"])
@documented("add_schedule", {201: _SCHEDULE}, record(_CADENCE, _TERMS), methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.MAKE_REPORTS)
def schedule_list(request: Request, access: Access) -> Response:
    """The schedules that you may see, oldest first. A POST adds one for your firm or authority."""
    if request.method != "POST":
        return page(request, changes.schedules_of(access), lambda row: shown(access, row))
    schedule = changes.add(access, Terms.read(Fields(request.data), access.firm.time_zone))
    return Response(
        shown(access, schedule), status=201, headers={"Location": f"{request.path}/{schedule.id}"}
    )


@documented("schedule", {200: _SCHEDULE}, methods=["GET"])
@documented("change_schedule", {200: _SCHEDULE}, record({}, _CADENCE | _TERMS), methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.MAKE_REPORTS)
def schedule_detail(request: Request, access: Access, id: UUID) -> Response:
    """A POST changes the fields that it names. A null puts one back to its default."""
    if request.method != "POST":
        return Response(shown(access, changes.schedule_of(access, id)))
    given = Fields(request.data)
    # So that two changes to different fields both hold.
    lock_head(access.firm)
    schedule = changes.schedule_of(access, id)
    require_own(access, schedule)
    terms = Terms.read(Fields({**Terms.of(schedule).as_json(), **given.source}), access.firm.time_zone)
    return Response(shown(access, changes.change(access, id, terms)))


@documented("pause_schedule", {200: _SCHEDULE})
@api_view(["POST"])
@authorised(Permission.MAKE_REPORTS)
def pause(request: Request, access: Access, id: UUID) -> Response:
    """No report is started until it is resumed."""
    return Response(shown(access, changes.set_paused(access, id, True)))


@documented("resume_schedule", {200: _SCHEDULE})
@api_view(["POST"])
@authorised(Permission.MAKE_REPORTS)
def resume(request: Request, access: Access, id: UUID) -> Response:
    """One report covers the periods that ended during the pause."""
    return Response(shown(access, changes.set_paused(access, id, False)))


@documented("end_schedule", {200: _SCHEDULE})
@api_view(["POST"])
@authorised(Permission.MAKE_REPORTS)
def end(request: Request, access: Access, id: UUID) -> Response:
    """For good. Its reports stay, and nothing more is delivered."""
    return Response(shown(access, changes.end(access, id)))


@documented("send_schedule_now", {202: REPORT})
@api_view(["POST"])
@authorised(Permission.MAKE_REPORTS)
def send(request: Request, access: Access, id: UUID) -> Response:
    """Makes and delivers an extra report, on the period so far."""
    return Response(presenting.shown(changes.send_now(access, id)), status=202)


firm_routes = [
    path("schedules", schedule_list),
    path("schedules/<uuid:id>", schedule_detail),
    path("schedules/<uuid:id>/pause", pause),
    path("schedules/<uuid:id>/resume", resume),
    path("schedules/<uuid:id>/end", end),
    path("schedules/<uuid:id>/send", send),
]
