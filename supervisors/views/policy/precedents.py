"""The list of precedents, and one with its standing and the cases that relied on it."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway.engine.screen.topics import TOPICS
from gateway.policy.records import Effect, Standing
from gateway.rulebook.book import book_of
from ledger.access.authorise import Access, Permission, authorised
from ledger.problems import Conflict, Invalid, NotFound, Problem
from ledger.reading import reveal
from ledger.rest.fields import Fields
from reports import wording
from supervisors.models import Case
from supervisors.policy import precedents
from supervisors.views.facts import names_of
from supervisors.views.pages import PAGE_SIZE, address, page, paged, typed
from supervisors.views.policy.phrases import STATES, dimension, label_words

_STANDINGS = {
    Standing.GOOD: "it may be relied on",
    Standing.SUPERSEDED: "it was right then, but things have changed",
    Standing.OVERTURNED: "it was wrong",
    Standing.ONE_OFF: "it turned on its own facts",
}


@authorised(Permission.READ_LOG)
def listing(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _list(request, access, None)


@authorised(Permission.WORK_CASES)
def search(request: HttpRequest, access: Access) -> HttpResponseBase:
    """Posted, so that the words stay out of addresses and proxies' logs."""
    return _list(request, access, typed(request, "words"))


def _list(request: HttpRequest, access: Access, words: str | None) -> HttpResponseBase:
    query, works = Fields(request.GET), access.may(Permission.WORK_CASES)
    topic, effect = query.choice("topic", TOPICS), query.choice("effect", Effect)
    rows = precedents.precedents_of(access, topic, effect)
    context: dict[str, Any] = {"topic": topic, "effect": effect, "words": words, "works": works}
    if words is None:
        found = list(context.setdefault("found", paged(request, rows)))
    else:
        try:
            found = list(precedents.matching(access, rows, words)[: PAGE_SIZE + 1])
        except Invalid as problem:
            found, context["problem"] = [], problem
        found, context["has_more"] = found[:PAGE_SIZE], len(found) > PAGE_SIZE
    rated = precedents.rated_now(access.firm, found, book_of(access.firm)).values()
    texts = reveal(access, [row.index for row in found], "precedents") if works else {}
    context |= {
        "rows": [(case, r, STATES[r.standing], texts.get(case.index, {}).get("query")) for case, r in rated],
        "topics": wording.topic.words,
        "effects": wording.effect.words,
    }
    return page(request, "policy/precedents", context, 400 if "problem" in context else 200)


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _page(request, access, id)


@authorised(Permission.WORK_CASES)
def mark(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    try:
        precedents.mark(
            access, id, Fields(request.POST).choice("standing", Standing), typed(request, "reason")
        )
    except (Conflict, Invalid) as problem:
        return _page(request, access, id, problem)
    messages.success(request, "Its standing is recorded.")
    return redirect(address("precedent", access, id))


def _page(request: HttpRequest, access: Access, id: UUID, problem: Problem | None = None) -> HttpResponseBase:
    """A reopened case keeps its page, for the sake of the cases that relied on it."""
    case, works = access.get(Case, id=id), access.may(Permission.WORK_CASES)
    try:
        _, rated = precedents.find_precedent(access, id)
    except NotFound:
        rated = None
    marks, relying = precedents.marks_of(access.firm, case), paged(request, precedents.relying_on(access, id))
    names = names_of(leaf.actor for leaf in marks)
    indexes = [case.index, *([case.decision_index] if case.decision_index else []), *(m.index for m in marks)]
    texts = reveal(access, indexes, "precedents") if works else {}
    context = {
        "case": case,
        "rated": rated,
        "state": rated and STATES[rated.standing],
        "labels": [
            (dimension(n), label_words(n, v)) for n, v in (rated.precedent.situation if rated else {}).items()
        ],
        "question": texts.get(case.index, {}).get("query"),
        "reason": texts.get(case.decision_index or -1, {}).get("reason"),
        "marks": [
            (leaf, names.get(leaf.actor, leaf.actor), texts.get(leaf.index, {}).get("reason"))
            for leaf in marks
        ],
        "relying": relying,
        "standings": _STANDINGS,
        "draft": {name: typed(request, name) for name in ("standing", "reason")},
        "problem": problem,
        "works": works,
    }
    return page(request, "policy/precedent", context, problem.status if problem else 200)
