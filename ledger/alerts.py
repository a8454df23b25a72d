"""Tells a firm's admins and supervisors, once, that its log has stopped verifying."""

from django.conf import settings

from ledger.access.authorise import Permission
from ledger.access.models import Firm
from ledger.access.readers import addresses_of
from ledger.access.scope import firm_scope
from ledger.models import Bookmark
from ledger.outbox import sending, topics
from ledger.outbox.models import Delivery
from ledger.outbox.queueing import queue_mail
from ledger.outbox.topics import Mail, Topic, Withdrawn

_BODY = """The log of {name} did not verify.

{findings}

Until this is explained, do not rely on the log from the entry named first. Keep every checkpoint and
evidence pack that you hold. The operator can repeat the check with `aaramse log check {slug}`.

No more mail is sent about this log until it has verified again.

{address}
"""


def mail_failure(firm: Firm) -> None:
    """Does nothing unless a failure is still untold. Call it outside a transaction."""
    with firm_scope(firm):
        untold = Bookmark.objects.filter(firm=firm, mailed=False).exclude(findings=[])
        mark = untold.select_for_update(skip_locked=True).first()
        if mark is None or not (recipients := _recipients(firm)):
            return
        # Kept with the message, so that mending the log before it leaves does not hush it up.
        queued = queue_mail(firm, FAILED, str(firm.id), recipients, {"findings": mark.findings})
        untold.update(mailed=True)
    # A command has no worker to do it.
    for delivery in queued:
        sending.attempt(firm.id, delivery.id)


def _recipients(firm: Firm) -> list[str]:
    return addresses_of(firm, Permission.MANAGE_FIRM, Permission.SUPERVISE)


def _mail(delivery: Delivery) -> Mail:
    firm, found = delivery.firm, delivery.arguments["findings"]
    if delivery.recipient not in _recipients(firm):
        raise Withdrawn("The recipient no longer has access.")
    findings = "\n".join(f"Entry {finding['index']}: {finding['detail']}" for finding in found)
    body = _BODY.format(name=firm.name, slug=firm.slug, findings=findings, address=settings.BASE_URL)
    return Mail(f"The log of {firm.name} failed verification", body)


def _ended(delivery: Delivery) -> None:
    """An outage that outlasts every retry must not silence the alarm."""
    if not delivery.delivered_at and delivery.attempts - delivery.earlier_attempts > len(sending.PAUSES):
        Delivery.objects.filter(id=delivery.id).update(
            status=Delivery.Status.SENDING, earlier_attempts=delivery.attempts, ended_at=None
        )


FAILED = topics.register(
    Topic("log.failed", "A log that does not verify", mail=_mail, ended=_ended, pruned=True)
)
