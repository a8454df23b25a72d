"""The Evidence page: what to keep of a log, and how to hold the log to what was kept."""

from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponseBase

from ledger import comparing
from ledger.access.authorise import Access, Permission, authorised
from ledger.access.scope import firm_scope
from ledger.checkpoints import head_of, latest_checkpoint
from ledger.cosigning import COSIGNED, Cosignature
from ledger.export import export_for
from ledger.export_api import download
from ledger.models import Entry
from ledger.problems import Conflict, Invalid, Unavailable
from ledger.proofs.keys import RESUMED
from ledger.tree import Damaged
from supervisors.views.downloads import attachment
from supervisors.views.facts import authority_names
from supervisors.views.pages import page, typed

_LISTED = 5


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _page(request, access)


@authorised(Permission.READ_LOG)
def save(request: HttpRequest, access: Access) -> HttpResponseBase:
    if (checkpoint := latest_checkpoint(access.firm)) is None:
        raise Conflict("No checkpoint has been signed yet.")
    return attachment(f"{access.firm.slug}-{checkpoint.size}.checkpoint.txt", checkpoint.note.encode())


@authorised(Permission.READ_LOG)
def compare(request: HttpRequest, access: Access) -> HttpResponseBase:
    pasted, file = typed(request, "checkpoint"), request.FILES.get("file")
    try:
        if bool(file) == bool(pasted.strip()):
            raise Invalid(f"Choose a file or paste a checkpoint{', not both' if file else ''}.")
        comparison = comparing.compare(access, comparing.text_of(file) if file else pasted)
    except (Invalid, Damaged) as problem:
        return _page(request, access, problem.status, compare_problem=problem, pasted=pasted)
    # A restore that the log itself discloses.
    resumed = access.all(Entry).filter(kind=RESUMED).order_by("index").last()
    return _page(request, access, comparison=comparison, resumed=resumed)


@authorised(Permission.READ_LOG, scoped=False)
def export(request: HttpRequest, access: Access) -> HttpResponseBase:
    with_text, purpose = typed(request, "text") == "included", typed(request, "purpose")
    try:
        return download(export_for(access, with_text=with_text, purpose=purpose))
    except (Invalid, Unavailable) as problem:
        return _page(
            request, access, problem.status, pack_problem=problem, with_text=with_text, purpose=purpose
        )


def _page(request: HttpRequest, access: Access, status: int = 200, **more: Any) -> HttpResponseBase:
    cosignatures = []
    with firm_scope(access.firm):
        for entry in access.all(Entry).filter(kind=COSIGNED).order_by("-index")[:_LISTED]:
            with suppress(Damaged):
                cosignatures.append(Cosignature.recorded_in(entry))
        names = authority_names(each.authority for each in cosignatures)
        context = {
            "checkpoint": latest_checkpoint(access.firm),
            "head": head_of(access.firm),
            "earlier_keys": max(len(comparing.keys_of(access.firm)) - 1, 0),
            "cosignatures": [
                (each, names.get(each.authority, each.authority), each.witness.partition("+")[0])
                for each in cosignatures
            ],
        }
    return page(request, "evidence", context | more, status)
