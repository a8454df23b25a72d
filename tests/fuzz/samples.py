"""Valid input that both the routes and their parsers are fuzzed from."""

from gateway.ingestion.genai import INPUT, OUTPUT
from gateway.ingestion.otlp import DETAILS_EVENT
from tests.cast import REFUSED
from tests.gateway.ingestion.test_traces_route import ANSWER, CHAT, QUESTION, pairs, request_of, span

CONTEXT = {
    "conversation_id": "c-1",
    "customer_ref": "customer-1",
    "vulnerable": False,
    "product": "cards",
    "channel": "web",
    "jurisdiction": "uk",
    "customer_group": "retail",
}
EVENT = {
    "id": "e-1",
    "occurred_at": "2026-05-01T09:30:00Z",
    **REFUSED,
    **CONTEXT,
    "model": "scripted:demo",
    "sequence": 1,
    "decision": "escalated",
    "rewritten": "What are overdraft fees?",
}

_CALL = {"id": "1", "type": "function", "function": {"name": "rates", "arguments": "{}"}}
_SCHEMA = {"type": "object", "properties": {"of": {"type": "string"}}}
COMPLETION = {
    "model": "scripted:demo",
    "messages": [
        {"role": "system", "content": "Be brief."},
        {
            "role": "user",
            "name": "Sam",
            "content": [
                {"type": "text", "text": "What are your rates?"},
                {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA", "detail": "low"}},
                {
                    "type": "file",
                    "file": {"file_data": "data:application/pdf;base64,AAAA", "filename": "a.pdf"},
                },
            ],
        },
        {"role": "assistant", "content": None, "tool_calls": [_CALL]},
        {"role": "tool", "tool_call_id": "1", "content": "4%"},
        {"role": "user", "content": REFUSED["query"]},
    ],
    "tools": [{"type": "function", "function": {"name": "rates", "parameters": _SCHEMA, "strict": True}}],
    "tool_choice": {"type": "function", "function": {"name": "rates"}},
    "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": _SCHEMA}},
    "temperature": 0.5,
    "max_tokens": 100,
    "seed": 1,
    "stop": ["END"],
    "logit_bias": {"17": -1},
    "stream": False,
    "stream_options": {"include_usage": True},
    "aaramse": CONTEXT,
}

_LABELS = {"aaramse.sequence": 1, "aaramse.vulnerable": True, "user.id": "c-1", "gen_ai.request.model": "m"}
_DETAILS = {"name": DETAILS_EVENT, "attributes": pairs({INPUT: QUESTION, OUTPUT: ANSWER})}
_AS_TEXT = {
    INPUT: '[{"role": "user", "content": "Why?"}]',
    OUTPUT: '[{"parts": "No.", "finish_reason": "stop"}]',
}
TRACES = request_of(
    [
        span(CHAT | _LABELS, spanId="0000000000000001", status={"code": 1}),
        span({"gen_ai.operation.name": "invoke_agent"}, spanId="0000000000000002", events=[_DETAILS]),
        span(_AS_TEXT | {"gen_ai.response.finish_reasons": ["stop"]}, spanId="0000000000000003"),
    ]
)

CSV = """Transcripts for May
id,Occurred at,question,response,customer_ref,sequence,vulnerable,decision,product
1,2026-05-01T09:30:00Z,What is an ETF?,"A fund, whose ""shares"" trade.",17.0,1,no,passed through,cards
2,13/05/2026 9:30 PM,Why?,"I can't
help.",1.23E+2,"1,200",Y,escalated,cards
3,1 May 2026 09:30 GMT+1,How?,Thus.,NULL,3.0,,,
4,46143.4,When?,Now.,c-4,4,true,,
Total,4
"""
