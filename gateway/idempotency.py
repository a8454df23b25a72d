"""`Idempotency-Key`: a retried request gets its first result, and the model is not asked again."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta

from django.db import DatabaseError, IntegrityError
from django.db.models import Q
from django.utils import timezone
from rest_framework.request import Request

from gateway.models import Deployment, Reservation, Turn
from ledger import leases
from ledger.access.models import Assistant
from ledger.access.scope import firm_scope
from ledger.append import lookup_digest
from ledger.problems import Conflict
from ledger.rest.fields import MAX_ID, Fields

HEADER = "Idempotency-Key"
# Past the turn's deadline by this much, its process is taken to have died.
_GRACE_S = 60


@dataclass(frozen=True)
class Idempotency:
    sent_as: bytes
    fingerprint: bytes

    @classmethod
    def of(
        cls, request: Request, assistant: Assistant, ignoring: Collection[str] = ()
    ) -> "Idempotency | None":
        """`ignoring`: fields of the body that a retry may change."""
        if not (key := Fields(request.headers).text(HEADER, MAX_ID)):
            return None
        body = {name: value for name, value in Fields(request.data).source.items() if name not in ignoring}
        return cls(
            lookup_digest(assistant.firm, "request", assistant.slug, request.path, key),
            lookup_digest(assistant.firm, "body", key, json.dumps(body, sort_keys=True)),
        )

    def check_same(self, fingerprint: bytes | memoryview | None) -> None:
        """An erased turn has no fingerprint left to differ from."""
        if fingerprint is not None and bytes(fingerprint) != self.fingerprint:
            raise Conflict(f"This {HEADER} was used for another request.", param=HEADER)


@contextmanager
def reserved(deployment: Deployment, once: Idempotency | None) -> Iterator[int | None]:
    """Gives the index of the turn already recorded under this key, or else holds the key for a new one."""
    if once is None:
        yield None
        return
    firm, now = deployment.firm, timezone.now()
    lasts = timedelta(seconds=deployment.setup.deadline_s + _GRACE_S)
    # Another key may be of an assistant with a longer deadline.
    ours_lapsed = Q(sent_as=once.sent_as) & leases.lapsed("expires_at", now, lasts)
    with firm_scope(firm):
        Reservation.objects.filter(Q(expires_at__lt=now) | ours_lapsed, firm=firm).delete()
        held, is_ours = Reservation.objects.get_or_create(
            firm=firm, sent_as=once.sent_as, defaults={"expires_at": now + lasts}
        )
        # Looked up after reserving: a turn is recorded before its reservation is dropped.
        if earlier := Turn.objects.filter(firm=firm, sent_as=once.sent_as).first():
            once.check_same(earlier.fingerprint)
        elif not is_ours:
            raise _in_progress()
    try:
        yield earlier.index if earlier else None
    except IntegrityError as error:
        if '"sent_once"' not in str(error):
            raise
        # The reservation lapsed under a turn that was still alive, and the other of the two was recorded first.
        raise _in_progress() from None
    finally:
        if is_ours:
            with suppress(DatabaseError), firm_scope(firm):
                Reservation.objects.filter(sent_as=held.sent_as, expires_at=held.expires_at).delete()


def _in_progress() -> Conflict:
    return Conflict(f"A request with this {HEADER} is still running.", param=HEADER, code="in_progress")
