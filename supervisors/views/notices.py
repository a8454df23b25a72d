"""The list of questions about a decline, a notice's files, and the catalogue of wordings."""

import json
from collections import Counter
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, F
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from ledger import clock
from ledger.access.authorise import Access, Permission, authorised
from ledger.problems import Conflict, Invalid, Problem, TooLarge
from ledger.rest.fields import Fields
from reports.notices.catalogue import MAX_BYTES, decoded, example_source
from supervisors.notices import api, catalogues, states
from supervisors.notices.models import CatalogueVersion, State
from supervisors.notices.voiding import pending
from supervisors.views.pages import address, page, paged, typed

_LISTS = {
    "waiting": ("To approve", (State.WAITING, State.VOIDED)),
    "unsent": ("Approved, not delivered", (State.APPROVED, State.SENDING, State.FAILED)),
    "no_record": ("No decision record", (State.NO_RECORD,)),
    "delivered": ("Delivered", (State.DELIVERED,)),
}


@authorised(Permission.READ_LOG)
def listing(request: HttpRequest, access: Access) -> HttpResponseBase:
    asking = states.asking(access)
    counts = Counter(dict(asking.order_by().values_list("notice_state").annotate(Count("id"))))
    lists = [(code, name, sum(counts[s] for s in held)) for code, (name, held) in _LISTS.items()]
    first = next((code for code, _, count in lists if count), "waiting")
    status = Fields(request.GET).choice("status", _LISTS) or first
    order = ["-index"] if status == "delivered" else [F("notice_due_at").asc(), "index"]
    context = {
        "status": status,
        "now": clock.now(),
        "lists": lists,
        "cases": paged(request, asking.filter(notice_state__in=_LISTS[status][1]).order_by(*order)),
        "has_catalogue": catalogues.versions(access.firm).exists(),
    }
    return page(request, "notices", context)


@authorised(Permission.WORK_CASES)
def file(request: HttpRequest, access: Access, id: UUID, form: str) -> HttpResponseBase:
    return api.download(access, id, form)


@authorised(Permission.READ_LOG)
def catalogue(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _catalogue(request, access)


@authorised(Permission.WORK_CASES)
def save(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _save(request, access, typed(request, "source"))


@authorised(Permission.WORK_CASES)
def upload(request: HttpRequest, access: Access) -> HttpResponseBase:
    try:
        if (sent := request.FILES.get("file")) is None:
            raise Invalid("Choose a YAML or JSON file.", param="file")
        if (sent.size or 0) > MAX_BYTES:
            raise TooLarge(f"The file is over {MAX_BYTES:,} bytes.", param="file")
        source = decoded(sent.read())
    except (Invalid, TooLarge) as problem:
        return _catalogue(request, access, problem, typed(request, "source") or None)
    return _save(request, access, source)


def _save(request: HttpRequest, access: Access, source: str) -> HttpResponseBase:
    try:
        saved = catalogues.save(access, source, Fields(request.POST).integer("after"))
    except (Conflict, Invalid, TooLarge) as problem:
        return _catalogue(request, access, problem, source)
    voided = f" It voided {saved.voided} approval{pluralize(saved.voided)}." if saved.voided else ""
    said = f"Version {saved.version.version} is in force.{voided}"
    messages.success(request, said if saved.is_new else "No wording changed, so no new version was saved.")
    return redirect(address("notice_catalogue", access))


def _catalogue(
    request: HttpRequest, access: Access, problem: Problem | None = None, draft: str | None = None
) -> HttpResponseBase:
    latest, asked = catalogues.in_force(access.firm), Fields(request.GET).integer("entry")
    shown = latest if asked is None else access.get(CatalogueVersion, index=asked)
    context: dict[str, Any] = {
        "latest": latest,
        "shown": shown,
        "versions": paged(request, catalogues.versions(access.firm)),
        "may_edit": access.may(Permission.WORK_CASES),
        "at_stake": pending(access.firm).count(),
        "problem": problem,
        "source": example_source(),
    }
    if shown:
        try:
            texts = catalogues.texts(shown)
            kept = json.loads(texts["catalogue"])
            # Listed here: in a template, a factor or code named `items` would hide the method.
            factors = [
                (name, factor | {"labels": "; ".join(factor["value"].get("codes", {}).values())})
                for name, factor in kept["factors"].items()
            ]
            context |= {"catalogue": kept, "factors": factors, "source": texts["source"]}
        except (Conflict, KeyError, ValueError):
            context["damaged"] = True
    if draft is not None:
        context["source"] = draft
    return page(request, "notice_catalogue", context, problem.status if problem else 200)
