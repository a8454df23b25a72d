"""OTLP trace requests, in protobuf or JSON, read into one plain form."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Status

from ledger.problems import Invalid, TooLarge
from ledger.rest.parsing import loads

MAX_SPANS = 20_000
DETAILS_EVENT = "gen_ai.client.inference.operation.details"


@dataclass(frozen=True, kw_only=True)
class Span:
    # Hex as sent, and not yet checked: a bad id matters only on a span that is a turn.
    trace_id: str
    span_id: str
    start_ns: object
    failed: bool
    # The resource's, then the span's own, then those of its inference details event.
    attributes: dict[str, Any]


def read_spans(body: bytes, *, as_json: bool) -> list[Span]:
    spans = list(islice(_from_json(body) if as_json else _from_protobuf(body), MAX_SPANS + 1))
    if len(spans) > MAX_SPANS:
        raise TooLarge(f"The request holds over {MAX_SPANS} spans.", param="resourceSpans")
    return spans


def protobuf_response(rejected: int, message: str) -> bytes:
    response = ExportTraceServiceResponse()
    if rejected:
        response.partial_success.rejected_spans = rejected
        response.partial_success.error_message = message
    return response.SerializeToString()


def json_response(rejected: int, message: str) -> dict[str, Any]:
    # Protobuf's JSON form writes a 64-bit integer as a string.
    return {"partialSuccess": {"rejectedSpans": str(rejected), "errorMessage": message}} if rejected else {}


def _from_protobuf(body: bytes) -> Iterator[Span]:
    try:
        request = ExportTraceServiceRequest.FromString(body)
    except DecodeError:
        raise Invalid("The body is not an OTLP trace request in protobuf.", code="invalid_protobuf") from None
    for group in request.resource_spans:
        shared = _wanted(_pairs(group.resource.attributes))
        for span in (span for scope in group.scope_spans for span in scope.spans):
            details = [pair for e in span.events if e.name == DETAILS_EVENT for pair in e.attributes]
            yield Span(
                trace_id=span.trace_id.hex(),
                span_id=span.span_id.hex(),
                start_ns=span.start_time_unix_nano,
                failed=span.status.code == Status.STATUS_CODE_ERROR,
                attributes=shared | _pairs([*span.attributes, *details]),
            )


def _wanted(attributes: dict[str, Any]) -> dict[str, Any]:
    """A resource's attributes are copied to each of its spans, so only those that could be used are."""
    labels = "aaramse.product", "aaramse.channel", "aaramse.jurisdiction", "aaramse.customer_group"
    return {name: attributes[name] for name in labels if name in attributes}


def _pairs(pairs: Iterable[KeyValue]) -> dict[str, Any]:
    return {pair.key: _plain(pair.value) for pair in pairs}


def _plain(value: AnyValue) -> object:
    kind = value.WhichOneof("value")
    if kind == "array_value":
        return [_plain(member) for member in value.array_value.values]
    if kind == "kvlist_value":
        return _pairs(value.kvlist_value.values)
    return getattr(value, kind) if kind else None


# Protobuf's own JSON parser is not used: it takes ids as base64, and refuses half an emoji.
def _from_json(body: bytes) -> Iterator[Span]:
    request = loads(body)
    if not isinstance(request, dict) or (
        request and not request.keys() & {"resourceSpans", "resource_spans"}
    ):
        raise Invalid("The body must be an OTLP trace request, with resourceSpans.", param="resourceSpans")
    for group in _objects(request, "resourceSpans"):
        shared = _wanted(_json_pairs(group.get("resource"), "attributes"))
        for span in (span for scope in _objects(group, "scopeSpans") for span in _objects(scope, "spans")):
            attributes = shared | _json_pairs(span, "attributes")
            for event in _objects(span, "events"):
                if event.get("name") == DETAILS_EVENT:
                    attributes |= _json_pairs(event, "attributes")
            yield Span(
                trace_id=str(_member(span, "traceId")).lower(),
                span_id=str(_member(span, "spanId")).lower(),
                start_ns=_member(span, "startTimeUnixNano"),
                failed=_member(span.get("status"), "code") in (Status.STATUS_CODE_ERROR, "STATUS_CODE_ERROR"),
                attributes=attributes,
            )


def _member(holder: object, name: str) -> Any:
    """OTLP asks for camel case. Some senders keep protobuf's own names."""
    if not isinstance(holder, dict):
        return None
    return holder[name] if name in holder else holder.get(re.sub("[A-Z]", r"_\g<0>", name).lower())


def _objects(holder: object, name: str) -> list[dict[str, Any]]:
    members = _member(holder, name) or []
    if not isinstance(members, list) or not all(isinstance(member, dict) for member in members):
        raise Invalid(f"{name} must be a list of objects.", param=name)
    return members


def _json_pairs(holder: object, name: str) -> dict[str, Any]:
    return {str(pair.get("key")): _json_plain(pair.get("value")) for pair in _objects(holder, name)}


def _json_plain(value: object) -> object:
    for kind in ("stringValue", "boolValue", "intValue", "doubleValue"):
        if (member := _member(value, kind)) is not None:
            return member
    if (listed := _member(value, "arrayValue")) is not None:
        return [_json_plain(member) for member in _objects(listed, "values")]
    if (pairs := _member(value, "kvlistValue")) is not None:
        return _json_pairs(pairs, "values")
    return None
