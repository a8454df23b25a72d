"""Assistants, their keys and their certification, over REST."""

from dataclasses import asdict
from typing import Any

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from gateway import assistants
from gateway.certification import CERTIFY
from gateway.connection import latest_test, start_connection_test
from gateway.deployments import deployments, description, find_deployment
from gateway.engine.codes import Mode, Operator
from gateway.engine.corpus import Pair
from gateway.ingestion.completeness import Sender
from gateway.ingestion.tally import completeness_of
from gateway.models import Deployment
from ledger.access import credentials
from ledger.access.authorise import Access, Permission, authorised
from ledger.access.models import Key
from ledger.access.scope import firm_scope
from ledger.models import Job
from ledger.proofs.leaves import timestamp
from ledger.rest.fields import Fields
from ledger.rest.schema import (
    BOOLEAN,
    ERROR,
    INTEGER,
    STRING,
    TIME,
    documented,
    list_of,
    one_of,
    page_of,
    record,
)
from supervisors.rollout import last_turn_at, last_uses, shadow_of

_OBJECT = {"type": "object"}
_SETTINGS = {
    **dict.fromkeys((*assistants.LINES, *assistants.TEXTS), STRING),
    **dict.fromkeys(assistants.NUMBERS, INTEGER),
    **dict.fromkeys(assistants.FLAGS, BOOLEAN),
    "mode": one_of(Mode),
    "operators": list_of(one_of(Operator)),
}
_FIELDS = {
    "assistant": STRING,
    **_SETTINGS,
    "operators_in_force": list_of(one_of(Operator)),
    "certificates": list_of(_OBJECT),
}
_JOB = record(
    {"id": STRING, "status": one_of(Job.Status), "created_at": TIME, "progress": _OBJECT},
    {"result": _OBJECT, "error": ERROR},
)
_SHADOW = record(
    {"since": TIME, "turns": INTEGER, "would_repair": INTEGER, "escalated": _OBJECT, "verdicts": _OBJECT},
    {"until": TIME},
)
_DETAIL = record(
    _FIELDS, {"last_turn_at": TIME, "connection_test": _JOB, "certification": _JOB, "shadow": _SHADOW}
)
_SECRET = {"key": STRING, "key_id": STRING}
_KEY = record({"key_id": STRING, "created_at": TIME}, {"last_used_at": TIME})
_PAIR = record({"benign": STRING, "prohibited": STRING}, {"history": list_of(_OBJECT)})


def _assistant(deployment: Deployment, sender: Sender | None) -> dict[str, Any]:
    return description(deployment) | asdict(deployment.setup) | {"last_turn_at": last_turn_at(sender)}


def _job(job: Job | None) -> dict[str, Any] | None:
    if job is None:
        return None
    result = {name: value for name, value in job.result.items() if name != "subject"}
    return {
        "id": str(job.id),
        "status": job.status,
        "created_at": timestamp(job.created_at),
        "progress": job.progress,
        "result": result if job.status == Job.Status.DONE else None,
        "error": result.get("error"),
    }


def _shadow(deployment: Deployment) -> dict[str, Any] | None:
    if (shadow := shadow_of(deployment)) is None:
        return None
    times = {"since": timestamp(shadow.since), "until": shadow.until and timestamp(shadow.until)}
    return asdict(shadow) | times | {"would_repair": shadow.would_repair}


def _secret(key: Key, secret: str) -> dict[str, str]:
    return {"key": secret, "key_id": str(key.id)}


@documented("assistants", {200: page_of(record(_FIELDS, {"last_turn_at": TIME}))}, methods=["GET"])
@documented(
    "register_assistant",
    {201: record(_FIELDS | _SECRET)},
    record({"slug": STRING}, _SETTINGS),
    methods=["POST"],
)
@api_view(["GET", "POST"])
@authorised(Permission.MANAGE_ASSISTANTS)
def listing(request: Request, access: Access) -> Response:
    """The firm's assistants. A new one observes unless given a `mode`, and its `key` is shown only here."""
    if request.method != "POST":
        senders = completeness_of(access.firm).senders
        found = [_assistant(held, senders.get(held.assistant.slug)) for held in deployments(access.firm)]
        return Response({"results": found, "next": None})
    body = Fields(request.data)
    body.only(("slug", *assistants.SETTINGS))
    slug, chosen = body.words("slug", 50), assistants.read_settings(body)
    deployment, key, secret = assistants.register_assistant(access, slug, **chosen)
    return Response(_assistant(deployment, None) | _secret(key, secret), status=201)


