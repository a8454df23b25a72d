"""What holds for every page: a required second factor comes first, nothing is cached, and failures are pages."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh

from ledger.access import second_factor
from ledger.access.models import Person
from ledger.problems import Problem
from ledger.rest.errors import problem_for
from supervisors.views.pages import Screen, page

_HEADINGS = {400: "That was not understood", 403: "You cannot do this", 404: "Not found"}


def _is_page(request: HttpRequest) -> bool:
    return not request.path.startswith("/v1/")


def outage_page(problem: Problem) -> HttpResponse:
    """The database is away, and the usual frame would ask it who is signed in."""
    return HttpResponse(render_to_string("500.html", {"detail": problem}), status=503)


class Pages(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: object, *_: object) -> HttpResponseBase | None:
        if not (isinstance(view, Screen) and isinstance(person := request.user, Person)):
            return None
        if second_factor.is_required(person) and not second_factor.is_set_up(person):
            return redirect("mfa_activate_totp")
        return None

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if not _is_page(request):
            return response
        if getattr(request, "htmx", False) and 300 <= response.status_code < 500:
            # A poll whose person has been signed out, or has lost their role: the whole page should say so.
            response = HttpResponseClientRefresh()
        add_never_cache_headers(response)
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponseBase | None:
        if not _is_page(request) or (problem := problem_for(error)) is None:
            return None
        if not isinstance(error, Problem):
            return outage_page(problem) if problem.status == 503 else None
        heading = _HEADINGS.get(problem.status, "That cannot be done now")
        return page(request, "problem", {"heading": heading, "detail": problem}, problem.status).render()
