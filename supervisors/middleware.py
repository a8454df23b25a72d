"""What holds for every page: it is never cached, and a failure that a person can act on is shown as a page."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh

from ledger.problems import Problem
from ledger.rest.errors import problem_for
from supervisors.views.pages import page

_HEADINGS = {400: "That was not understood", 403: "You cannot do this", 404: "Not found"}


def _is_page(request: HttpRequest) -> bool:
    return not request.path.startswith("/v1/")


class Pages(MiddlewareMixin):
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
            # The database is away, and the usual frame would ask it who is signed in.
            if problem.status == 503:
                return HttpResponse(render_to_string("500.html", {"detail": problem}), status=503)
            return None
        heading = _HEADINGS.get(problem.status, "That cannot be done now")
        return page(request, "problem", {"heading": heading, "detail": problem}, problem.status).render()
