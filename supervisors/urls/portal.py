"""The state of a firm and of its log, and findings on it."""

from django.urls import URLPattern, path

from supervisors import portal_api
from supervisors.findings import api
from supervisors.views import checkpoints, entries, findings, notes, outcomes, oversight, today
from supervisors.views.pages import Screen

firm_pages: list[URLPattern] = [
    path("today", Screen(today.show), name="today"),
    path("today/failed-replies", Screen(today.failed_replies), name="failed_replies"),
    path("overview", Screen(oversight.overview, verify=oversight.verify), name="overview"),
    path("outcomes", Screen(outcomes.show), name="outcomes"),
    path("log", Screen(entries.listing), name="entries"),
    path(
        "log/<int:index>",
        Screen(entries.show, reveal=entries.unmask, proof=entries.save_proof, leaf=entries.save_leaf),
        name="entry",
    ),
    path(
        "evidence",
        Screen(
            checkpoints.show, save=checkpoints.save, compare=checkpoints.compare, export=checkpoints.export
        ),
        name="evidence",
    ),
    path("findings", Screen(findings.listing), name="findings"),
    path("findings/new", Screen(findings.new, create=findings.create), name="finding_new"),
    path(
        "findings/<uuid:id>",
        Screen(findings.show, answer=findings.answer, close=findings.close),
        name="finding",
    ),
    path("notes", Screen(notes.show, write=notes.write), name="notes"),
]
firm_routes = [*api.firm_routes, *portal_api.firm_routes]
pages = [path("portfolio", Screen(oversight.portfolio), name="portfolio")]
