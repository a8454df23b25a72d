"""Data requests, holds and erasure. A customer's reference travels in forms, never in an address."""

import json
from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from ledger import clock
from ledger.access.authorise import Access, Permission, authorised
from ledger.erasure.customers import export_customer
from ledger.erasure.erase import erase_customer
from ledger.erasure.holds import held_entries, holds_in_force, place_hold, release_hold
from ledger.erasure.models import Hold
from ledger.erasure.retention import retention_of
from ledger.models import Entry
from ledger.problems import Invalid, Problem
from ledger.proofs.leaves import Leaf, timestamp
from ledger.reading import reveal
from ledger.rest.fields import MAX_ID, Fields
from reports import wording
from supervisors.data_requests import LOOK_UP, as_recorded, history, look_up, rehearse_erasure
from supervisors.models import Case
from supervisors.views.facts import Reader, label, leaf_of
from supervisors.views.pages import PAGE_SIZE, address, page, stated_purpose, typed

MAX_REASON = 2000
# What a turn's row shows. The export holds every field.
_SAID = ("query", "response", "answer")


@authorised(Permission.ERASE)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _desk(request, access)


@authorised(Permission.ERASE)
def find(request: HttpRequest, access: Access) -> HttpResponseBase:
    try:
        return _customer(request, access)
    except Invalid as problem:
        return _desk(request, access, problem)


@authorised(Permission.ERASE)
def export(request: HttpRequest, access: Access) -> HttpResponseBase:
    reference, now = _reference(request, access), clock.now()
    document = {
        "firm": access.firm.name,
        "customer_ref": reference,
        "exported_at": timestamp(now),
        "entries": export_customer(access, reference, stated_purpose(request)),
    }
    # Half an emoji has no UTF-8 form, and this writes it as JSON's own escape.
    body = json.dumps(document, ensure_ascii=False, indent=2).encode(errors="backslashreplace")
    name = f"customer-data-{now.astimezone(access.firm.zone):%Y-%m-%d-%H%M}.json"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(body, content_type="application/json", headers=headers)


