"""An authority's working notes on one firm."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from ledger.access.authorise import Access, Permission, authorised
from ledger.problems import Invalid
from ledger.rest.fields import Fields
from supervisors.findings.notes import notes_of, write_note
from supervisors.views.pages import address, page, paged, typed


@authorised(Permission.SUPERVISE)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _page(request, access, {"entry": request.GET.get("entry", "")})


@authorised(Permission.SUPERVISE)
def write(request: HttpRequest, access: Access) -> HttpResponseBase:
    draft = {"note": typed(request, "note"), "entry": typed(request, "entry").strip()}
    try:
        write_note(access, draft["note"], Fields(draft).integer("entry"))
    except Invalid as problem:
        return _page(request, access, draft, problem)
    return redirect(address("notes", access))


def _page(
    request: HttpRequest, access: Access, draft: dict[str, str], problem: Invalid | None = None
) -> HttpResponseBase:
    context = {
        "notes": paged(request, notes_of(access).order_by("-index")),
        "authority": access.person.authority,
        "draft": draft,
        "problem": problem,
    }
    return page(request, "notes", context, problem.status if problem else 200)
