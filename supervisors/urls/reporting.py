"""Reports and their schedules."""

from django.urls import URLPattern, path

from reports.schedules import api
from supervisors.views import report, reports, schedules
from supervisors.views.pages import Screen

firm_pages: list[URLPattern] = [
    path("reports", Screen(reports.show, make=reports.make, preview=reports.preview), name="reports"),
    path(
        "reports/<uuid:id>",
        Screen(
            report.show,
            supersede=report.supersede,
            retry=report.retry,
            deliver=report.deliver,
            attest=report.attest,
        ),
        name="report",
    ),
    path("reports/<uuid:id>.<slug:format>", Screen(reports.download), name="report_file"),
    path("reports/<uuid:id>/checkpoint", Screen(report.checkpoint), name="report_checkpoint"),
    path("schedules", Screen(schedules.listing), name="schedules"),
    path("schedules/new", Screen(schedules.new, save=schedules.add), name="schedule_new"),
    path(
        "schedules/<uuid:id>",
        Screen(
            schedules.show,
            pause=schedules.pause,
            resume=schedules.resume,
            send=schedules.send,
            end=schedules.end,
        ),
        name="schedule",
    ),
    path("schedules/<uuid:id>/edit", Screen(schedules.edit, save=schedules.save), name="schedule_edit"),
]
firm_routes = api.firm_routes
