"""Assistants, and customers' data requests."""

from django.urls import URLPattern, path

from supervisors.views import console, ingestion
from supervisors.views.pages import Screen

firm_pages: list[URLPattern] = [
    path("ingestion", Screen(ingestion.show, upload=ingestion.upload), name="ingestion"),
    path("console", Screen(console.show, ask=console.ask, certify=console.certify), name="console"),
    path("console/<uuid:id>", Screen(console.turn), name="console_turn"),
]
firm_routes: list[URLPattern] = []
