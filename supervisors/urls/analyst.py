"""The analyst."""

from django.urls import URLPattern, path

from reports.analyst import api
from supervisors.views import analyst
from supervisors.views.pages import Screen

firm_pages: list[URLPattern] = [
    path("analyst", Screen(analyst.listing, ask=analyst.ask), name="analyst"),
    path("analyst/settings", Screen(analyst.settings, save=analyst.save), name="analyst_settings"),
    path(
        "analyst/<uuid:id>",
        Screen(analyst.show, approve=analyst.approve, discard=analyst.discard),
        name="analyst_question",
    ),
]
firm_routes = api.firm_routes
