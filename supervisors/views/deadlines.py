"""The admin's page for deadlines and the working calendar."""

from calendar import day_name
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from ledger import clock
from ledger.access.authorise import Access, Permission, authorised
from ledger.problems import Invalid
from reports import wording
from supervisors.deadlines import DEFAULT_HOURS, MAX_HOURS, OTHER, deadlines_of, set_deadlines
from supervisors.views.pages import address, page, typed

_USUAL_WEEK = {
    "days": [1, 2, 3, 4, 5],
    "opens": "09:00",
    "closes": "17:00",
    "holidays": [],
    "round_the_clock": [],
}
_REASONS = wording.Vocabulary(
    {**wording.reason.words, "vulnerability": "A vulnerable customer", OTHER: "Any other reason"}
)
_FIELDS = {
    **{f"hours.{key}": f"The hours for “{_REASONS(key)}”" for key in DEFAULT_HOURS},
    "calendar.days": "Working days",
    "calendar.opens": "The opening time",
    "calendar.closes": "The closing time",
    "calendar.holidays": "Holidays",
}


@authorised(Permission.MANAGE_FIRM)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    saved = deadlines_of(access.firm).as_facts()
    return _page(request, access, saved["hours"], saved["calendar"] or _USUAL_WEEK, bool(saved["calendar"]))


@authorised(Permission.MANAGE_FIRM)
def save(request: HttpRequest, access: Access) -> HttpResponseBase:
    hours = {key: typed(request, f"hours.{key}").strip() for key in DEFAULT_HOURS}
    calendar = {
        "days": [day for day in range(1, 8) if str(day) in request.POST.getlist("days")],
        "opens": typed(request, "opens"),
        "closes": typed(request, "closes"),
        "holidays": typed(request, "holidays").replace(",", " ").split(),
        "round_the_clock": request.POST.getlist("round_the_clock"),
    }
    working = typed(request, "counts") == "working"
    try:
        # On a page, an empty box is a slip rather than a wish for the default.
        given = {key: value or 0 for key, value in hours.items()}
        set_deadlines(access, {"hours": given, "calendar": calendar if working else None})
    except Invalid as problem:
        name = problem.param or ""
        in_words = Invalid(str(problem).replace(name, _FIELDS.get(name, name), 1), param=name)
        return _page(request, access, hours, calendar, working, in_words)
    messages.success(request, "The deadlines are saved. They apply to cases that open or reopen from now on.")
    return redirect(address("deadlines", access))


def _page(
    request: HttpRequest,
    access: Access,
    hours: dict[str, Any],
    calendar: dict[str, Any],
    working: bool,
    problem: Invalid | None = None,
) -> HttpResponseBase:
    saved, now = deadlines_of(access.firm), clock.now()
    context = {
        "reasons": [
            (key, f"hours.{key}", _REASONS(key), hours[key], saved.due_at(now, key, access.firm.zone))
            for key in DEFAULT_HOURS
        ],
        "calendar": calendar,
        "working": working,
        "days": list(enumerate(day_name, 1)),
        "holidays": "\n".join(calendar["holidays"]),
        "max_hours": MAX_HOURS,
        "problem": problem,
    }
    return page(request, "deadlines", context, problem.status if problem else 200)