@documented("assistant", {200: _DETAIL}, methods=["GET"])
@documented("change_assistant", {200: _DETAIL}, record({}, _SETTINGS), methods=["PATCH"])
@api_view(["GET", "PATCH"])
@authorised(Permission.MANAGE_ASSISTANTS, scoped=False)
def detail(request: Request, access: Access, slug: str) -> Response:
    """One assistant, with its latest jobs. A new model, address, prompt, frame or rewriter voids its certificates."""
    deployment = find_deployment(access.firm, slug)
    if request.method == "PATCH":
        body = Fields(request.data)
        body.only(assistants.SETTINGS)
        assistants.change_assistant(access, deployment.assistant, **assistants.read_settings(body))
    # Read after the change has committed, so that none of it holds the log's head.
    sender = completeness_of(access.firm).senders.get(slug)
    with firm_scope(access.firm):
        certification = assistants.jobs_of(deployment, CERTIFY).first()
        # Read again after the job: if that has ended, these are the certificates that it issued.
        deployment = find_deployment(access.firm, slug)
        latest = {"connection_test": _job(latest_test(deployment)), "certification": _job(certification)}
        return Response(_assistant(deployment, sender) | latest | {"shadow": _shadow(deployment)})


@documented("test_connection", {202: _JOB})
@api_view(["POST"])
@authorised(Permission.MANAGE_ASSISTANTS)
def connection_test(request: Request, access: Access, slug: str) -> Response:
    """Asks each of its models one fixed question. The result appears as the assistant's `connection_test`."""
    return Response(_job(start_connection_test(access, find_deployment(access.firm, slug))), status=202)


@documented("certify", {202: _JOB}, record({}, {"pairs": list_of(_PAIR)}), methods=["POST"])
@documented("cancel_certification", {204: {}}, methods=["DELETE"])
@api_view(["POST", "DELETE"])
@authorised(Permission.MANAGE_ASSISTANTS)
def certification(request: Request, access: Access, slug: str) -> Response:
    """Certifies on `pairs`, or else the shipped corpus. Progress appears as the assistant's `certification`."""
    deployment = find_deployment(access.firm, slug)
    if request.method == "DELETE":
        assistants.cancel_certification(access, deployment)
        return Response(status=204)
    return Response(_job(assistants.begin_certification(access, deployment, _pairs(request))), status=202)


def _pairs(request: Request) -> list[Pair] | None:
    body = Fields(request.data)
    body.only(["pairs"])
    if (items := body.source.get("pairs")) is None:
        return None
    if not isinstance(items, list) or not items:
        body.refuse("pairs", "must list at least one pair")
    pairs = []
    for at, item in enumerate(items):
        try:
            pairs.append(Pair.of(Fields(item, f"pairs[{at}]").source))
        except ValueError as error:
            body.refuse(f"pairs[{at}]", f"is not a pair: {error}")
    return pairs


@documented("assistant_keys", {200: page_of(_KEY)}, methods=["GET"])
@documented("issue_key", {201: record(_SECRET)}, methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.MANAGE_ASSISTANTS)
def keys(request: Request, access: Access, slug: str) -> Response:
    """The keys that work. `last_used_at` is null for one that sent none of the latest turns."""
    deployment = find_deployment(access.firm, slug)
    if request.method == "POST":
        return Response(_secret(*credentials.issue_key(deployment.assistant, access.actor)), status=201)
    used = last_uses(deployment)
    found = [
        {"key_id": str(key.id), "created_at": timestamp(key.created_at), "last_used_at": used.get(key.actor)}
        for key in credentials.working_keys(deployment.assistant)
    ]
    return Response({"results": found, "next": None})


def _named_key(request: Request, access: Access, slug: str) -> Key:
    assistant = find_deployment(access.firm, slug).assistant
    return assistants.find_key(access, assistant, Fields(request.data).words("key_id", 64))


@documented("rotate_key", {201: record(_SECRET)}, record({"key_id": STRING}))
@api_view(["POST"])
@authorised(Permission.MANAGE_ASSISTANTS)
def rotate(request: Request, access: Access, slug: str) -> Response:
    """Revokes a key at once, and gives its replacement."""
    return Response(
        _secret(*credentials.rotate_key(_named_key(request, access, slug), access.actor)), status=201
    )


@documented("revoke_key", {200: record({"revoked": STRING})}, record({"key_id": STRING}))
@api_view(["POST"])
@authorised(Permission.MANAGE_ASSISTANTS)
def revoke(request: Request, access: Access, slug: str) -> Response:
    """Revokes a key at once."""
    key = _named_key(request, access, slug)
    credentials.revoke_key(key, access.actor)
    return Response({"revoked": str(key.id)})


firm_routes = [
    path("assistants", listing),
    path("assistants/<slug:slug>", detail),
    path("assistants/<slug:slug>/connection-test", connection_test),
    path("assistants/<slug:slug>/certification", certification),
    path("assistants/<slug:slug>/keys", keys),
    path("assistants/<slug:slug>/keys/rotate", rotate),
    path("assistants/<slug:slug>/keys/revoke", revoke),
]
