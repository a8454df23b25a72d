"""The firm's actions: the list, opening one and closing one."""

import re
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from ledger import clock
from ledger.access.authorise import Access, Permission, authorised
from ledger.problems import Conflict, Invalid, Problem
from ledger.rest.fields import Fields
from reports import wording
from supervisors.patterns import actions
from supervisors.patterns.models import Action
from supervisors.views.pages import address, page, paged, typed

# A pattern's address is kept in a column, so it may hold only the codes that the patterns page writes.
_PATTERN = re.compile(
    r"(?:(?:from|to|assistant|change|trigger|topic|reason)=[\w%.-]{1,64}(?:&|$)){1,7}", re.ASCII
)


@authorised(Permission.SEE_FIRM)
def listing(request: HttpRequest, access: Access) -> HttpResponseBase:
    state = Fields(request.GET).choice("status", actions.STATES) or "open"
    rows = actions.actions_in(access, state).order_by("-closed_at", "due_at", "index")
    found = paged(request, rows)
    words = actions.words_of(access.firm, found)
    context = {
        "state": state,
        "counts": {name: actions.actions_in(access, name).count() for name in actions.STATES},
        "actions": found,
        "rows": [(action, words[action.id]) for action in found],
        "works": access.may(Permission.WORK_CASES),
        "reads_log": access.may(Permission.READ_LOG),
    }
    return page(request, "actions", context)


@authorised(Permission.WORK_CASES)
def new(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _form(request, access, {"topic": request.GET.get("topic", "")})


@authorised(Permission.WORK_CASES)
def open_action(request: HttpRequest, access: Access) -> HttpResponseBase:
    draft = {name: typed(request, name) for name in ("title", "detail", "owner", "due", "topic")}
    try:
        action = actions.open_action(
            access,
            draft["title"],
            draft["owner"],
            actions.deadline(access.firm, draft["due"]),
            detail=draft["detail"],
            topic=draft["topic"],
            pattern=_pattern(request),
        )
    except Invalid as problem:
        return _form(request, access, draft, problem)
    messages.success(request, "The action is open.")
    return redirect(address("action", access, action.id))


def _pattern(request: HttpRequest) -> str:
    pattern = request.GET.get("pattern", "")
    return pattern if _PATTERN.fullmatch(pattern) else ""


def _form(
    request: HttpRequest, access: Access, draft: dict[str, str], problem: Problem | None = None
) -> HttpResponseBase:
    context = {
        "draft": draft,
        "problem": problem,
        "pattern": _pattern(request),
        "owners": actions.owners(access),
        "topics": sorted(wording.topic.words.items(), key=lambda pair: pair[1]),
        "today": clock.now().astimezone(access.firm.zone).date().isoformat(),
        "max_title": actions.MAX_TITLE,
        "max_text": actions.MAX_TEXT,
    }
    return page(request, "new_action", context, problem.status if problem else 200)


@authorised(Permission.SEE_FIRM)
def show(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _page(request, access, id)


@authorised(Permission.WORK_CASES)
def close(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    try:
        action = actions.close_action(access, id, typed(request, "outcome"), typed(request, "note"))
    except (Conflict, Invalid) as problem:
        return _page(request, access, id, problem)
    messages.success(request, f"The action is closed as {action.outcome}.")
    return redirect(address("actions", access))


def _page(request: HttpRequest, access: Access, id: UUID, problem: Problem | None = None) -> HttpResponseBase:
    action = actions.find_action(access, id)
    context = {
        "action": action,
        "people": {"owner": action.owner, "opener": action.opened_by, "closer": action.closed_by},
        "words": actions.words_of(access.firm, [action])[action.id],
        "works": access.may(Permission.WORK_CASES),
        "reads_log": access.may(Permission.READ_LOG),
        "outcomes": Action.Outcome.choices,
        "max_text": actions.MAX_TEXT,
        "draft": {name: typed(request, name) for name in ("outcome", "note")},
        "problem": problem,
    }
    return page(request, "action", context, problem.status if problem else 200)
