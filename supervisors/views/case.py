"""One case: the evidence, its history, and working it.

Whatever is half typed in one of the page's controls comes along with the use of another, and is shown again.
"""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway.models import Turn
from gateway.traces import Trace
from ledger.access.authorise import Access, Permission, authorised
from ledger.access.scope import firm_scope
from ledger.lookups import parsed
from ledger.models import Content, Entry
from ledger.problems import Conflict, Invalid, Problem
from ledger.reading import reveal
from ledger.rest.fields import Fields
from supervisors import cases
from supervisors.models import Case, CaseVerdict
from supervisors.policy.precedents import case_ids
from supervisors.views import case_notice, replies
from supervisors.views.case_history import history
from supervisors.views.evidence import Evidence
from supervisors.views.pages import Unmasking, address, page, typed
from supervisors.views.policy import case as adviser

EARLIER_TURNS = 10
# What each action takes from the form, its text last.
_FIELDS = {
    "decide": ("verdict", "reason"),
    "review": ("agreed", "review_reason"),
    "reopen": ("reopen_reason",),
    "comment": ("comment",),
    "reply": ("message",),
}


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _page(request, access, id)


@authorised(Permission.REVEAL)
def unmask(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _page(request, access, id, with_purpose=True)


@authorised(Permission.WORK_CASES)
def claim(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _act(request, access, id, lambda: cases.claim(access, id))


@authorised(Permission.WORK_CASES)
def release(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _act(request, access, id, lambda: cases.release(access, id))


@authorised(Permission.WORK_CASES)
def assign(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _act(request, access, id, lambda: cases.assign(access, id, typed(request, "assignee")))


@authorised(Permission.WORK_CASES)
def comment(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _act(request, access, id, lambda: cases.comment(access, id, typed(request, "comment")), "#history")


@authorised(Permission.WORK_CASES)
def reopen(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _act(request, access, id, lambda: cases.reopen(access, id, typed(request, "reopen_reason")))


@authorised(Permission.WORK_CASES)
def decide(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    def change() -> None:
        if typed(request, "verdict") not in CaseVerdict.values:
            raise Invalid("Choose a verdict.", param="verdict")
        verdict = CaseVerdict(typed(request, "verdict"))
        relied_on = case_ids(request.POST.getlist("relied_on"))
        case = cases.decide(access, id, verdict, typed(request, "reason"), relied_on)
        then = " It stands once someone else has agreed." if case.awaits_review else ""
        messages.success(request, f"Case {case.reference} is decided: {verdict.label.lower()}.{then}")

    return _act(request, access, id, change, address("queue", access))


@authorised(Permission.WORK_CASES)
def review(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    def change() -> None:
        if typed(request, "agreed") not in ("yes", "no"):
            raise Invalid("Say whether you agree.", param="agreed")
        agreed, decision = typed(request, "agreed") == "yes", Fields(request.POST).integer("decision")
        cases.review(access, id, agreed, typed(request, "review_reason"), decision)
        messages.success(request, "The verdict now stands." if agreed else "The case is open again.")

    return _act(request, access, id, change)


@authorised(Permission.WORK_CASES)
def reply(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _act(request, access, id, lambda: replies.reply(request, access, id))


@authorised(Permission.WORK_CASES)
def resend(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _act(request, access, id, lambda: replies.resend(request, access, id))


@authorised(Permission.WORK_CASES, scoped=False)
def notice(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    with firm_scope(access.firm):
        access.get(Case, id=id)
    problem = case_notice.act(request, access, id)
    with firm_scope(access.firm):
        if problem:
            return _page(request, access, id, _draft(request), problem)
        return _act(request, access, id, lambda: None)


def _act(
    request: HttpRequest, access: Access, id: UUID, change: Callable[[], object], then: str = ""
) -> HttpResponseBase:
    """`then` is the next page, or a place on this one."""
    try:
        change()
    except (Conflict, Invalid) as problem:
        return _page(request, access, id, _draft(request), problem)
    if any((draft := _draft(request, but=typed(request, "do"))).values()):
        # A redirect would lose the draft, and the session is no place for text that may quote a customer.
        return _page(request, access, id, draft)
    return redirect(then if then.startswith("/") else address("case", access, id) + then)


def _draft(request: HttpRequest, but: str = "") -> dict[str, str]:
    return {
        name: typed(request, name) for action, names in _FIELDS.items() if action != but for name in names
    }


def _page(
    request: HttpRequest,
    access: Access,
    id: UUID,
    draft: dict[str, str] | None = None,
    problem: Problem | None = None,
    *,
    with_purpose: bool = False,
) -> HttpResponseBase:
    case, draft = access.get(Case, id=id), draft or {}
    entries = access.all(Entry).filter(index__in=[case.index, *case.steps]).order_by("index")
    steps = {leaf.index: leaf for leaf in parsed(entries)}
    leaf = steps.pop(case.index, None)
    content = access.all(Content).filter(index=case.index).defer("body").first()
    earlier = earlier_turns(access, content) if content and leaf and "history" not in leaf.sealed else []
    works, offered = access.may(Permission.WORK_CASES), _offered(access, case, has_text=content is not None)
    context: dict[str, Any] = {
        "case": case,
        "assignee": case.assignee,
        "claimed_by": case.claimed_by,
        "decided_by": case.decided_by,
        "mine": case.claimed_by_id == access.person.id,
        "erased": content is None,
        "works": works,
        "offered": offered,
        "officers": list(cases.officers(access.firm)) if "assign" in offered else [],
        "verdicts": CaseVerdict.choices,
        "is_harm": cases.needs_review(case.reason, CaseVerdict.OVER_REFUSAL),
        "max_reason": cases.MAX_REASON,
        "draft": draft,
        # Text whose box has gone from the page, as when someone else decided first.
        "stranded": [
            draft[names[-1]]
            for action, names in _FIELDS.items()
            if action not in offered and draft.get(names[-1])
        ],
        "problem": problem,
        **adviser.context(request, access, case, steps.get(case.decision_index or -1)),
    }
    indexes = [*earlier, case.index, *(index for index, step in steps.items() if step.sealed)]
    notice_part = case_notice.Part(access, case)
    indexes += replies.indexes(access, case) + notice_part.indexes
    if with_purpose:
        shown = Unmasking.asked(request, access, indexes, "case")
    else:
        shown = Unmasking(reveal(access, indexes, "case") if works else None)
    texts = shown.texts or {}
    trace = Trace(case.index, leaf.facts if leaf else {}, texts.get(case.index, {}))
    context |= {
        "evidence": Evidence(trace, [texts[index] for index in earlier if index in texts]),
        "shown": shown,
        "decision_reason": texts.get(case.decision_index or -1, {}).get("reason"),
        "steps": history(access.firm, list(steps.values()), texts),
        **notice_part.context(request, shown.texts),
        **replies.context(request, access, case, shown.texts),
    }
    context["replies"]["draft"]["message"] = draft.get("message", "")
    return page(request, "case", context, problem.status if problem else shown.status)


def _offered(access: Access, case: Case, *, has_text: bool) -> set[str]:
    is_open, me = case.status == Case.Status.OPEN, access.person.id
    reviews = case.awaits_review and case.decided_by_id != me
    actions = {
        "decide": is_open and (case.claimed_by_id == me or not case.is_claimed),
        "assign": is_open,
        "review": reviews,
        "reopen": not is_open and not reviews,
        "comment": has_text,
        # Its own part says when it cannot be used.
        "reply": True,
    }
    return {action for action, possible in actions.items() if possible and access.may(Permission.WORK_CASES)}


def earlier_turns(access: Access, content: Content) -> list[int]:
    """A reported turn carries no history, so its conversation's other entries stand in, oldest first."""
    if content.conversation is None:
        return []
    turn = access.get(Turn, index=content.index)
    together = access.all(Content).filter(conversation=content.conversation, customer=content.customer)
    before = (
        access.all(Turn)
        .filter(assistant=turn.assistant_id, index__in=together.values("index"))
        .filter(occurred_at__lte=turn.occurred_at)
        .exclude(occurred_at=turn.occurred_at, index__gte=turn.index)
        .order_by("-occurred_at", "-index")
    )
    return list(before.values_list("index", flat=True)[:EARLIER_TURNS])[::-1]
