"""One error shape, which OpenAI's clients can read: {"error": {"code", "message", "param"}}."""

from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import Http404, JsonResponse
from rest_framework.exceptions import APIException, NotAuthenticated

from ledger.problems import NotFound, Problem, TooLarge, Unavailable


def problem_for(error: Exception) -> Problem | None:
    """None for a fault of ours, which must reach the log as a 500."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, OperationalError | InterfaceError):
        return Unavailable("The database is not available. Try again.", code="database_unavailable")
    if isinstance(error, Http404):
        return NotFound("There is no such route.")
    if isinstance(error, RequestDataTooBig):
        return TooLarge("The body is too large.")
    if isinstance(error, APIException):
        missing = isinstance(error, NotAuthenticated)
        message = "Send a key or token as `Authorization: Bearer ...`." if missing else str(error.detail)
        problem = Problem(message, code=error.default_code)
        problem.status = error.status_code
        return problem
    return None


def respond(problem: Problem) -> JsonResponse:
    return JsonResponse({"error": problem.as_json()}, status=problem.status)


def handle(error: Exception, context: Any) -> JsonResponse | None:
    if (problem := problem_for(error)) is None:
        return None
    response = respond(problem)
    if problem.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if wait := getattr(error, "wait", None):
        response["Retry-After"] = str(int(wait))
    return response