@authorised(Permission.ERASE)
def review(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _confirmation(request, access)


@authorised(Permission.ERASE)
def erase(request: HttpRequest, access: Access) -> HttpResponseBase:
    reference = _reference(request, access)
    try:
        reason = _reason(request)
        if "understood" not in request.POST:
            raise Invalid("Tick the box to confirm.", param="understood")
        with transaction.atomic():  # A refusal part of the way through must leave nothing done.
            erasure = erase_customer(access, reference, reason)
    except Problem as problem:
        return _confirmation(request, access, problem)
    count = len(erasure.entries)
    messages.success(
        request,
        f"The text of {count:,} entr{pluralize(count, 'y,ies')} is erased. Entry {erasure.index} records it.",
    )
    return redirect(address("data_requests", access))


@authorised(Permission.ERASE)
def hold_customer(request: HttpRequest, access: Access) -> HttpResponseBase:
    reference = _reference(request, access)
    try:
        place_hold(access, _reason(request), reference)
    except Invalid as problem:
        return _customer(request, access, problem)
    messages.success(request, "The customer's text is on hold.")
    return redirect(address("data_requests", access))


@authorised(Permission.ERASE)
def hold_firm(request: HttpRequest, access: Access) -> HttpResponseBase:
    try:
        place_hold(access, _reason(request))
    except Invalid as problem:
        return _desk(request, access, problem)
    messages.success(request, "All of the firm's text is on hold.")
    return redirect(address("data_requests", access))


@authorised(Permission.ERASE)
def release(request: HttpRequest, access: Access) -> HttpResponseBase:
    release_hold(access, access.get(Hold, id=Fields(request.POST).words("hold", 64)).id)
    messages.success(request, "The hold is released.")
    return redirect(address("data_requests", access))


def _reference(request: HttpRequest, access: Access) -> str:
    reference = request.POST.get("customer_ref", "")
    if not reference.strip() or len(reference) > MAX_ID:
        raise Invalid(f"Give the customer's reference, of at most {MAX_ID} characters.", param="customer_ref")
    return as_recorded(access.firm, reference)


def _reason(request: HttpRequest) -> str:
    reason = typed(request, "reason")
    if not reason.strip() or len(reason) > MAX_REASON:
        raise Invalid(f"Give a reason, in at most {MAX_REASON:,} characters.", param="reason")
    return reason


def _page(
    request: HttpRequest, name: str, context: dict[str, Any], problem: Problem | None
) -> HttpResponseBase:
    draft = {field: typed(request, field) for field in ("customer_ref", "purpose", "reason")}
    common = {"draft": draft, "problem": problem, "max_reason": MAX_REASON}
    return page(request, f"data_requests/{name}", common | context, problem.status if problem else 200)


def _desk(request: HttpRequest, access: Access, problem: Problem | None = None) -> HttpResponseBase:
    before = Fields(request.GET).integer("before")
    found = history(access.firm, before, PAGE_SIZE + 1)
    leaves = [leaf for entry in found[:PAGE_SIZE] if (leaf := leaf_of(entry))]
    reader, holds = Reader.of(access.firm, leaves), list(holds_in_force(access.firm))
    context = {
        "history": [(leaf, *_happened(leaf), reader.actor(leaf)) for leaf in leaves],
        "is_newest": before is None,
        "older": found[PAGE_SIZE - 1].index if len(found) > PAGE_SIZE else None,
        "retention": retention_of(access.firm),
        "sets_retention": access.may(Permission.MANAGE_FIRM),
        "other_holds": sorted(set(held_entries(access.firm).values())),
    }
    # Last, because it takes the log's head.
    texts = reveal(access, [hold.index for hold in holds], "holds")
    context["holds"] = [(hold, texts.get(hold.index, {})) for hold in holds]
    return _page(request, "desk", context, problem)


def _happened(leaf: Leaf) -> tuple[str, str]:
    count = len(leaf.facts.get("entries", ()))
    entries = f"{count:,} entr{pluralize(count, 'y,ies')}" if count else "Nothing was found"
    match leaf.kind, leaf.facts.get("where"), leaf.facts.get("scope"):
        case "text.revealed", where, _ if where == LOOK_UP:
            return "Customer looked up", f"{entries} read" if count else "No text was read"
        case "text.revealed", _, _:
            return "Customer's data exported", entries
        case "text.erased", _, _:
            return wording.entry_kind(leaf.kind), entries
        case "hold.placed", _, scope:
            return wording.entry_kind(
                leaf.kind
            ), "On the whole firm" if scope == "firm" else "On one customer"
    return wording.entry_kind(leaf.kind), ""


def _kinds(access: Access, indexes: Sequence[int]) -> dict[str, int]:
    rows = access.all(Entry).filter(index__in=indexes).values_list("kind").annotate(n=Count("index"))
    return dict(rows.order_by("-n", "kind"))


def _customer(request: HttpRequest, access: Access, problem: Problem | None = None) -> HttpResponseBase:
    reference, purpose = _reference(request, access), stated_purpose(request)
    before = Fields(request.POST).integer("before")
    found = look_up(access, reference, purpose, before=before)
    entries = access.all(Entry).filter(index__in=found.texts).order_by("-index")
    holds = holds_in_force(access.firm).filter(Q(customer=None) | Q(customer=found.digest))
    context = {
        "reference": reference,
        "kinds": _kinds(access, found.indexes),
        "rows": [_row(entry, found.texts[entry.index]) for entry in entries],
        "is_newest": before is None,
        "older": found.older,
        "is_held": holds.exists(),
    }
    return _page(request, "customer", context, problem)


def _row(entry: Entry, texts: dict[str, str]) -> dict[str, Any]:
    leaf = leaf_of(entry)
    if entry.kind.startswith("turn"):
        shown = {name: texts[name] for name in _SAID if name in texts}
        if shown.get("answer") == shown.get("response"):
            shown.pop("answer", None)
    else:
        shown = {name: text for name, text in texts.items() if name != "customer_ref"}
    return {
        "entry": entry,
        "decision": leaf.facts.get("decision") if leaf and entry.kind == "turn" else None,
        "texts": [(name, label(name), text) for name, text in shown.items()],
    }


def _confirmation(request: HttpRequest, access: Access, problem: Problem | None = None) -> HttpResponseBase:
    reference = _reference(request, access)
    found = look_up(access, reference, stated_purpose(request), before=0)
    context = {
        "reference": reference,
        "kinds": _kinds(access, found.indexes),
        "open_cases": access.all(Case).filter(index__in=found.indexes, status=Case.Status.OPEN).count(),
        "rehearsal": rehearse_erasure(access, reference),
    }
    return _page(request, "erasure", context, problem)
