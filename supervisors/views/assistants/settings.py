"""Editing an assistant. A change that would stop its repairs is saved only once that has been confirmed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway import assistants
from gateway.deployments import find_deployment
from gateway.engine.certificates import Binding
from gateway.models import Deployment
from ledger.access.authorise import Access, Permission, authorised
from ledger.problems import Conflict, Problem
from ledger.proofs.seals import legible
from ledger.rest.fields import Fields
from supervisors.views.assistants.certificates import bound_part
from supervisors.views.assistants.controls import EDITED, controls, in_words
from supervisors.views.assistants.frame import assistant_page
from supervisors.views.pages import address, typed


@authorised(Permission.MANAGE_ASSISTANTS)
def show(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    return _page(request, access, find_deployment(access.firm, slug), {})


@authorised(Permission.MANAGE_ASSISTANTS)
def save(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    deployment = find_deployment(access.firm, slug)
    sent = _sent(request, deployment)
    try:
        changes = assistants.read_settings(Fields(sent))
        if (lost := assistants.operators_lost(deployment, changes)) and "confirmed" not in request.POST:
            return _page(request, access, deployment, sent, _warning(deployment, changes, len(lost)))
        saved = assistants.change_assistant(access, deployment.assistant, **changes)
    except Problem as problem:
        return _page(request, access, deployment, sent, in_words(problem))
    messages.success(request, "Saved." if saved.index != deployment.index else "Nothing was changed.")
    return redirect(address("assistant_certificates" if lost else "assistant_settings", access, slug))


def _sent(request: HttpRequest, deployment: Deployment) -> dict[str, Any]:
    """A text that was not edited keeps its own line ends, or saving anything would void its certificates."""
    setup = deployment.setup
    sent: dict[str, Any] = {name: typed(request, name) for name in EDITED if name in request.POST}
    for name in sent.keys() & assistants.TEXTS:
        stored = getattr(setup, name)
        if sent[name] == legible(stored).replace("\r\n", "\n").replace("\r", "\n"):
            sent[name] = stored
    # A box is sent only when ticked, so a hidden field comes before it.
    return sent | {name: sent[name] == "yes" for name in assistants.FLAGS if name in sent}


def _warning(deployment: Deployment, changes: Mapping[str, Any], lost: int) -> Conflict:
    parts = assistants.unbound(Binding.of(deployment.setup), replace(deployment.setup, **changes))
    count = f"{lost} certificate{'' if lost == 1 else 's'}"
    effect = (
        f"Changing {bound_part(parts)} voids {count}."
        if parts
        else f"Under these limits, {count} would no longer hold."
    )
    after = "The refusals that they repair go to a person until you certify again."
    return Conflict(f"Nothing is saved yet. {effect} {after}", code="unconfirmed")


def _page(
    request: HttpRequest,
    access: Access,
    deployment: Deployment,
    sent: Mapping[str, Any],
    problem: Problem | None = None,
) -> HttpResponseBase:
    setup = deployment.setup
    context = {
        "controls": controls({name: sent.get(name, getattr(setup, name)) for name in EDITED}, problem),
        "endpoints": assistants.allowed_endpoints(access.firm),
    }
    return assistant_page(request, access, deployment, "settings", context, problem)
