"""One case: the evidence, and claiming and deciding it."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway.models import Turn
from gateway.traces import Trace
from ledger.access.authorise import Access, Permission, authorised
from ledger.models import Content, Entry
from ledger.problems import Conflict, Invalid, Problem
from ledger.reading import reveal
from supervisors import cases
from supervisors.models import Case, CaseVerdict
from supervisors.views.evidence import Evidence
from supervisors.views.facts import leaf_of
from supervisors.views.pages import Unmasking, address, page, typed

EARLIER_TURNS = 10


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _page(request, access, id)


@authorised(Permission.REVEAL)
def unmask(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _page(request, access, id, with_purpose=True)


@authorised(Permission.WORK_CASES)
def claim(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _change_claim(request, access, id, cases.claim)


@authorised(Permission.WORK_CASES)
def release(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _change_claim(request, access, id, cases.release)


@authorised(Permission.WORK_CASES)
def decide(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    verdict, reason = typed(request, "verdict"), typed(request, "reason")
    try:
        if verdict not in CaseVerdict.values:
            raise Invalid("Choose a verdict.", param="verdict")
        if not reason.strip() or len(reason) > cases.MAX_REASON:
            raise Invalid(f"Give your reason, in at most {cases.MAX_REASON:,} characters.", param="reason")
        case = cases.decide(access, id, CaseVerdict(verdict), reason)
    except (Conflict, Invalid) as problem:
        return _page(request, access, id, problem)
    messages.success(request, f"Case {case.reference} is decided: {CaseVerdict(verdict).label.lower()}.")
    return redirect(address("queue", access))


def _change_claim(
    request: HttpRequest, access: Access, id: UUID, change: Callable[[Access, UUID], Case]
) -> HttpResponseBase:
    try:
        change(access, id)
    except Conflict as problem:
        return _page(request, access, id, problem)
    if typed(request, "verdict") or typed(request, "reason"):
        # A redirect would lose the draft, and the session is no place for text that may quote a customer.
        return _page(request, access, id)
    return redirect(address("case", access, id))


def _page(
    request: HttpRequest,
    access: Access,
    id: UUID,
    problem: Problem | None = None,
    *,
    with_purpose: bool = False,
) -> HttpResponseBase:
    case, works = access.get(Case, id=id), access.may(Permission.WORK_CASES)
    entry = access.all(Entry).filter(index=case.index).first()
    leaf = leaf_of(entry) if entry else None
    content = access.all(Content).filter(index=case.index).defer("body").first()
    earlier = _earlier_turns(access, content) if content and leaf and "history" not in leaf.sealed else []
    indexes = [*earlier, case.index, *([case.decision_index] if case.decision_index else [])]
    if with_purpose:
        shown = Unmasking.asked(request, access, indexes, "case")
    else:
        shown = Unmasking(reveal(access, indexes, "case") if works else None)
    texts = shown.texts or {}
    trace = Trace(case.index, leaf.facts if leaf else {}, texts.get(case.index, {}))
    is_open, mine = case.status == Case.Status.OPEN, case.claimed_by_id == access.person.id
    context: dict[str, Any] = {
        "case": case,
        "claimed_by": case.claimed_by,
        "decided_by": case.decided_by,
        "mine": mine,
        "evidence": Evidence(trace, [texts[index] for index in earlier if index in texts]),
        "erased": content is None,
        "shown": shown,
        "decision_reason": texts.get(case.decision_index or -1, {}).get("reason"),
        "workable": works and is_open and (mine or not case.is_claimed),
        "verdicts": CaseVerdict.choices,
        "max_reason": cases.MAX_REASON,
        "draft": {name: typed(request, name) for name in ("verdict", "reason")},
        "problem": problem,
    }
    return page(request, "case", context, problem.status if problem else shown.status)


def _earlier_turns(access: Access, content: Content) -> list[int]:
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
