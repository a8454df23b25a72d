"""One assistant: what to do next, its connection, its mode and its stop switch."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django_htmx.http import HttpResponseClientRefresh

from gateway.assistants import change_assistant
from gateway.connection import latest_test, start_connection_test
from gateway.deployments import certificate_summaries, find_deployment, permit_of, require_model
from gateway.engine.codes import Mode
from gateway.ingestion.tally import completeness_of
from ledger.access.authorise import Access, Permission, authorised
from ledger.access.credentials import working_keys
from ledger.rest.fields import Fields
from reports import wording
from supervisors.rollout import checklist, last_turn_at, shadow_of
from supervisors.views.assistants.frame import assistant_page, has_just_ended
from supervisors.views.pages import address

_MODES = {
    Mode.OBSERVE: "Refusals are recorded and go to a person. No repair is tried.",
    Mode.SHADOW: "Repairs are worked out and recorded, but not served. A refused customer waits for the search.",
    Mode.ENFORCE: "A repair that passes every check is served to the customer.",
}


@authorised(Permission.MANAGE_ASSISTANTS)
def show(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    deployment, found = find_deployment(access.firm, slug), completeness_of(access.firm)
    sender, test, shadow = found.senders.get(slug), latest_test(deployment), shadow_of(deployment)
    if has_just_ended(request, test):
        return HttpResponseClientRefresh()
    certified = bool(permit_of(deployment).operators)
    steps = checklist(
        deployment,
        has_key=bool(working_keys(deployment.assistant)),
        has_turn=bool(last_turn_at(sender)),
        # Certification made hundreds of calls, so it stands in for a test that was never run.
        connects=bool(test.result.get("ok")) if test else certified,
        certified=certified,
        shadowed=shadow is not None,
    )
    context = {
        "steps": steps,
        "next_step": next((step for step, done in steps.items() if not done), None),
        "test": test,
        "shadow": shadow,
        "modes": _MODES,
        "last_turn_at": last_turn_at(sender),
        "turns": sender.turns if sender else {},
        "findings": [finding for finding in found.findings if finding.assistant == slug],
        "lapsing": next((held for held in certificate_summaries(deployment) if held["expires_soon"]), None),
    }
    return assistant_page(request, access, deployment, "overview", context)


@authorised(Permission.MANAGE_ASSISTANTS)
def test_connection(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    start_connection_test(access, find_deployment(access.firm, slug))
    return redirect(address("assistant", access, slug))


@authorised(Permission.MANAGE_ASSISTANTS)
def set_mode(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    deployment, form = find_deployment(access.firm, slug), Fields(request.POST)
    mode = form.choice("mode", Mode) or form.refuse("mode", "is required")
    require_model(deployment)
    change_assistant(access, deployment.assistant, mode=mode)
    messages.success(request, f"The mode is now “{wording.mode(mode)}”.")
    return redirect(address("assistant", access, slug))


@authorised(Permission.MANAGE_ASSISTANTS)
def stop(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    change_assistant(access, find_deployment(access.firm, slug).assistant, stopped=True)
    return redirect(address("assistant", access, slug))


@authorised(Permission.MANAGE_ASSISTANTS)
def resume(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    change_assistant(access, find_deployment(access.firm, slug).assistant, stopped=False)
    messages.success(request, "The stop is lifted.")
    return redirect(address("assistant", access, slug))
