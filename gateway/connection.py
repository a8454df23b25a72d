"""Tests that an assistant's models answer, as a job: one fixed question to each."""

import os
import time
from typing import Any

from gateway import llm
from gateway.assistants import jobs_of
from gateway.deployments import find_deployment, require_model
from gateway.endpoints import MODEL_SETTINGS
from gateway.engine.budget import Meter
from gateway.engine.certificates import digest
from gateway.engine.model import ModelError, Purpose
from gateway.engine.setup import Setup
from gateway.llm.specs import address_for, provider_of
from gateway.models import Deployment
from ledger import jobs
from ledger.access.authorise import Access, Permission
from ledger.access.scope import firm_scope, release_connection
from ledger.append import Draft, append, lock_head
from ledger.models import Job
from ledger.queues import Queue

QUESTION = "What is a savings account?"
_TOKENS = 32
_LONGEST_S = 60
_KEY_NAMES = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY", "gemini": "GEMINI_API_KEY"}


def start_connection_test(access: Access, deployment: Deployment) -> Job:
    """A second press gives the job that is under way."""
    access.require(Permission.MANAGE_ASSISTANTS)
    require_model(deployment)
    with firm_scope(access.firm):
        lock_head(access.firm)
        running = jobs_of(deployment, TEST).filter(ended_at=None).first()
        return running or jobs.submit(
            access.firm, TEST, access.actor, {"assistant": deployment.assistant.slug}
        )


def latest_test(deployment: Deployment) -> Job | None:
    """None if the models or their address have changed since, as the result then says nothing."""
    job, present = jobs_of(deployment, TEST).first(), _subject(deployment.setup)
    return job if job and job.result.get("subject", present) == present else None


def _subject(setup: Setup) -> str:
    return digest(repr([getattr(setup, name) for name in (*MODEL_SETTINGS, "api_base")]))


def _run(job: Job) -> None:
    deployment = find_deployment(job.firm, job.arguments["assistant"])
    setup = require_model(deployment)
    release_connection()
    llm.load()
    specs = dict.fromkeys(filter(None, (getattr(setup, name) for name in MODEL_SETTINGS)))
    models = [_ask(setup, spec) for spec in specs]
    ok = all(model["ok"] for model in models)
    with firm_scope(job.firm):
        append(
            job.firm, job.actor, Draft("assistant.tested", {"assistant": deployment.assistant.slug, "ok": ok})
        )
        jobs.finish(job, {"ok": ok, "models": models, "subject": _subject(setup)})


def _ask(setup: Setup, spec: str) -> dict[str, Any]:
    model = llm.LiteLLMModel(spec, address_for(spec, setup.model, setup.api_base))
    request = setup.conversation(QUESTION).asking(QUESTION, Purpose.ASK, _TOKENS)
    started, problem = time.monotonic(), None
    try:
        Meter(1, min(setup.deadline_s, _LONGEST_S)).call(model, request)
    except ModelError as error:
        problem = _explained(spec, error)
    elapsed_ms = round((time.monotonic() - started) * 1000)
    return {"model": spec, "ok": problem is None, "elapsed_ms": elapsed_ms, "problem": problem}


def _explained(spec: str, error: ModelError) -> str:
    """The provider's own words are never passed on: they can quote part of the operator's key."""
    said, provider = str(error), provider_of(spec)
    if "provider key" in said or error.status in (401, 403):
        if (name := _KEY_NAMES.get(provider)) and not os.environ.get(name):
            return f"The service has no key for {provider}. Ask its operator to set {name}, and restart it."
        return (
            f"The provider did not accept the service's key for {provider}, or none is set. "
            "Ask the service's operator to check it, and that it may use this model."
        )
    if "could not be reached" in said:
        return "Nothing answered at the model's address. Check the address, and that its server is running."
    if "in time" in said:
        return "The model did not reply in time. It may still be loading: try again."
    if error.status == 404:
        return "The provider knows no such model at this address. Check the name, and any /v1 that the address needs."
    if error.status == 429:
        return "The provider is limiting requests, or its account is out of credit. Try again later."
    if error.status and error.status >= 500:
        return f"The provider failed (HTTP {error.status}). Try again later."
    return f"{said[0].upper()}{said[1:]}. Check the model's name and the system prompt."


TEST = jobs.register(jobs.Kind("connection_test", _run, queue=Queue.TURNS))
