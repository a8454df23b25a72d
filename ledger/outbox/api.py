"""A firm's own webhooks, and their deliveries, over REST."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from ledger.access.authorise import Access, Permission, authorised
from ledger.outbox import endpoints
from ledger.outbox.addresses import MAX_URL
from ledger.outbox.models import Delivery, Webhook
from ledger.proofs.leaves import timestamp
from ledger.rest.fields import Fields
from ledger.rest.pages import MAX_LIMIT
from ledger.rest.schema import BOOLEAN, INTEGER, STRING, TIME, documented, list_of, one_of, page_of, record

_FIELDS = {"id": STRING, "url": STRING, "topics": list_of(STRING), "enabled": BOOLEAN, "created_at": TIME}
_TIMES = {"old_secret_until": TIME, "removed_at": TIME}
_WEBHOOK, _WITH_SECRET = record(_FIELDS, _TIMES), record(_FIELDS | {"secret": STRING}, _TIMES)
_CHANGES = {"url": STRING, "topics": list_of(STRING), "enabled": BOOLEAN}
_ATTEMPT = record(
    {"number": INTEGER, "started_at": TIME},
    {"accepted": BOOLEAN, "status": INTEGER, "error": STRING, "duration_ms": INTEGER},
)
_DELIVERY = record(
    {"id": STRING, "message_id": STRING, "webhook": STRING, "topic": STRING, "subject": STRING}
    | {"status": one_of(Delivery.Status), "created_at": TIME, "attempts": list_of(_ATTEMPT)},
    {"error": STRING, "next_attempt_at": TIME, "delivered_at": TIME},
)
_FILTERS = {"webhook": STRING, "subject": STRING, "status": one_of(Delivery.Status)}


def _time(moment: datetime | None) -> str | None:
    return timestamp(moment) if moment else None


def _webhook(webhook: Webhook, **more: str) -> dict[str, Any]:
    return {
        "id": str(webhook.id),
        "url": webhook.url,
        "topics": webhook.topics,
        "enabled": webhook.enabled,
        "created_at": timestamp(webhook.created_at),
        "old_secret_until": _time(webhook.old_secret_until) if webhook.is_rotating else None,
        "removed_at": _time(webhook.removed_at),
        **more,
    }


def _delivery(delivery: Delivery) -> dict[str, Any]:
    return {
        "id": str(delivery.id),
        "message_id": delivery.message_id,
        "webhook": str(delivery.webhook_id),
        "topic": delivery.topic,
        "subject": delivery.subject,
        "status": delivery.status,
        "error": delivery.error or None,
        "created_at": timestamp(delivery.created_at),
        "next_attempt_at": None if delivery.ended_at else timestamp(delivery.due_at),
        "delivered_at": _time(delivery.delivered_at),
        "attempts": [
            {
                "number": attempt.number,
                "started_at": timestamp(attempt.started_at),
                "accepted": attempt.accepted,
                "status": attempt.status,
                "error": attempt.error or None,
                "duration_ms": attempt.duration_ms,
            }
            for attempt in delivery.history.all()
        ],
    }


def _topics(body: Fields) -> list[str] | None:
    names = body.source.get("topics")
    if names is not None and not (isinstance(names, list) and all(isinstance(n, str) for n in names)):
        body.refuse("topics", "must be a list of names")
    return names


@documented("webhooks", {200: page_of(_WEBHOOK)}, methods=["GET"])
@documented(
    "add_webhook", {201: _WITH_SECRET}, record({"url": STRING}, {"topics": list_of(STRING)}), methods=["POST"]
)
@api_view(["GET", "POST"])
@authorised(Permission.MANAGE_ASSISTANTS)
def webhooks(request: Request, access: Access) -> Response:
    """The firm's endpoints. A new one's `secret` is given once."""
    if request.method == "GET":
        return Response({"results": [_webhook(one) for one in endpoints.webhooks_of(access)], "next": None})
    body = Fields(request.data)
    body.only(("url", "topics"))
    webhook, secret = endpoints.add(access, body.words("url", MAX_URL), _topics(body) or ())
    return Response(_webhook(webhook, secret=secret), 201, headers={"Cache-Control": "no-store"})


@documented("webhook", {200: _WEBHOOK}, methods=["GET"])
@documented("change_webhook", {200: _WEBHOOK}, record({}, _CHANGES), methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.MANAGE_ASSISTANTS)
def webhook_detail(request: Request, access: Access, id: UUID) -> Response:
    """A POST changes the fields that it names."""
    webhook = endpoints.get_webhook(access, id)
    if request.method == "POST":
        body = Fields(request.data)
        body.only(_CHANGES)
        url = None if body.source.get("url") is None else body.words("url", MAX_URL)
        webhook = endpoints.change(access, id, url=url, wanted=_topics(body), enabled=body.flag("enabled"))
    return Response(_webhook(webhook))


@documented("rotate_webhook", {200: _WITH_SECRET}, record({}, {"overlap_hours": INTEGER}))
@api_view(["POST"])
@authorised(Permission.MANAGE_ASSISTANTS)
def rotate(request: Request, access: Access, id: UUID) -> Response:
    """Gives a new secret, once. The old one signs too for `overlap_hours`, 24 by default."""
    body = Fields(request.data)
    body.only(("overlap_hours",))
    hours = body.integer("overlap_hours", 0, endpoints.MAX_OVERLAP_HOURS)
    webhook, secret = endpoints.rotate(access, id, endpoints.OVERLAP_HOURS if hours is None else hours)
    return Response(_webhook(webhook, secret=secret), headers={"Cache-Control": "no-store"})


@documented("remove_webhook", {200: _WEBHOOK})
@api_view(["POST"])
@authorised(Permission.MANAGE_ASSISTANTS)
def remove(request: Request, access: Access, id: UUID) -> Response:
    endpoints.remove(access, id)
    return Response(_webhook(endpoints.get_webhook(access, id)))


@documented("test_webhook", {200: _DELIVERY})
@api_view(["POST"])
@authorised(Permission.MANAGE_ASSISTANTS, scoped=False)
def test(request: Request, access: Access, id: UUID) -> Response:
    """Sends a test message, once, and waits for the endpoint's answer."""
    return Response(_delivery(endpoints.send_test(access, id)))


