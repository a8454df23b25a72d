"""A person at a browser: signed in through the real form, with the session that it gives."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from aaramse.benchmark.service import Running
from ledger.problems import Unavailable

_SIGN_IN = "/accounts/login/"


@dataclass(frozen=True)
class Visit:
    text: str
    # From the request's start to the last byte of its response.
    ms: float


@dataclass(frozen=True)
class Visitor:
    client: httpx.Client

    def visit(self, path: str, showing: str = "") -> Visit:
        """An error or a redirect would be quick, so anything but a 200 that has `showing` in it is refused."""
        started = time.perf_counter()
        try:
            response = self.client.get(path)
        except httpx.TransportError as error:
            raise Unavailable(f"{path} did not answer: {type(error).__name__}.") from None
        ms = 1000 * (time.perf_counter() - started)
        if response.status_code != httpx.codes.OK:
            raise Unavailable(f"{path} answered {response.status_code}.")
        if showing not in response.text:
            raise Unavailable(f"{path} does not show {showing!r}.")
        return Visit(response.text, ms)


@contextmanager
def signed_in(running: Running, email: str, password: str) -> Iterator[Visitor]:
    with _client(running) as client:
        visitor = Visitor(client)
        visitor.visit(_SIGN_IN)
        form = {"login": email, "password": password, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
        if not client.post(_SIGN_IN, data=form).is_redirect:
            raise Unavailable(f"{email} could not sign in.")
        yield visitor


@contextmanager
def with_token(running: Running, token: str) -> Iterator[Visitor]:
    """For the routes under /v1, which take no session."""
    with _client(running) as client:
        client.headers["Authorization"] = f"Bearer {token}"
        yield Visitor(client)


def _client(running: Running) -> httpx.Client:
    # A proxy named in the environment must not carry, or slow, these requests.
    return httpx.Client(base_url=running.url, timeout=120, trust_env=False)
