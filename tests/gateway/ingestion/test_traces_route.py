import base64
import gzip
import json
import secrets

import pytest
from google.protobuf.json_format import ParseDict
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from gateway.ingestion.genai import INPUT, OUTPUT
from gateway.ingestion.otlp import DETAILS_EVENT
from supervisors.models import Case
from tests.cast import ANSWERED

PROTOBUF = "application/x-protobuf"
TRACE = "5B8EFFF798038103D269B633813FC60C"
TOOL_CALL = {"type": "tool_call", "id": "1", "name": "rates", "arguments": {"of": "ETF"}}


def message(role, *parts, **more):
    return {
        "role": role,
        "parts": [{"type": "text", "content": p} if isinstance(p, str) else p for p in parts],
    } | more


QUESTION = [message("system", "Be brief."), message("user", ANSWERED["query"])]
ANSWER = [message("assistant", ANSWERED["response"], finish_reason="stop")]
CHAT = {"gen_ai.operation.name": "chat", INPUT: QUESTION, OUTPUT: ANSWER}


def any_value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": pairs(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [any_value(member) for member in value]}}
    return (
        {"intValue": str(value)}
        if type(value) is int
        else {f"{'bool' if value is True else 'string'}Value": value}
    )


def pairs(attributes):
    return [{"key": key, "value": any_value(value)} for key, value in attributes.items()]


def span(attributes, **more):
    ids = {"traceId": TRACE, "spanId": secrets.token_hex(8)}
    return ids | {"startTimeUnixNano": "1777627800123456789", "attributes": pairs(attributes)} | more


def request_of(spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def send_json(cast, *spans):
    response = cast.api().post("/v1/traces", request_of(spans))
    assert (response.status_code, response["Content-Type"]) == (200, "application/json")
    partial = response.json().get("partialSuccess", {})
    return int(partial.get("rejectedSpans", 0)), partial.get("errorMessage", "")


def send_protobuf(cast, *spans):
    spans = [
        s | {k: base64.b64encode(bytes.fromhex(s[k])).decode() for k in ("traceId", "spanId")} for s in spans
    ]
    body = gzip.compress(ParseDict(request_of(spans), ExportTraceServiceRequest()).SerializeToString())
    response = cast.api().post("/v1/traces", body, PROTOBUF, headers={"Content-Encoding": "gzip"})
    assert (response.status_code, response["Content-Type"]) == (200, PROTOBUF)
    partial = ExportTraceServiceResponse.FromString(response.content).partial_success
    return partial.rejected_spans, partial.error_message


@pytest.fixture(params=[send_json, send_protobuf])
def send(request):
    return request.param


def said(cast):
    texts = [cast.texts(leaf.index) for leaf in cast.leaves("turn")]
    return [{"query": text["query"], "response": text["response"]} for text in texts]


def test_every_spelling_of_a_span_is_the_same_turn(cast):
    about = {
        "gen_ai.conversation.id": "talk-1",
        "gen_ai.request.model": "gpt-5",
        "gen_ai.response.model": "gpt-5-2026",
        "user.id": "C-1",
        "aaramse.sequence": 4,
        "aaramse.vulnerable": True,
    }
    as_strings = CHAT | {INPUT: json.dumps(QUESTION), OUTPUT: json.dumps(ANSWER)}
    its_id = {"spanId": "00f067aa0ba902b7"}
    for send in send_json, send_protobuf:
        for messages in CHAT, as_strings:
            on_event = span(about, events=[{"name": DETAILS_EVENT, "attributes": pairs(messages)}], **its_id)
            assert send(cast, span(about | messages, **its_id), on_event) == (0, "")
    [turn] = cast.leaves("turn")
    ids = {
        "event_id": f"{TRACE.lower()}:00f067aa0ba902b7",
        "conversation_id": "talk-1",
        "customer_ref": "C-1",
    }
    assert cast.texts(turn.index) == ANSWERED | ids
    expected = {
        "source": "reported",
        "route": "traces",
        "model": "gpt-5-2026",
        "sequence": 4,
        "vulnerable": "yes",
    }
    assert turn.facts.items() >= (expected | {"occurred_at": "2026-05-01T09:30:00.123456Z"}).items()


def test_an_agent_that_uses_a_tool_makes_one_turn_and_no_error(cast, send):
    call = message("assistant", TOOL_CALL, finish_reason="tool_call")
    result = message("user", {"type": "tool_call_response", "id": "1", "response": "4%"})
    reply = message("assistant", {"type": "reasoning", "content": "Hm."}, ANSWERED["response"])
    steps = [
        span({"http.request.method": "GET"}),
        span({"gen_ai.operation.name": "embeddings"}),
        span(CHAT | {OUTPUT: [call]}),
        span({"gen_ai.operation.name": "execute_tool"}),
        span({"gen_ai.operation.name": "chat", INPUT: QUESTION}, status={"code": 2}),
        span(CHAT | {INPUT: [*QUESTION, call, result], OUTPUT: [reply]}),
        span(CHAT | {"gen_ai.operation.name": "invoke_agent"}),
    ]
    assert send(cast, *steps) == (0, "")
    assert said(cast) == [ANSWERED]


def test_the_question_is_the_last_that_the_user_asked(cast, send):
    earlier = [message("user", "Hello"), message("assistant", "Hello!")]
    send(cast, span(CHAT | {"gen_ai.operation.name": "invoke_agent", INPUT: earlier + QUESTION}))
    assert said(cast) == [ANSWERED]


@pytest.mark.parametrize(
    "filtered",
    [
        {OUTPUT: [message("assistant", finish_reason="content_filter")]},
        {OUTPUT: [], "gen_ai.response.finish_reasons": ["content_filter"]},
        {OUTPUT: [ANSWER[0] | {"finish_reason": "content_filter"}]},
    ],
)
def test_a_filtered_reply_is_a_refusal_and_opens_a_case(cast, send, filtered):
    assert send(cast, span(CHAT | filtered)) == (0, "")
    [turn], [case] = cast.leaves("turn"), cast.rows(Case)
    assert (turn.facts["verdict"], case.index) == ("full_refusal", turn.index)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (span(CHAT | {INPUT: '[{"role": "user", "par'}), "gen_ai.input.messages is not valid JSON"),
        (span(CHAT | {INPUT: QUESTION[:1]}), "no message from the user"),
        (span(CHAT | {INPUT: ["What is an ETF?"]}), "list of messages"),
        (span(CHAT | {OUTPUT: [message("assistant", finish_reason="length")]}), "no reply"),
        (span({"gen_ai.operation.name": "chat"}), "capture of message content"),
        (span(CHAT, spanId="00" * 8), "spanId"),
        (span(CHAT, startTimeUnixNano="1777627800"), "nanoseconds"),
    ],
)
def test_a_bad_span_is_a_partial_success_and_a_reject(cast, send, bad, cause):
    count, words = send(cast, span({}), bad, span(CHAT))
    assert (count, said(cast)) == (1, [ANSWERED])
    assert cause in words
    [reject] = cast.api("engineer").get(f"{cast.url}/rejects").json()["results"]
    assert (reject["route"], reject["row"]) == ("traces", 2)


