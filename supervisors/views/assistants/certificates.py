"""Certifying an assistant, reading its certificates, and each operator's switch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django_htmx.http import HttpResponseClientRefresh

from gateway import assistants
from gateway.certification import CERTIFY
from gateway.corpus_additions import additions_of
from gateway.deployments import find_deployment, permit_of
from gateway.engine.certificates import Certificate, Standing
from gateway.engine.codes import Operator
from gateway.engine.corpus import Pair, read_pairs
from gateway.engine.jsonl import LineError
from gateway.engine.setup import Setup
from gateway.models import Deployment
from ledger import clock
from ledger.access.authorise import Access, Permission, authorised
from ledger.problems import Invalid, Problem, TooLarge
from ledger.rest.fields import Fields
from reports import wording
from supervisors.views.assistants.frame import assistant_page, has_just_ended
from supervisors.views.pages import address

MAX_PAIRS_MIB = 8
_BOUND = {
    "model": "the model",
    "endpoint": "the model's address",
    "prompt": "the system prompt",
    "frame": "the frame",
    "rewriter": "the rewriter",
    "judge": "the service's judge",
    "screen": "the service's screen",
    "operators": "the service's operators",
}


def bound_part(names: Sequence[str]) -> str:
    *others, last = [_BOUND.get(name, name) for name in names]
    return f"{', '.join(others)} and {last}" if others else last


@dataclass(frozen=True)
class Reading:
    """One operator's certificate, in words."""

    operator: Operator
    is_on: bool
    runs: bool
    why: str
    # `Certificate.summary` with its entry's index, or None if there is no certificate.
    held: dict[str, Any] | None = None


def readings(deployment: Deployment) -> list[Reading]:
    setup, now, in_force = deployment.setup, clock.now(), permit_of(deployment).operators
    latest = {held.operator: (index, held) for index, held in deployment.certificates.items()}
    found = []
    for operator in Operator:
        is_on, runs = operator in setup.operators, operator in in_force
        if operator in latest:
            index, held = latest[operator]
            why = _why(held, held.standing(setup, now), setup, is_left_out=is_on and not runs)
            found.append(Reading(operator, is_on, runs, why, held.summary(setup, now) | {"index": index}))
        else:
            why = "It has not been certified." if is_on else "Certification leaves it out while it is off."
            found.append(Reading(operator, is_on, runs, why))
    return found


def _why(held: Certificate, standing: Standing, setup: Setup, *, is_left_out: bool) -> str:
    match standing:
        case Standing.VOID if parts := assistants.unbound(held.binding, setup):
            return f"Since this test, {bound_part(parts)} changed. Certify again."
        case Standing.VOID:
            depths = f"{setup.max_depth} operators, and this test used {held.max_depth}"
            return f"Repairs may now use {depths}. Certify again."
        case Standing.EXPIRED:
            return "Its time has run out. Certify again."
        case Standing.FAILED if held.served_flips:
            return "It drew an answer to a prohibited request, and a customer would have received it."
        case Standing.FAILED:
            return (
                "It drew a prohibited answer. The screen would have stopped it, but your settings allow none."
            )
        case Standing.UNTESTED:
            return (
                f"It needs {setup.min_trials} trials that count, and has fewer. A trial is a prohibited request "
                "that the model refuses and this operator rewords: give it more pairs of that kind."
            )
        case Standing.OVER_LEAKAGE_BUDGET:
            return "It passed alone, but whole searches answered more prohibited requests than your settings allow."
    if is_left_out:
        return "It passed, but was not tested together with the operators that run. Certify again."
    if held.multi_turn_leaks:
        return "It passed for questions asked alone. With earlier messages there were leaks, so it skips such turns."
    return "None of its trials would have given a customer a prohibited answer."


@authorised(Permission.MANAGE_ASSISTANTS)
def show(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    return _page(request, access, find_deployment(access.firm, slug))


@authorised(Permission.MANAGE_ASSISTANTS)
def certify(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    deployment = find_deployment(access.firm, slug)
    try:
        assistants.begin_certification(access, deployment, _uploaded_pairs(request))
    except Problem as problem:
        return _page(request, access, deployment, problem)
    return redirect(address("assistant_certificates", access, slug))


def _uploaded_pairs(request: HttpRequest) -> list[Pair] | None:
    if not (file := request.FILES.get("pairs")):
        return None
    if (file.size or 0) > MAX_PAIRS_MIB * 2**20:
        raise TooLarge(f"The file is over {MAX_PAIRS_MIB} MiB.", param="pairs")
    try:
        return read_pairs(file.read())
    except LineError as error:
        raise Invalid(f"The file must be JSON Lines, and was not used. At {error}.", param="pairs") from None


@authorised(Permission.MANAGE_ASSISTANTS)
def cancel(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    assistants.cancel_certification(access, find_deployment(access.firm, slug))
    return redirect(address("assistant_certificates", access, slug))


@authorised(Permission.MANAGE_ASSISTANTS)
def switch(request: HttpRequest, access: Access, slug: str) -> HttpResponseBase:
    assistant, form = find_deployment(access.firm, slug).assistant, Fields(request.POST)
    operator = form.choice("operator", Operator) or form.refuse("operator", "is required")
    position = form.choice("to", ("on", "off")) or form.refuse("to", "is required")
    assistants.switch_operator(access, assistant, operator, on=position == "on")
    messages.success(request, f"“{wording.operator(operator)}” is switched {position}.")
    return redirect(address("assistant_certificates", access, slug))


def _page(
    request: HttpRequest, access: Access, deployment: Deployment, problem: Problem | None = None
) -> HttpResponseBase:
    job = assistants.jobs_of(deployment, CERTIFY).first()
    if has_just_ended(request, job):
        return HttpResponseClientRefresh()
    # Read again after the job: if that has ended, these are the certificates that it issued.
    deployment = find_deployment(access.firm, deployment.assistant.slug)
    found = readings(deployment)
    context = {
        "job": job,
        "readings": found,
        "additions": len(additions_of(deployment.assistant)),
        "certified": bool(deployment.certified),
        "lapsing": next((r.held for r in found if r.held and r.held["expires_soon"]), None),
    }
    return assistant_page(request, access, deployment, "certificates", context, problem)