@documented("replay_failed", {202: record({"replayed": INTEGER})})
@api_view(["POST"])
@authorised(Permission.MANAGE_ASSISTANTS)
def replay_failed(request: Request, access: Access, id: UUID) -> Response:
    """Sends again what never arrived, up to 500 at a time."""
    return Response({"replayed": endpoints.replay_failed(access, id)}, 202)


@documented("deliveries", {200: page_of(_DELIVERY)}, query={**_FILTERS, "after": STRING, "limit": INTEGER})
@api_view(["GET"])
@authorised(Permission.MANAGE_ASSISTANTS)
def deliveries(request: Request, access: Access) -> Response:
    """Newest first."""
    query, rows = Fields(request.query_params), endpoints.deliveries_for(access)
    if webhook := query.identifier("webhook"):
        rows = rows.filter(webhook=endpoints.get_webhook(access, webhook))
    if subject := query.identifier("subject"):
        rows = rows.filter(subject=subject) if subject.isprintable() else rows.none()
    if status := query.choice("status", Delivery.Status):
        rows = rows.filter(status=status)
    if after := query.identifier("after"):
        last = endpoints.get_delivery(access, after)
        rows = rows.filter(
            Q(created_at__lt=last.created_at) | Q(id__lt=last.id), created_at__lte=last.created_at
        )
    limit = query.integer("limit", 1, MAX_LIMIT) or 100
    found, following = list(rows.prefetch_related("history")[: limit + 1]), None
    if len(found) > limit:
        following = replace_query_param(request.build_absolute_uri(), "after", str(found[limit - 1].id))
    return Response({"results": [_delivery(one) for one in found[:limit]], "next": following})


@documented("delivery", {200: _DELIVERY})
@api_view(["GET"])
@authorised(Permission.MANAGE_ASSISTANTS)
def delivery_detail(request: Request, access: Access, id: UUID) -> Response:
    return Response(_delivery(endpoints.get_delivery(access, id)))


@documented("replay_delivery", {202: _DELIVERY})
@api_view(["POST"])
@authorised(Permission.MANAGE_ASSISTANTS)
def replay(request: Request, access: Access, id: UUID) -> Response:
    """Sends it again under the same message id, or brings its next attempt forward."""
    return Response(_delivery(endpoints.replay(access, id)), 202)


firm_routes = [
    path("webhooks", webhooks),
    path("webhooks/<uuid:id>", webhook_detail),
    path("webhooks/<uuid:id>/rotate", rotate),
    path("webhooks/<uuid:id>/remove", remove),
    path("webhooks/<uuid:id>/test", test),
    path("webhooks/<uuid:id>/replay", replay_failed),
    path("deliveries", deliveries),
    path("deliveries/<uuid:id>", delivery_detail),
    path("deliveries/<uuid:id>/replay", replay),
]
