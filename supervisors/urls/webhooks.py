"""Webhooks, their deliveries, and replies to customers."""

from django.urls import URLPattern, path

from ledger.outbox import api as outbox_api
from supervisors.replies import api as replies_api
from supervisors.views import webhooks
from supervisors.views.pages import Screen

firm_pages: list[URLPattern] = [
    path("webhooks", Screen(webhooks.listing, add=webhooks.add), name="webhooks"),
    path(
        "webhooks/<uuid:id>",
        Screen(
            webhooks.show,
            save=webhooks.save,
            test=webhooks.test,
            enable=webhooks.enable,
            disable=webhooks.disable,
            rotate=webhooks.rotate,
            replay=webhooks.replay_failed,
            remove=webhooks.remove,
        ),
        name="webhook",
    ),
    path("webhooks/deliveries/<uuid:id>", Screen(webhooks.delivery, replay=webhooks.replay), name="delivery"),
]
firm_routes = [*outbox_api.firm_routes, *replies_api.firm_routes]
