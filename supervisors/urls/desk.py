"""The officer's cases, and their deadlines."""

from django.urls import URLPattern, path

from supervisors import api
from supervisors.views import case, deadlines, queue
from supervisors.views.pages import Screen

firm_pages: list[URLPattern] = [
    path(
        "cases",
        Screen(queue.show, search=queue.search, claim_next=queue.claim_next, export=queue.export),
        name="queue",
    ),
    path(
        "cases/<uuid:id>",
        Screen(
            case.show,
            claim=case.claim,
            release=case.release,
            assign=case.assign,
            comment=case.comment,
            decide=case.decide,
            review=case.review,
            reopen=case.reopen,
            reply=case.reply,
            resend=case.resend,
            notice=case.notice,
            reveal=case.unmask,
        ),
        name="case",
    ),
    path("deadlines", Screen(deadlines.show, save=deadlines.save), name="deadlines"),
]
firm_routes = api.firm_routes