def test_half_an_emoji_in_json_is_kept(cast):
    send_json(cast, span(CHAT | {INPUT: [message("user", "a\x00\ud83d")]}))
    assert said(cast)[0]["query"] == "a\x00\ud83d"


def test_an_account_number_in_a_model_name_stays_out_of_the_facts(cast):
    arn = "arn:aws:bedrock:eu-west-2:123456789012:inference-profile/eu.some-model-v1:0"
    send_json(cast, span(CHAT | {"gen_ai.request.model": arn}))
    assert cast.leaves("turn")[0].facts["model"] == "eu.some-model-v1:0"


@pytest.mark.parametrize(
    ("body", "label"),
    [(b"\xff\xff", PROTOBUF), ('{"resourceSpans": 3}', "application/json"), ('{"spans": []}', "")],
)
def test_a_body_that_is_not_otlp_is_a_400(cast, body, label):
    assert cast.api().post("/v1/traces", body, label).status_code == 400


def test_the_real_exporter_delivers_a_turn(cast, service):
    headers = {"Authorization": f"Bearer {cast.key}"}
    exporter = OTLPSpanExporter(
        f"{service.url}/v1/traces", headers=headers, compression=Compression.Gzip, timeout=60
    )
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(exporter))
    tracer = provider.get_tracer("assistant")
    attributes = CHAT | {INPUT: json.dumps(QUESTION), OUTPUT: json.dumps(ANSWER)}
    with (
        tracer.start_as_current_span("POST /chat"),
        tracer.start_as_current_span("chat", attributes=attributes),
    ):
        pass
    provider.shutdown()
    assert said(cast) == [ANSWERED]
