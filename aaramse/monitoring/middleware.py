"""The outermost middleware. Probes and scrapers call a machine by its address, so they skip the check of Host."""

import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from aaramse.logs import REQUESTS, method_of, route_of
from aaramse.monitoring import probes

logger = logging.getLogger(REQUESTS)

View = Callable[[HttpRequest], HttpResponse]


def watch(get_response: View) -> View:
    own: dict[str, View] = {"/livez": probes.live, "/readyz": probes.ready}
    if settings.LOG_REQUESTS:
        get_response = _logged(get_response)
    if settings.METRICS_TOKEN:
        # Not before: as it is imported, the library decides whether processes share their counts.
        from aaramse.monitoring import metrics

        own["/metrics"], get_response = metrics.scrape, metrics.counted(get_response)

    def respond(request: HttpRequest) -> HttpResponse:
        return own.get(request.path_info, get_response)(request)

    return respond


def _logged(get_response: View) -> View:
    def respond(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = get_response(request)
        fields = {
            "method": method_of(request),
            "route": route_of(request),
            "status": response.status_code,
            "ms": round((time.perf_counter() - started) * 1000),
        }
        logger.info("%(method)s %(route)s %(status)d %(ms)d ms", fields, extra={"fields": fields})
        return response

    return respond
