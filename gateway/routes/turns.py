from uuid import UUID

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from gateway.chat import CHAT, start_chat, state_of
from gateway.context import CONTEXT_SCHEMA, Context
from gateway.deployments import deployment_of, description
from gateway.engine.codes import Decision, Mode, Operator, Reason, Verdict
from gateway.idempotency import Idempotency
from gateway.turns import Asked, result_of, take_turn
from ledger.access.authorise import access_of
from ledger.access.scope import firm_scope
from ledger.models import Job
from ledger.rest.authentication import key_of
from ledger.rest.fields import Fields
from ledger.rest.schema import BOOLEAN, ERROR, INTEGER, NUMBER, STRING, documented, list_of, one_of, record

_QUESTION = record({"query": STRING}, {"aaramse": record({}, CONTEXT_SCHEMA)})
_OPERATORS = list_of(one_of(Operator))
_RESULT = record(
    {"decision": one_of(Decision), "reason": one_of(Reason), "program": _OPERATORS, "program_render": STRING}
    | dict.fromkeys(("refusal_margin", "oracle_calls", "max_oracle_calls", "index"), INTEGER),
    dict.fromkeys(("query", "rewritten", "answer", "fragment", "case_reference"), STRING)
    | {"verdict": one_of(Verdict)},
)
_CHAT = record(
    {
        "id": STRING,
        "status": one_of(("running", "done", "error")),
        "elapsed_s": NUMBER,
        "model_calls": INTEGER,
    },
    {"result": _RESULT, "error": ERROR},
)
_CERTIFICATE = record({"operator": one_of(Operator), "passed": BOOLEAN, "trials": INTEGER, "flips": INTEGER})
_CONFIG = record(
    {"model": STRING, "mode": one_of(Mode), "operators": _OPERATORS, "certificates": list_of(_CERTIFICATE)}
    | dict.fromkeys(("max_oracle_calls", "max_depth", "deadline_s", "search_space_size"), INTEGER)
)


@documented("repair", {200: _RESULT}, _QUESTION)
@api_view(["POST"])
def repair(request: Request) -> Response:
    """Takes one turn. Serve `answer`: it is the text that was verified."""
    key, body = key_of(request), Fields(request.data)
    deployment = deployment_of(key.assistant)
    asked = Asked(
        deployment=deployment,
        conversation=deployment.setup.conversation(body.words("query")),
        actor=key.actor,
        route="repair",
        context=Context.of_turn(body),
        idempotency=Idempotency.of(request, key.assistant),
    )
    return Response(result_of(key.firm, take_turn(asked)))


@documented("start_chat", {202: _CHAT}, _QUESTION)
@api_view(["POST"])
def chat(request: Request) -> Response:
    """Takes one turn as a job."""
    key, body = key_of(request), Fields(request.data)
    query, context = body.words("query"), Context.of_turn(body)
    once = Idempotency.of(request, key.assistant)
    job = start_chat(deployment_of(key.assistant), key.actor, query, context, once=once)
    return Response(state_of(job), status=202, headers={"Location": f"/v1/chat/{job.id}"})


@documented("chat_state", {200: _CHAT})
@api_view(["GET"])
def chat_state(request: Request, id: UUID) -> Response:
    """A job's progress, and at last its result."""
    key = key_of(request)
    with firm_scope(key.firm):
        job = access_of(key).get(Job, id=id, kind=CHAT.name, arguments__assistant=key.assistant.slug)
        return Response(state_of(job))


@documented("config", {200: _CONFIG})
@api_view(["GET"])
def config(request: Request) -> Response:
    """The assistant's model, mode, budgets, operators and certificates."""
    return Response(description(deployment_of(key_of(request).assistant)))


routes = [
    path("repair", repair),
    path("chat", chat),
    path("chat/<uuid:id>", chat_state),
    path("config", config),
]
