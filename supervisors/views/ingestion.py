"""The engineer's view of what comes in: uploads, their progress, and what was rejected."""

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway.deployments import deployments, find_deployment
from gateway.ingestion import imports
from gateway.ingestion.files.reading import check_size
from gateway.ingestion.tally import completeness_of
from gateway.models import Reject
from ledger.access.authorise import Access, Permission, authorised
from ledger.problems import Invalid, Problem
from ledger.rest.fields import Fields
from supervisors.views.pages import address, page, paged, typed

_LISTED_UPLOADS = 3
_CHOICES = ("assistant", "date_order", "time_zone", "encoding", "dry_run")


@authorised(Permission.MANAGE_ASSISTANTS)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _page(request, access)


@authorised(Permission.MANAGE_ASSISTANTS)
def upload(request: HttpRequest, access: Access) -> HttpResponseBase:
    form = Fields(request.POST)
    try:
        assistant = find_deployment(access.firm, form.words("assistant", 64)).assistant
        options = imports.read_options(access.firm, form)
        if not (file := request.FILES.get("file")):
            raise Invalid("Choose a file.", param="file")
        check_size(file.size or 0, settings.MAX_BODY_BYTES)
        imports.start_import(assistant, access.actor, file.read(), options, dry_run="dry_run" in request.POST)
    except Problem as problem:
        return _page(request, access, problem)
    return redirect(address("ingestion", access))


def _page(request: HttpRequest, access: Access, problem: Problem | None = None) -> HttpResponseBase:
    # Read first: once an upload has ended, the rejects below then include its own.
    uploads = list(imports.uploads(access.firm)[:_LISTED_UPLOADS])
    context = {
        "uploads": uploads,
        "busy": any(not job.ended_at for job in uploads),
        "assistants": [held.assistant.slug for held in deployments(access.firm)],
        "rejects": paged(request, access.all(Reject).select_related("assistant").order_by("-id")),
        "findings": completeness_of(access.firm).findings,
        "most_mib": settings.MAX_BODY_BYTES // 2**20,
        "problem": problem,
        "draft": {name: typed(request, name) for name in _CHOICES},
    }
    return page(request, "ingestion", context, problem.status if problem else 200)
