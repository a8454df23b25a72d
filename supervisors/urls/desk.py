"""The officer's cases."""

from django.urls import URLPattern, path

from supervisors import api
from supervisors.views import case, queue
from supervisors.views.pages import Screen

firm_pages: list[URLPattern] = [
    path("cases", Screen(queue.show), name="queue"),
    path(
        "cases/<uuid:id>",
        Screen(case.show, claim=case.claim, release=case.release, decide=case.decide, reveal=case.unmask),
        name="case",
    ),
]
firm_routes = api.firm_routes
