from django.http import HttpResponseBase, StreamingHttpResponse
from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from gateway.completions.options import READERS
from gateway.completions.replies import Served
from gateway.completions.requests import DELIVERY, Completion
from gateway.completions.streams import Stream
from gateway.completions.turn import CompletionTurn
from gateway.context import CONTEXT_SCHEMA
from gateway.deployments import deployment_of, require_model
from gateway.engine.codes import Decision, Reason
from gateway.idempotency import Idempotency
from gateway.traces import Trace
from gateway.turns import Asked
from ledger.rest.authentication import key_of
from ledger.rest.schema import (
    BOOLEAN,
    ERROR,
    INTEGER,
    NUMBER,
    STRING,
    documented,
    list_of,
    nullable,
    one_of,
    record,
)

_OBJECT = {"type": "object"}
_OPTIONS = (
    dict.fromkeys(READERS, STRING)
    | dict.fromkeys(("temperature", "top_p", "frequency_penalty", "presence_penalty"), NUMBER)
    | dict.fromkeys(("max_tokens", "max_completion_tokens", "seed"), INTEGER)
    | dict.fromkeys(("parallel_tool_calls", "store"), BOOLEAN)
    | dict.fromkeys(("logit_bias", "response_format"), _OBJECT)
    | {"tools": list_of(_OBJECT)}
    | {"stop": {"anyOf": [nullable(STRING), list_of(STRING)]}}
    | {"tool_choice": {"anyOf": [nullable(STRING), _OBJECT]}}
)
_REQUEST = record(
    {"messages": list_of(_OBJECT)},
    {
        **_OPTIONS,
        "model": STRING,
        "stream": BOOLEAN,
        "stream_options": record({}, {"include_usage": BOOLEAN}),
        "aaramse": record({}, CONTEXT_SCHEMA),
    },
) | {"description": "Each member but `aaramse` is as OpenAI defines it."}
_ABOUT = record(
    {"decision": one_of(Decision), "reason": one_of(Reason), "warnings": list_of(ERROR)}
    | dict.fromkeys(("index", "oracle_calls"), INTEGER),
    {"case_reference": STRING},
)
_COMPLETION = record(
    dict.fromkeys(("id", "object", "model"), STRING)
    | {"created": INTEGER, "choices": list_of(_OBJECT), "aaramse": _ABOUT},
    {"usage": _OBJECT},
)
_MODEL = record(dict.fromkeys(("id", "object", "owned_by"), STRING) | {"created": INTEGER})


@documented("chat_completion", {200: _COMPLETION, (200, "text/event-stream"): STRING}, _REQUEST)
@api_view(["POST"])
def completions(request: Request) -> HttpResponseBase:
    """Takes one turn, as OpenAI's chat completions do. The key chooses the model."""
    key = key_of(request)
    deployment = deployment_of(key.assistant)
    completion = Completion.read(request.data, require_model(deployment))
    asked = Asked(
        deployment=deployment,
        conversation=completion.conversation,
        actor=key.actor,
        route="completions",
        context=completion.context,
        idempotency=Idempotency.of(request, key.assistant, ignoring=DELIVERY),
    )
    turn = CompletionTurn(asked, completion)
    if completion.stream:
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        return StreamingHttpResponse(Stream(turn), content_type="text/event-stream", headers=headers)
    [trace] = turn.take()
    assert isinstance(trace, Trace)
    return Response(Served.of(key.firm, trace).as_json())


@documented("models", {200: record({"object": STRING, "data": list_of(_MODEL)})})
@api_view(["GET"])
def models(request: Request) -> Response:
    """The one model that this key reaches, if its assistant has one."""
    key = key_of(request)
    spec = deployment_of(key.assistant).setup.model
    model = {"id": spec, "object": "model", "created": 0, "owned_by": key.firm.slug}
    return Response({"object": "list", "data": [model] if spec else []})


routes = [path("chat/completions", completions), path("models", models)]
