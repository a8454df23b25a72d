"""Adverse action notices, and the catalogue that they are worded from."""

from django.urls import URLPattern, path

from supervisors.notices import api
from supervisors.views import notices
from supervisors.views.pages import Screen

firm_pages: list[URLPattern] = [
    path("notices", Screen(notices.listing), name="notices"),
    path("notices/<uuid:id>.<slug:form>", Screen(notices.file), name="notice_file"),
    path(
        "notice-catalogue",
        Screen(notices.catalogue, save=notices.save, upload=notices.upload),
        name="notice_catalogue",
    ),
]
firm_routes = api.firm_routes
