"""Reports and their schedules."""

from django.urls import URLPattern, path

from supervisors.views import reports
from supervisors.views.pages import Screen

firm_pages: list[URLPattern] = [
    path("reports", Screen(reports.show, make=reports.make), name="reports"),
    path("reports/<uuid:id>.<slug:format>", Screen(reports.download), name="report_file"),
]
firm_routes: list[URLPattern] = []
