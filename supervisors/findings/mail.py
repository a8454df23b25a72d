"""Tells the other side of each step of a finding. The mail holds a link, and none of the finding's words."""

from django.conf import settings
from django.template.loader import render_to_string
from django.urls import reverse

from ledger.access.authorise import Permission
from ledger.access.readers import addresses_of
from ledger.outbox import topics
from ledger.outbox.models import Delivery
from ledger.outbox.queueing import queue_mail
from ledger.outbox.topics import Mail, Topic, Withdrawn
from supervisors.findings.models import Finding

_STEPS = {Finding.Status.OPEN: "raised", Finding.Status.ANSWERED: "answered", Finding.Status.CLOSED: "closed"}


def announce(finding: Finding) -> None:
    """Call it in the transaction of the finding's latest step."""
    step = _STEPS[Finding.Status(finding.status)]
    owner = finding.authority_id if step == "answered" else None
    queue_mail(finding.firm, STEP, str(finding.id), _told(finding, step), {"step": step}, authority_id=owner)


def _told(finding: Finding, step: str) -> list[str]:
    if step == "answered":
        return addresses_of(finding.firm, Permission.SUPERVISE, authority=finding.authority_id)
    return addresses_of(finding.firm, Permission.WORK_CASES)


def _mail(delivery: Delivery) -> Mail:
    finding = Finding.objects.select_related("firm", "authority").get(id=delivery.subject)
    firm, step = finding.firm, delivery.arguments["step"]
    if delivery.recipient not in _told(finding, step):
        raise Withdrawn("The recipient no longer has access.")
    context = {
        "finding": finding,
        "step": step,
        "due": f"{finding.due_at.astimezone(firm.zone):%Y-%m-%d %H:%M %Z}",
        "address": settings.BASE_URL + reverse("finding", args=[firm.slug, finding.id]),
    }
    fictional = " (fictional)" if firm.fictional else ""
    subject = f"Finding {finding.reference} {step}: {firm.name}{fictional}"
    return Mail(subject, render_to_string("mail/finding.txt", context))


STEP = topics.register(Topic("finding.step", "A step of a finding", mail=_mail, pruned=True))
