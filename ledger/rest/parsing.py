"""Request bodies, within limits. JSON is strict: what two parsers could read differently is refused."""

import gzip
import io
import json
import zlib
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import IO, Any, NoReturn

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponseBase
from rest_framework.parsers import BaseParser

from ledger.access.scope import release_connection
from ledger.problems import Invalid, Problem, TooLarge

MAX_DEPTH = 100
_UNKNOWN_LENGTH = "-1"
_BLOCK = 2**20


class UnsupportedEncoding(Problem):
    status, code = 415, "unsupported_encoding"


def chunked_bodies(
    respond: Callable[[HttpRequest], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    """Middleware. Django and REST framework take a body with no Content-Length to be empty.

    It is only marked here, so that nothing is read before the caller is known.
    """

    def mark(request: HttpRequest) -> HttpResponseBase:
        meta = request.META
        chunked = "HTTP_TRANSFER_ENCODING" in meta and meta.get("wsgi.input_terminated")
        if chunked and not meta.get("CONTENT_LENGTH") and request.path.startswith("/v1/"):
            meta["CONTENT_LENGTH"] = _UNKNOWN_LENGTH
        response = respond(request)
        if response.status_code in (400, 403, 413, 415, 429) and meta.get("wsgi.input_terminated"):
            _discard_rest(meta["wsgi.input"], response)
        return response

    return mark


def _discard_rest(body: IO[bytes], response: HttpResponseBase) -> None:
    """The server hangs up on an unread body, and a client that is still sending would never see its refusal.

    So the rest is read, up to a point, once the response has gone.
    """
    finish = response.close

    def close() -> None:
        finish()
        with suppress(OSError):
            for _ in range(2 * settings.MAX_BODY_BYTES // _BLOCK + 1):
                if not body.read(_BLOCK):
                    break

    response.close = close  # type: ignore[method-assign]


def sent_bytes(request: HttpRequest) -> bytes:
    """The body as it came, still compressed if it was. It can be read once."""
    limit, declared = settings.MAX_BODY_BYTES, request.META.get("CONTENT_LENGTH") or "0"
    too_large = TooLarge(f"The body is over {limit} bytes.")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    stream = request.META["wsgi.input"] if declared == _UNKNOWN_LENGTH else request
    if not (connection.in_atomic_block or (declared.isdecimal() and int(declared) < _BLOCK)):
        release_connection()  # A slow sender must not keep one from the pool.
    try:
        data: bytes = stream.read(limit + 1)
    except OSError:
        raise Invalid("The body was cut short, or its chunks are malformed.") from None
    if len(data) > limit:
        raise too_large
    if declared.isdecimal() and len(data) < int(declared):
        raise Invalid("The body is shorter than its Content-Length.")
    return data


def is_gzipped(request: HttpRequest) -> bool:
    encoding = request.headers.get("Content-Encoding", "").strip().lower()
    if encoding not in ("", "identity", "gzip", "x-gzip"):
        raise UnsupportedEncoding("Content-Encoding must be gzip, or absent.", param="Content-Encoding")
    return "gzip" in encoding


def body_of(request: HttpRequest) -> bytes:
    gzipped, data = is_gzipped(request), sent_bytes(request)
    return gunzip(data, settings.MAX_BODY_BYTES) if gzipped else data


def gunzip(data: bytes, limit: int) -> bytes:
    """Stops at the limit, so a bomb costs no more than an honest body of that size."""
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as packed:
            plain = packed.read(limit + 1)
    except (OSError, EOFError, zlib.error):
        raise Invalid("The gzip data is damaged, cut short or not gzip.", code="invalid_gzip") from None
    if len(plain) > limit:
        raise TooLarge(f"The gzip data unpacks to over {limit} bytes.")
    return plain


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        name = Counter(name for name, _ in pairs).most_common(1)[0][0][:64]
        raise Invalid(f"The JSON repeats the key {name!a}.", param=name, code="invalid_json")
    return members


def _constant(name: str) -> NoReturn:
    raise Invalid(f"The JSON holds {name}, which is not a JSON value.", code="invalid_json")


def _too_deep() -> TooLarge:
    return TooLarge(f"The JSON is nested too deeply: the most is {MAX_DEPTH} levels.")


def _shallow(document: Any) -> Any:
    """Whatever later walks the document by recursion can rely on this."""
    level: list[Any] = [[document]]
    for _ in range(MAX_DEPTH + 1):
        level = [
            member
            for holder in level
            for member in (holder.values() if isinstance(holder, dict) else holder)
            if isinstance(member, (dict, list))
        ]
        if not level:
            return document
    raise _too_deep()


def loads(data: bytes | str, subject: str = "The body", *, exact: bool = False) -> Any:
    """With `exact`, a fraction is a `Decimal` that keeps every digit."""
    fraction = Decimal if exact else None
    try:
        return _shallow(
            json.loads(data, object_pairs_hook=_object, parse_constant=_constant, parse_float=fraction)
        )
    except json.JSONDecodeError as error:
        problem = f"{error.msg} at line {error.lineno}, column {error.colno}"
    except UnicodeDecodeError:
        problem = "it is not UTF-8"
    except RecursionError:
        raise _too_deep() from None
    except (ValueError, InvalidOperation):
        problem = "a number is too long"
    raise Invalid(f"{subject} is not valid JSON: {problem}.", code="invalid_json")


class StrictJSONParser(BaseParser):
    # A body is JSON whatever it is labelled, since `curl -d` calls it a form. Routes take no cookies,
    # so a page on another site gains nothing by this.
    media_type = "*/*"

    def parse(
        self,
        stream: IO[bytes],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        data = body_of((parser_context or {})["request"])
        return loads(data) if data else {}
