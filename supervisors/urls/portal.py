"""The state of a firm and of its log, and findings on it."""

from django.urls import URLPattern, path

from supervisors.views import entries, oversight
from supervisors.views.pages import Screen

firm_pages: list[URLPattern] = [
    path("overview", Screen(oversight.overview, verify=oversight.verify), name="overview"),
    path("log", Screen(entries.listing), name="entries"),
    path("log/<int:index>", Screen(entries.show, reveal=entries.unmask), name="entry"),
]
firm_routes: list[URLPattern] = []
pages = [path("portfolio", Screen(oversight.portfolio), name="portfolio")]
