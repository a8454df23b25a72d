"""Addresses, by area of work. `firm_pages` lie under /firms/SLUG, and `firm_routes` under /v1/firms/SLUG."""

from django.urls import include, path

from supervisors.urls import (
    administration,
    analyst,
    desk,
    engineering,
    notices,
    policy,
    portal,
    reporting,
    review,
    webhooks,
)
from supervisors.views import navigation
from supervisors.views.pages import Screen

_AREAS = administration, analyst, desk, engineering, notices, policy, portal, reporting, review, webhooks

firm_routes = [route for area in _AREAS for route in area.firm_routes]
urlpatterns = [
    path("", Screen(navigation.home), name="home"),
    path("firms/<slug:firm>", Screen(navigation.firm_home), name="firm"),
    path("firms/<slug:firm>/", include([page for area in _AREAS for page in area.firm_pages])),
    *portal.pages,
    *administration.pages,
]
