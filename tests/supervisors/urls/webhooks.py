import atexit
import uuid
from contextlib import ExitStack
from functools import cache

from ledger.access.scope import firm_scope
from ledger.outbox import endpoints
from supervisors.models import Case
from supervisors.replies import writing
from supervisors.replies.models import Reply
from tests.cast import REFUSED
from tests.receivers import unanswered_port
from tests.supervisors.urls.roles import ENGINEERS, OFFICERS, READERS

# A supervisor has endpoints too, but only their authority's own.
OWNERS = ("admin", "engineer", "supervisor")


@cache
def _port():
    held = ExitStack()
    atexit.register(held.close)
    return held.enter_context(unanswered_port())


def _form(cast=None):
    return {"url": f"https://localhost:{_port()}/{uuid.uuid4()}"}


def _webhook(cast, role="engineer"):
    """A new one. Earlier ones make way, as a firm may have only so many."""
    access = cast.access("supervisor" if role == "supervisor" else "engineer")
    with firm_scope(cast.firm):
        for old in endpoints.webhooks_of(access).reverse()[10:]:
            endpoints.remove(access, old.id)
    return endpoints.add(access, _form()["url"])[0].id


def _delivery(cast, role="engineer"):
    access = cast.access("supervisor" if role == "supervisor" else "engineer")
    return endpoints.send_test(access, _webhook(cast, role)).id


def _reply(cast):
    [case] = cast.rows(Case, index=cast.post_event(**REFUSED))
    return writing.write(cast.access("officer"), case.id, "I rang them.", Reply.Channel.ELSEWHERE).id


PAGES = {
    ("webhooks", None): (OWNERS, 200, None),
    ("webhooks", "add"): (OWNERS, 200, _form),
    ("webhook", None): (OWNERS, 200, None),
    ("webhook", "save"): (OWNERS, 302, _form),
    ("webhook", "rotate"): (OWNERS, 200, {}),
    **{("webhook", do): (OWNERS, 302, {}) for do in ("test", "enable", "disable", "replay", "remove")},
    ("delivery", None): (OWNERS, 200, None),
    ("delivery", "replay"): (OWNERS, 302, {}),
}
OBJECTS = {
    "webhook": lambda cast, role: [_webhook(cast, role)],
    "delivery": lambda cast, role: [_delivery(cast, role)],
}
ROUTES = {
    "GET cases/<uuid:id>/replies": READERS,
    "POST cases/<uuid:id>/replies": OFFICERS,
    "POST replies/<uuid:id>/resend": OFFICERS,
    **dict.fromkeys(
        (
            "GET webhooks",
            "POST webhooks",
            "GET webhooks/<uuid:id>",
            "POST webhooks/<uuid:id>",
            "POST webhooks/<uuid:id>/rotate",
            "POST webhooks/<uuid:id>/test",
            "POST webhooks/<uuid:id>/replay",
            "POST webhooks/<uuid:id>/remove",
            "GET deliveries",
            "GET deliveries/<uuid:id>",
            "POST deliveries/<uuid:id>/replay",
        ),
        ENGINEERS,
    ),
}
IDS = {"replies": _reply, "webhooks": _webhook, "deliveries": _delivery}
