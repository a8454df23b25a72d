"""A firm's assistants, and registering another."""

from django.http import HttpRequest, HttpResponseBase

from gateway.assistants import allowed_endpoints, read_settings, register_assistant
from gateway.deployments import certificate_summaries, deployments, permit_of
from gateway.ingestion.tally import completeness_of
from ledger.access.authorise import Access, Permission, authorised
from ledger.problems import Invalid, Problem
from ledger.rest.fields import Fields
from supervisors.rollout import last_turn_at
from supervisors.views.assistants.controls import controls, in_words
from supervisors.views.assistants.keys import shown_once
from supervisors.views.pages import page, typed

_ASKED = ("model", "api_base", "system_prompt")


@authorised(Permission.MANAGE_ASSISTANTS)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    found = completeness_of(access.firm)
    silent = {finding.assistant for finding in found.findings if finding.check == "silent"}
    rows = [
        {
            "slug": (slug := held.assistant.slug),
            "setup": held.setup,
            "in_force": permit_of(held).operators,
            "certified": bool(held.certified),
            "lapsing": any(summary["expires_soon"] for summary in certificate_summaries(held)),
            "last_turn_at": last_turn_at(found.senders.get(slug)),
            "silent": slug in silent,
        }
        for held in deployments(access.firm)
    ]
    return page(request, "assistants/listing", {"rows": rows})


@authorised(Permission.MANAGE_ASSISTANTS)
def form(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _form(request, access)


@authorised(Permission.MANAGE_ASSISTANTS)
def register(request: HttpRequest, access: Access) -> HttpResponseBase:
    sent = Fields(request.POST)
    try:
        slug = sent.words("slug", 50).strip()
        if not (route := sent.choice("route", ("gateway", "transcripts"))):
            raise Invalid("Choose how its turns will arrive.", param="route")
        chosen = read_settings(Fields({name: typed(request, name) for name in _ASKED if route == "gateway"}))
        if route == "gateway" and not chosen["model"]:
            raise Invalid("Name the model that the gateway should call.", param="model")
        deployment, _, secret = register_assistant(access, slug, **chosen)
    except Problem as problem:
        return _form(request, access, in_words(problem))
    return shown_once(request, access, deployment, secret)


def _form(request: HttpRequest, access: Access, problem: Problem | None = None) -> HttpResponseBase:
    context = {
        "controls": controls({name: typed(request, name) for name in ("slug", *_ASKED)}, problem),
        "route": typed(request, "route") or "gateway",
        "endpoints": allowed_endpoints(access.firm),
        "problem": problem,
    }
    return page(request, "assistants/register", context, problem.status if problem else 200)
