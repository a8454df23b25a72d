"""The evidence that clauses turn on: what it says today, and recording or correcting an item."""

from datetime import datetime, time, timedelta

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway.policy.chronology import Status
from gateway.policy.evidence import Reading
from gateway.policy.records import Evidence
from gateway.rulebook.book import Book, book_of
from gateway.rulebook.evidence import FIELDS, named_subjects, readings_of, record_evidence
from ledger.access.authorise import Access, Permission, authorised
from ledger.problems import NotFound, Problem
from ledger.reading import texts_of
from ledger.rest.fields import Fields
from reports import wording
from supervisors.views.pages import address, page, typed
from supervisors.views.policy.phrases import STATES, Tag, says


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    book, query = book_of(access.firm), Fields(request.GET)
    draft = {"subject": query.label("subject"), "effective_at": _typed_time(access, book.now, exact=False)}
    if wrong := query.identifier("correct"):
        item = next((item for item in book.records.evidence if item.id == wrong), None)
        if item is None:
            raise NotFound("There is no such item of evidence.")
        draft = {
            "type": item.kind,
            "subject": item.subject,
            "holds": "yes" if item.holds else "no",
            "issuer": item.source,
            "effective_at": _typed_time(access, item.effective_at),
            "until": _typed_time(access, item.until, is_end=True) if item.until else "",
            "replaces": item.id,
        }
    return _page(request, access, book, draft)


def _typed_time(access: Access, moment: datetime, *, exact: bool = True, is_end: bool = False) -> str:
    local = moment.astimezone(access.firm.zone)
    if exact and local.time() != time():
        return local.isoformat()
    return (local.date() - timedelta(days=is_end)).isoformat()


@authorised(Permission.WORK_CASES)
def record(request: HttpRequest, access: Access) -> HttpResponseBase:
    draft = {name: typed(request, name) for name in FIELDS}
    try:
        item = record_evidence(access, {**draft, "holds": {"yes": True, "no": False}.get(draft["holds"])})
    except Problem as problem:
        return _page(request, access, book_of(access.firm), draft, problem)
    messages.success(request, f"Recorded: {says(item)}.")
    return redirect(address("policy_evidence", access))


def _summary(reading: Reading) -> Tag:
    if reading.conflicts:
        return Tag("In conflict", "bad")
    if not reading.items:
        return Tag("Nothing in force", "warn")
    return Tag("Holds" if reading.items[0].holds else "Does not hold", "info")


def _page(
    request: HttpRequest, access: Access, book: Book, draft: dict[str, str], problem: Problem | None = None
) -> HttpResponseBase:
    items, named = book.records.evidence, named_subjects(book)
    notes = texts_of(access.firm, [book.leaves[item.id].index for item in items])
    corrected = {item.replaces for item in items}

    def row(item: Evidence, reading: Reading) -> dict[str, object]:
        index = book.leaves[item.id].index
        status = Status.NOT_YET if item.effective_at > book.now else Status.ENDED
        status = (
            Status.CORRECTED if item.id in corrected else Status.IN_FORCE if item in reading.items else status
        )
        return {
            "item": item,
            "index": index,
            "state": STATES[status],
            "note": notes.get(index, {}).get("note"),
            "corrected": item.id in corrected,
        }

    by_date = sorted(items, key=lambda item: (item.effective_at, item.recorded_at))
    context = {
        "subjects": [
            (
                r,
                _summary(r),
                r.subject in named,
                [row(item, r) for item in by_date if item.subject == r.subject],
            )
            for r in readings_of(book, book.now)
        ],
        "issuers": sorted({item.source for item in items}),
        "types": wording.evidence_type.words,
        "draft": draft,
        "problem": problem,
        "works": access.may(Permission.WORK_CASES),
    }
    return page(request, "policy/evidence", context, problem.status if problem else 200)
