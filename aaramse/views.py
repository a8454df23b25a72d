"""The few responses that belong to no layer."""

import sys

from django.db import DatabaseError, Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views import defaults
from django.views.decorators.csrf import csrf_exempt

from ledger.problems import NotFound, Problem, Unavailable
from ledger.rest.errors import problem_for, respond
from supervisors.middleware import outage_page


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return respond(Unavailable("The database is not available.", code="database_unavailable"))
    return JsonResponse({"status": "ok"})


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    hint = " Routes have no trailing slash." if request.path.endswith("/") else ""
    return respond(NotFound(f"There is no such route or object.{hint}"))


def server_error(request: HttpRequest) -> HttpResponse:
    """The database can also fail outside a view, as when a session is read. That is still an outage."""
    error = sys.exception()
    problem = problem_for(error) if isinstance(error, Error) else None
    if not request.path.startswith("/v1/"):
        return outage_page(problem) if problem else defaults.server_error(request)
    if problem is None:
        problem = Problem("The service failed. The cause is in its log.", code="server_error")
        problem.status = 500
    return respond(problem)
