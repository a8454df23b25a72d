"""Endpoints, and what was sent to them: the firm's own for an engineer, an authority's own for a supervisor."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize

from ledger.access.authorise import Access, Permission, View, authorised
from ledger.outbox import endpoints, topics
from ledger.outbox.models import Delivery, Webhook
from ledger.problems import Conflict, Invalid, Problem
from ledger.rest.fields import Fields
from supervisors.models import Case
from supervisors.notices.sending import NOTICE
from supervisors.replies.models import Reply
from supervisors.replies.topics import OPENED, REPLY
from supervisors.views.pages import address, page, paged, typed

_OVERLAPS = {24: "For 24 hours", 168: "For 7 days", 0: "Not at all: it has leaked"}
_STATUSES = {"": "All", "failed": "Failed", "sending": "Sending", "delivered": "Delivered"}


def managing(*, scoped: bool = True) -> Callable[[View], View]:
    """`authorised`, for a page that serves both kinds of owner."""

    def decorate(view: View) -> View:
        @authorised(Permission.SEE_FIRM, scoped=scoped)
        @wraps(view)
        def checked(request: HttpRequest, access: Access, **arguments: Any) -> HttpResponseBase:
            endpoints.require(access)
            return view(request, access, **arguments)

        return checked

    return decorate


@managing()
def listing(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _listing(request, access)


@managing()
def add(request: HttpRequest, access: Access) -> HttpResponseBase:
    try:
        webhook, secret = endpoints.add(access, typed(request, "url"), request.POST.getlist("topics"))
    except (Conflict, Invalid) as problem:
        return _listing(request, access, problem)
    return _secret(request, webhook, secret)


@managing()
def show(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _endpoint(request, access, id)


@managing()
def save(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    try:
        endpoints.change(access, id, url=typed(request, "url"), wanted=request.POST.getlist("topics"))
    except (Conflict, Invalid) as problem:
        return _endpoint(request, access, id, problem)
    return _done(request, access, id, "The endpoint is saved.")


@managing()
def enable(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    endpoints.change(access, id, enabled=True)
    return _done(request, access, id, "The endpoint is switched on.")


@managing()
def disable(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    endpoints.change(access, id, enabled=False)
    return _done(request, access, id, "The endpoint is switched off.")


@managing()
def rotate(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    form = Fields(request.POST)
    hours = form.integer("overlap_hours", 0, endpoints.MAX_OVERLAP_HOURS)
    try:
        overlap = endpoints.OVERLAP_HOURS if hours is None else hours
        webhook, secret = endpoints.rotate(access, id, overlap, typed(request, "replacing"))
    except Conflict as problem:
        return _endpoint(request, access, id, problem)
    return _secret(request, webhook, secret)


@managing()
def remove(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    endpoints.remove(access, id)
    messages.success(request, "The endpoint is removed.")
    return redirect(address("webhooks", access))


@managing(scoped=False)
def test(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    sent = endpoints.send_test(access, id)
    if sent.delivered_at:
        return _done(request, access, id, "The endpoint accepted the test message.")
    messages.warning(request, f"The test message has not arrived. {sent.error}")
    return redirect(address("webhook", access, id))


@managing()
def replay_failed(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    try:
        count = endpoints.replay_failed(access, id)
    except Conflict as problem:
        return _endpoint(request, access, id, problem)
    return _done(request, access, id, f"{count} message{pluralize(count)} will be sent again.")


@managing()
def delivery(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    return _delivery(request, access, id)


@managing()
def replay(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    try:
        endpoints.replay(access, id)
    except Conflict as problem:
        return _delivery(request, access, id, problem)
    return redirect(address("delivery", access, id))


def _done(request: HttpRequest, access: Access, id: UUID, words: str) -> HttpResponseBase:
    messages.success(request, words)
    return redirect(address("webhook", access, id))


def _secret(request: HttpRequest, webhook: Webhook, secret: str) -> HttpResponseBase:
    """In the answer to the form itself: a redirect would have to keep the secret somewhere."""
    return page(request, "webhook_secret", {"webhook": webhook, "secret": secret})


def _listing(request: HttpRequest, access: Access, problem: Problem | None = None) -> HttpResponseBase:
    webhooks, deliveries = list(endpoints.webhooks_of(access)), endpoints.deliveries_for(access)
    unsettled = deliveries.filter(webhook__in=webhooks, status__in=("failed", "sending")).order_by()
    counts = {
        row["webhook"]: row
        for row in unsettled.values("webhook").annotate(
            failed=Count("id", filter=Q(status="failed")), sending=Count("id", filter=Q(status="sending"))
        )
    }
    context = {
        "webhooks": [(one, list(map(topics.label_of, one.topics)), counts.get(one.id)) for one in webhooks],
        "takes_replies": any(one.enabled and REPLY.name in one.topics for one in webhooks),
        **_form(request, access, None, problem),
        **_deliveries(request, deliveries),
    }
    return page(request, "webhooks", context, problem.status if problem else 200)


def _endpoint(
    request: HttpRequest, access: Access, id: UUID, problem: Problem | None = None
) -> HttpResponseBase:
    webhook = endpoints.get_webhook(access, id)
    context = {
        "webhook": webhook,
        "undelivered": endpoints.undelivered(access, webhook).count(),
        "most_replayed": endpoints.MAX_REPLAYED,
        "overlaps": _OVERLAPS,
        **_form(request, access, webhook, problem),
        **_deliveries(request, endpoints.deliveries_for(access).filter(webhook=webhook)),
    }
    return page(request, "webhook", context, problem.status if problem else 200)


def _form(
    request: HttpRequest, access: Access, webhook: Webhook | None, problem: Problem | None
) -> dict[str, Any]:
    draft = {"url": typed(request, "url"), "topics": request.POST.getlist("topics")}
    if webhook and "url" not in request.POST:
        draft = {"url": webhook.url, "topics": webhook.topics}
    return {"draft": draft, "offered": endpoints.topics_for(access), "problem": problem}


def _deliveries(request: HttpRequest, rows: QuerySet[Delivery]) -> dict[str, Any]:
    status = Fields(request.GET).choice("status", Delivery.Status) or ""
    found = paged(request, (rows.filter(status=status) if status else rows).select_related("webhook"))
    return {"deliveries": found, "status": status, "statuses": _STATUSES}


def _delivery(
    request: HttpRequest, access: Access, id: UUID, problem: Problem | None = None
) -> HttpResponseBase:
    rows = endpoints.deliveries_for(access).select_related("webhook").prefetch_related("history")
    found = rows.get(id=endpoints.get_delivery(access, id).id)
    context = {
        "delivery": found,
        "case": _case_of(access, found),
        "reads_log": access.may(Permission.READ_LOG),
        "problem": problem,
    }
    return page(request, "delivery", context, problem.status if problem else 200)


def _case_of(access: Access, delivery: Delivery) -> Case | None:
    if delivery.topic in (REPLY.name, NOTICE.name):
        return access.get(Reply, id=delivery.subject).case
    return access.get(Case, id=delivery.subject) if delivery.topic == OPENED.name else None
