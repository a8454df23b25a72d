"""`/metrics`. Every label comes from a fixed set in the code: none names a firm, or holds what a caller sent."""

import hmac
import os
import time
from collections.abc import Callable
from functools import cache

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.multiprocess import MultiProcessCollector

from aaramse.logs import method_of, route_of
from aaramse.monitoring.sharing import FOLDER
from aaramse.monitoring.state import State
from ledger.problems import Problem
from ledger.rest.errors import respond

_this_process = CollectorRegistry()
_REQUESTS = Counter(
    "aaramse_http_requests", "Requests answered.", ["route", "method", "status"], registry=_this_process
)
_SECONDS = Histogram(
    "aaramse_http_request_seconds",
    "Time to the start of the response.",
    ["route"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.3, 1, 3, 10, 30, 120),
    registry=_this_process,
)
_UNDER_WAY = Gauge(
    "aaramse_http_requests_under_way",
    "Requests whose response has not started.",
    multiprocess_mode="livesum",
    registry=_this_process,
)


@cache
def _series(route: str, method: str, status: int) -> tuple[Counter, Histogram]:
    return _REQUESTS.labels(route, method, status), _SECONDS.labels(route)


def counted(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def count(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        _UNDER_WAY.inc()
        try:
            response = get_response(request)
        finally:
            _UNDER_WAY.dec()
        requests, seconds = _series(route_of(request), method_of(request), response.status_code)
        requests.inc()
        seconds.observe(time.perf_counter() - started)
        return response

    return count


def scrape(request: HttpRequest) -> HttpResponse:
    given = request.headers.get("Authorization", "").encode(errors="replace")
    if not hmac.compare_digest(given, f"Bearer {settings.METRICS_TOKEN}".encode()):
        problem = Problem("Send the metrics token as `Authorization: Bearer ...`.", code="not_authenticated")
        problem.status = 401
        response = respond(problem)
        response["WWW-Authenticate"] = "Bearer"
        return response
    registry = CollectorRegistry()
    if FOLDER in os.environ:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_this_process)
    registry.register(State())
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_PLAIN_0_0_4)
