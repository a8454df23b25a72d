"""The state of a firm and of its log, and findings on it."""

from django.urls import URLPattern, path

from supervisors.findings import api
from supervisors.views import entries, findings, notes, oversight
from supervisors.views.pages import Screen

firm_pages: list[URLPattern] = [
    path("overview", Screen(oversight.overview, verify=oversight.verify), name="overview"),
    path("log", Screen(entries.listing), name="entries"),
    path("log/<int:index>", Screen(entries.show, reveal=entries.unmask), name="entry"),
    path("findings", Screen(findings.listing), name="findings"),
    path("findings/new", Screen(findings.new, create=findings.create), name="finding_new"),
    path(
        "findings/<uuid:id>",
        Screen(findings.show, answer=findings.answer, close=findings.close),
        name="finding",
    ),
    path("notes", Screen(notes.show, write=notes.write), name="notes"),
]
firm_routes = api.firm_routes
pages = [path("portfolio", Screen(oversight.portfolio), name="portfolio")]
