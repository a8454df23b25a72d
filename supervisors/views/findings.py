"""Findings: the list, the form that raises one, and the exchange on each."""

import re
from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from ledger import clock
from ledger.access.authorise import Access, Permission, authorised
from ledger.models import Entry
from ledger.problems import Conflict, Invalid, Problem
from ledger.rest.fields import Fields
from supervisors.findings import steps
from supervisors.findings.holds import holding
from supervisors.findings.models import Finding
from supervisors.views.facts import Reader, leaf_of
from supervisors.views.pages import address, page, paged, typed

_USUAL_NOTICE = timedelta(days=14)
_CITATION = re.compile(r"#?(\d{1,15})(?:-#?(\d{1,15}))?", re.ASCII)


def _selections() -> dict[str, Q]:
    waiting = Q(status=Finding.Status.OPEN)
    return {
        "open": waiting,
        "overdue": waiting & Q(due_at__lt=clock.now()),
        "answered": Q(status=Finding.Status.ANSWERED),
        "closed": Q(status=Finding.Status.CLOSED),
    }


def finding_counts(access: Access) -> dict[str, int]:
    counts = {name: Count("id", filter=rows) for name, rows in _selections().items()}
    return steps.findings_of(access).aggregate(**counts)


@authorised(Permission.READ_LOG)
def listing(request: HttpRequest, access: Access) -> HttpResponseBase:
    selections = _selections()
    status = Fields(request.GET).choice("status", selections)
    rows = steps.findings_of(access).filter(selections[status] if status else ~selections["closed"])
    found = paged(
        request, rows.order_by("-index") if status == "closed" else rows.order_by("due_at", "index")
    )
    titles = steps.titles_of(access, list(found))
    context = {
        "findings": found,
        "rows": [(finding, titles.get(finding.index)) for finding in found],
        "status": status,
        "counts": finding_counts(access),
        "supervises": access.may(Permission.SUPERVISE),
    }
    return page(request, "findings", context)


@authorised(Permission.SUPERVISE)
def new(request: HttpRequest, access: Access) -> HttpResponseBase:
    due = (clock.now() + _USUAL_NOTICE).astimezone(access.firm.zone).date()
    draft = {"entries": request.GET.get("entries", ""), "due_at": due.isoformat()}
    return page(request, "finding_new", {"draft": draft})


@authorised(Permission.SUPERVISE)
def create(request: HttpRequest, access: Access) -> HttpResponseBase:
    draft = {name: typed(request, name) for name in ("title", "detail", "entries", "due_at")}
    try:
        cited, due_at = _cited(draft["entries"]), steps.due_time(access, draft["due_at"])
        finding = steps.raise_finding(access, draft["title"], draft["detail"], cited, due_at)
    except Invalid as problem:
        return page(request, "finding_new", {"draft": draft, "problem": problem}, problem.status)
    messages.success(request, "The finding is raised. The firm's officers now see it on their Today page.")
    return redirect(address("finding", access, finding.id))


def _cited(written: str) -> list[int]:
    """Reads "12, 15 and 20-24"."""
    if grouped := re.search(r"(?<![\d,])\d{1,3}(,\d{3})+(?![\d,])", written):
        raise Invalid(
            f"“{grouped[0]}” could be one entry or several. Leave the comma out, or put a space after it.",
            param="entries",
        )
    cited: list[int] = []
    for word in re.findall(r"[^\s,;]+", re.sub(r"\s*(-|–|\bto\b)\s*", "-", written.replace("and", " "))):
        match = _CITATION.fullmatch(word)
        if not match or not (run := range(int(match[1]), int(match[2] or match[1]) + 1)):
            raise Invalid(
                f"“{word[:40]}” is not an entry's number, or a range such as 20-24.", param="entries"
            )
        cited += run[: steps.MAX_CITED + 1]
        if len(set(cited)) > steps.MAX_CITED:
            break
    return cited


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _page(request, access, id)


@authorised(Permission.READ_LOG)
def answer(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _take(request, access, id, steps.answer_finding, "answer")


@authorised(Permission.READ_LOG)
def close(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _take(request, access, id, steps.close_finding, "reason")


def _take(
    request: HttpRequest, access: Access, id: UUID, step: Callable[[Access, UUID, str], Finding], field: str
) -> HttpResponseBase:
    try:
        step(access, id, typed(request, field))
    except (Conflict, Invalid) as problem:
        return _page(request, access, id, problem, typed(request, field))
    return redirect(address("finding", access, id))


def _page(
    request: HttpRequest, access: Access, id: UUID, problem: Problem | None = None, draft: str = ""
) -> HttpResponseBase:
    finding = steps.find_finding(access, id)
    rows = access.all(Entry).filter(index__in=finding.entries).order_by("index")
    cited = [(entry, leaf_of(entry)) for entry in rows]
    written = [(step, leaf_of(step.entry)) for step in steps.read_finding(access, finding)]
    reader = Reader.of(access.firm, [leaf for _, leaf in (*cited, *written)])
    context = {
        "finding": finding,
        "title": written[0][0].texts.get("title") if written else None,
        "steps": [
            (step.entry, leaf and reader.actor(leaf), [v for k, v in step.texts.items() if k != "title"])
            for step, leaf in written
        ],
        "holds": holding(access.firm).filter(id=finding.id).exists(),
        "cited": [(entry, leaf and reader.headline(leaf)) for entry, leaf in cited],
        "supervises": access.may(Permission.SUPERVISE),
        "problem": problem,
        "draft": draft,
    }
    return page(request, "finding", context, problem.status if problem else 200)
