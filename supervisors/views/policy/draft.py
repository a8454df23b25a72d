"""One draft: what it says, what it would change, and approving it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway.engine.screen.topics import TOPICS
from gateway.policy.clauses import unreachable
from gateway.policy.evidence import read
from gateway.policy.records import Version
from gateway.policy.rulings import rule
from gateway.policy.scopes import DIMENSIONS
from gateway.policy.stances import Stance, governed
from gateway.rulebook import drafts
from gateway.rulebook.book import Book, book_of
from gateway.rulebook.models import PolicyDraft
from ledger.access.authorise import Access, Permission, authorised
from ledger.access.scope import firm_scope
from ledger.problems import Conflict, Problem
from ledger.rest.fields import Fields
from reports import wording
from supervisors.policy.replay import Change, Replay, replay
from supervisors.views.facts import moment, names_of
from supervisors.views.pages import PAGE_SIZE, address, page, typed
from supervisors.views.policy.phrases import dimension, label_words, stance_tag
from supervisors.views.policy.versions import clauses_of, compared
from supervisors.views.slices import Number

_CHANGES = {
    Change.STOPPED: "Repairs that would be escalated",
    Change.FREED: "Escalations that could be repaired",
    Change.CONTRADICTED: "Verdicts that would be against policy",
    Change.BREACHED: "Repairs served since its date, against it",
}
_MOST_LABELS = 15


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _page(request, access, id)


@authorised(Permission.WORK_CASES, scoped=False)
def approve(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    def change() -> str:
        version = drafts.approve(access, id, typed(request, "digest"))
        messages.success(request, f"Version {version.number} is approved.")
        return address("policy_version", access, version.policy, version.number)

    return _act(request, access, id, change)


@authorised(Permission.WORK_CASES, scoped=False)
def discard(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    def change() -> str:
        drafts.discard(access, id)
        messages.success(request, "The draft is discarded. It stays in the log.")
        return address("policies", access)

    return _act(request, access, id, change)


def _act(request: HttpRequest, access: Access, id: UUID, change: Callable[[], str]) -> HttpResponseBase:
    """The page has a transaction of its own, so that its replay does not run under the head lock."""
    try:
        return redirect(change())
    except Conflict as problem:
        with firm_scope(access.firm):
            return _page(request, access, id, problem)


def _page(request: HttpRequest, access: Access, id: UUID, problem: Problem | None = None) -> HttpResponseBase:
    proposal, book = drafts.proposal_of(access, id), book_of(access.firm)
    version, is_open = proposal.as_version(book, book.now), proposal.row.status == PolicyDraft.Status.OPEN
    follows = version.number - 1 if is_open else proposal.latest.facts["follows"]
    clauses, removed = compared(version.clauses, clauses_of(access, book, version.policy, follows))
    names = names_of(proposal.authors)
    context: dict[str, Any] = {
        "proposal": proposal,
        "document": proposal.document,
        "source": proposal.text,
        "version": version,
        "clauses": clauses,
        "removed": removed,
        "is_open": is_open,
        "authors": [names.get(author, author) for author in proposal.authors],
        "is_author": access.actor in proposal.authors,
        "outdated": proposal.is_outdated(book),
        "works": access.may(Permission.WORK_CASES),
        "problem": problem,
    }
    if is_open:
        context["cautions"] = list(_cautions(access, book, version))
        context |= _replayed(access, id, replay(access, book, version), version.effective_at < book.now)
    return page(request, "policy/draft", context, problem.status if problem else 200)


def _cautions(access: Access, book: Book, version: Version) -> Iterator[str]:
    """What its approver might not expect."""
    at = max(version.effective_at, book.now)
    records = replace(book.records, versions=(*book.records.versions, version))
    if version.effective_at < book.now:
        yield f"It is backdated to {moment(version.effective_at, access.firm)}, and will be marked so."
    for other in book.versions_of(version.policy):
        if other.effective_at >= at and other.effective_at > book.now:
            yield f"Version {other.number}, due on {moment(other.effective_at, access.firm)}, will never take effect."
    for clause, earlier in unreachable(version.clauses):
        yield f"“{clause.id}” can never apply, because “{earlier.id}” comes first and covers all that it does."
    silent = [wording.topic(topic) for topic in TOPICS if rule({"topic": topic}, at, records).is_silent]
    if silent and governed(records, at):
        yield f"No policy covers these topics, so none of their refusals is repaired: {', '.join(silent)}."
    for subject in dict.fromkeys(subject for clause in version.clauses for subject in clause.requires):
        if not read(subject, records.evidence, at).items:
            yield f"There is no evidence on “{subject}”. Until there is, the questions that turn on it are escalated."


def _replayed(access: Access, id: UUID, found: Replay, is_backdated: bool) -> dict[str, Any]:
    changes = [change for change in Change if is_backdated or change is not Change.BREACHED]

    def numbers(counts: Counter[Change], **labels: str) -> list[Number]:
        return [
            Number(
                _CHANGES[change],
                counts[change],
                address("policy_replay", access, id, change=change, **labels),
            )
            for change in changes
        ]

    slices = [
        (
            dimension(name),
            [
                (label_words(name, label), numbers(by[label], **{name: label}))
                for label in list(by)[:_MOST_LABELS]
            ],
            len(by) > _MOST_LABELS,
        )
        for name, by in found.slices.items()
    ]
    return {"replay": found, "totals": numbers(found.totals), "slices": slices}


@authorised(Permission.READ_LOG)
def replay_rows(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    proposal, book, query = drafts.proposal_of(access, id), book_of(access.firm), Fields(request.GET)
    change = query.choice("change", Change)
    labels = {name: query.text(name, 512) for name in DIMENSIONS if name in request.GET}
    rows = replay(access, book, proposal.as_version(book, book.now)).rows(change, labels)
    found = Paginator(rows, PAGE_SIZE).get_page(query.integer("page", low=1) or 1)
    context = {
        "proposal": proposal,
        "heading": _CHANGES[change] if change else "Outcomes that would change",
        "labels": [f"{dimension(name)}: {label_words(name, label)}" for name, label in labels.items()],
        "found": found,
        "rows": [(row, stance_tag(row.stance), _clause_id(row.stance)) for row in found],
    }
    return page(request, "policy/replay", context)


def _clause_id(stance: Stance | None) -> str:
    return (stance.clause or "").partition("#")[2] if stance else ""
