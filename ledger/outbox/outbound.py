"""The one place that makes a webhook's request.

It looks the name up once and connects to an address that it has checked, so a second answer from DNS can
change nothing. It uses no proxy, follows no redirect, and reads the answer's head but never its body.
"""

import socket
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse
from urllib.parse import SplitResult, urlsplit

from django.conf import settings

from ledger.outbox.addresses import objection
from ledger.outbox.outcomes import Outcome

# For the whole exchange, however slowly the other side trickles its answer.
TIMEOUT_S = 15.0
_MAX_WAIT_S = 6 * 3600
_TOO_SLOW = "The endpoint did not answer in time."
# The first that fits gives the words.
_FAILURES = (
    (socket.gaierror, "The endpoint's name could not be looked up."),
    (ConnectionRefusedError, "The endpoint refused the connection."),
    (
        ssl.SSLCertVerificationError,
        "The endpoint's certificate is not trusted, has expired or is for another name.",
    ),
    (ssl.SSLError, "A secure connection to the endpoint could not be set up."),
    (ConnectionError, "The endpoint closed the connection without answering."),
    (HTTPException, "The endpoint's answer was not valid HTTP."),
    (OSError, "The endpoint could not be reached."),
)


def post(url: str, body: bytes, headers: Mapping[str, str]) -> Outcome:
    parts = urlsplit(url)
    host, port = parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
    deadline = time.monotonic() + TIMEOUT_S
    try:
        found = [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        objections = {a: objection(a, parts.scheme, settings.WEBHOOK_PRIVATE_NETWORKS) for a in found}
        if not (permitted := [address for address, why in objections.items() if not why]):
            return Outcome(objections[found[0]], final=True)
        with _connect(permitted, port, deadline) as link, _cut_off(link, deadline):
            return _exchange(link, parts, body, headers)
    except (OSError, HTTPException) as error:
        if isinstance(error, TimeoutError) or time.monotonic() >= deadline:
            return Outcome(_TOO_SLOW)
        return Outcome(next(words for kind, words in _FAILURES if isinstance(error, kind)))


def _connect(addresses: list[str], port: int, deadline: float) -> socket.socket:
    *others, last = addresses
    for address in others[:2]:
        with suppress(OSError):
            return socket.create_connection((address, port), _left(deadline) / 3)
    return socket.create_connection((last, port), _left(deadline))


def _left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left


@contextmanager
def _cut_off(link: socket.socket, deadline: float) -> Iterator[None]:
    """A socket's own timeout starts again with each byte. TLS takes the socket over, hence the copy."""
    link.settimeout(TIMEOUT_S)
    with link.dup() as copy:

        def cut() -> None:
            with suppress(OSError):
                copy.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(_left(deadline), cut)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()


def _exchange(link: socket.socket, parts: SplitResult, body: bytes, headers: Mapping[str, str]) -> Outcome:
    if parts.scheme == "https":
        link = ssl.create_default_context().wrap_socket(link, server_hostname=parts.hostname)
    with closing(HTTPConnection(parts.netloc)) as connection:
        connection.sock, connection.auto_open = link, 0
        target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        connection.request("POST", target, body, {"Host": parts.netloc, "Connection": "close", **headers})
        with connection.getresponse() as response:
            return _outcome(response)


def _outcome(response: HTTPResponse) -> Outcome:
    status = response.status
    if 200 <= status < 300:
        return Outcome(status=status)
    if status == HTTPStatus.GONE:
        return Outcome("The endpoint says that it is gone, so it was switched off.", status, True, gone=True)
    asked = response.headers.get("Retry-After", "").strip()
    wait = min(int(asked), _MAX_WAIT_S) if asked.isdecimal() and len(asked) < 10 else 0
    return Outcome(_words_for(status), status, wait=timedelta(seconds=wait))


def _words_for(status: int) -> str:
    if 300 <= status < 400:
        return "The endpoint redirected, and redirects are not followed. Give its final address."
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return "The endpoint denied access. Check that it has the current secret."
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
        return "Nothing at that address takes a POST."
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return "The endpoint asked for fewer requests."
    return "The endpoint had an error of its own." if status >= 500 else "The endpoint rejected the message."
