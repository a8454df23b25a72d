"""Assistants, and customers' data requests."""

from django.urls import URLPattern, path

from supervisors import assistants_api
from supervisors.views import console, data_requests, ingestion
from supervisors.views.assistants import certificates, keys, listing, overview, settings
from supervisors.views.pages import Screen

firm_pages: list[URLPattern] = [
    path("assistants", Screen(listing.show), name="assistants"),
    # No assistant's name has an underscore, so this hides none.
    path("assistants/_new", Screen(listing.form, register=listing.register), name="assistant_register"),
    path(
        "assistants/<slug:slug>",
        Screen(
            overview.show,
            test=overview.test_connection,
            mode=overview.set_mode,
            stop=overview.stop,
            resume=overview.resume,
        ),
        name="assistant",
    ),
    path(
        "assistants/<slug:slug>/certificates",
        Screen(
            certificates.show,
            certify=certificates.certify,
            cancel=certificates.cancel,
            switch=certificates.switch,
        ),
        name="assistant_certificates",
    ),
    path(
        "assistants/<slug:slug>/settings",
        Screen(settings.show, save=settings.save),
        name="assistant_settings",
    ),
    path(
        "assistants/<slug:slug>/keys",
        Screen(keys.show, issue=keys.issue, rotate=keys.rotate, revoke=keys.revoke),
        name="assistant_keys",
    ),
    path(
        "data-requests",
        Screen(
            data_requests.show,
            find=data_requests.find,
            export=data_requests.export,
            review=data_requests.review,
            erase=data_requests.erase,
            hold_customer=data_requests.hold_customer,
            hold_firm=data_requests.hold_firm,
            release=data_requests.release,
        ),
        name="data_requests",
    ),
    path("ingestion", Screen(ingestion.show, upload=ingestion.upload), name="ingestion"),
    path("console", Screen(console.show, ask=console.ask, certify=console.certify), name="console"),
    path("console/<uuid:id>", Screen(console.turn), name="console_turn"),
]
firm_routes: list[URLPattern] = [*assistants_api.firm_routes]
