"""Sends a schedule's reports through the outbox, and says so when one could not be made."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import Count, QuerySet
from django.template.loader import render_to_string

from ledger.access.authorise import SYSTEM, Access, Permission
from ledger.access.models import Person
from ledger.access.readers import addresses_of
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, append_all, lock_head
from ledger.lookups import entries_with
from ledger.models import Content
from ledger.outbox import queueing, topics
from ledger.outbox.endpoints import send_again
from ledger.outbox.mail import goes_to_folder
from ledger.outbox.models import Delivery, Webhook
from ledger.outbox.topics import Attachment, Mail, Topic, Withdrawn
from ledger.problems import Conflict
from reports.models import Report
from reports.presenting import period_in_words, shown
from reports.reveals import reveals
from reports.schedules.models import Schedule
from reports.sides import one_seen_by, require_own, side_of
from reports.stored import read_file

# Base64 adds a third, and many mail servers stop at 10 MB.
MAX_ATTACHMENT_BYTES = 7 * 2**20


def announce(report: Report) -> None:
    """Call it in the transaction that issues or fails the report, so that it is announced once."""
    if report.schedule and (schedule := Schedule.objects.get(id=report.schedule)).delivers():
        topic = ISSUED if report.status == Report.Status.ISSUED else FAILED
        for destination in schedule.destinations:
            _queue(report, topic, destination)


def deliveries_of(access: Access, reports: list[Report]) -> QuerySet[Delivery]:
    """Where an owner's reports go is for the owner alone to see."""
    rows = queueing.deliveries_of(access.firm, ISSUED, [str(report.id) for report in reports])
    return rows.filter(authority=side_of(access))


def undelivered_counts(access: Access, schedules: Iterable[Schedule]) -> dict[UUID, int]:
    """For each schedule, the deliveries that were given up on. One to a destination since taken off is let go."""
    failed = access.all(Delivery).filter(
        authority=side_of(access), topic=ISSUED.name, status=Delivery.Status.FAILED, delivered_at=None
    )
    groups = failed.values_list("arguments__schedule", "recipient", "webhook").annotate(Count("id"))
    counts = {(id, webhook or recipient): count for id, recipient, webhook, count in groups}
    return {row.id: sum(counts.get((str(row.id), to), 0) for to in row.destinations) for row in schedules}


def deliver_again(access: Access, id: UUID | str) -> None:
    """To each of the schedule's present destinations that the report has not reached."""
    with firm_scope(access.firm):
        lock_head(access.firm)
        report = one_seen_by(access, Report, id)
        require_own(access, report)
        schedule = access.all(Schedule).filter(id=report.schedule).first() if report.schedule else None
        if report.status != Report.Status.ISSUED or not (schedule and schedule.delivers()):
            raise Conflict(
                "Only an issued report of a schedule that has not ended is delivered.", code="not_delivered"
            )
        earlier = {row.webhook_id or row.recipient: row for row in deliveries_of(access, [report])}
        sent = 0
        for destination in schedule.destinations:
            if delivery := earlier.get(destination):
                sent += not delivery.delivered_at and _replayed(access, delivery)
                continue
            delivery = _queue(report, ISSUED, destination)
            facts = {"delivery": str(delivery.id), "topic": ISSUED.name}
            append(access.firm, access.actor, Draft("delivery.replayed", facts))
            sent += 1
        if not sent:
            raise Conflict(
                "There is nothing to send: each destination has the report, is being sent it, or is switched off.",
                code="nothing_to_send",
            )


def _replayed(access: Access, delivery: Delivery) -> bool:
    """An endpoint that is switched off must not hold up the mail."""
    try:
        send_again(access, delivery)
    except Conflict:
        return False
    return True


def _queue(report: Report, topic: Topic, to: str | UUID) -> Delivery:
    subject, arguments = str(report.id), {"schedule": str(report.schedule)}
    if isinstance(to, UUID):
        return queueing.queue_webhook(Webhook.objects.get(id=to), topic, subject, arguments)
    return queueing.queue_mail(
        report.firm, topic, subject, [to], arguments, authority_id=report.authority_id
    )[0]


def _still_wanted(delivery: Delivery) -> tuple[Report, Schedule]:
    """Asked at each attempt: a grant may end while a message waits for its retry, and before beat has noticed."""
    schedule = Schedule.objects.select_related("authority").get(id=delivery.arguments["schedule"])
    if schedule.has_lost_grant():
        raise Withdrawn("The authority's grant has ended.")
    if schedule.ended_at:
        raise Withdrawn("The schedule has ended.")
    if (delivery.webhook_id or delivery.recipient) not in schedule.destinations:
        raise Withdrawn("It has been taken off the schedule.")
    if delivery.recipient and _has_left(delivery, schedule):
        raise Withdrawn("This person has since lost their role. Take them off the schedule.")
    report = Report.objects.select_related("firm", "authority").get(id=delivery.subject)
    if delivery.topic == FAILED.name and report.status != Report.Status.FAILED:
        raise Withdrawn("The report has since been tried again.")
    return report, schedule


def _has_left(delivery: Delivery, schedule: Schedule) -> bool:
    """Anyone may be a recipient. But one who lost their role here since the schedule began is sent no more."""
    firm, address = delivery.firm, delivery.recipient.lower()
    person = Person.objects.filter(email=address).first()
    if person is None or address in addresses_of(firm, Permission.MAKE_REPORTS):
        return False
    removals = entries_with(firm, "role.removed", f'"person":"{person.actor}"', after=schedule.index)
    return removals.exists()


def _address(report: Report, prefix: str = "") -> str:
    return f"{settings.BASE_URL}{prefix}/firms/{report.firm.slug}/reports/{report.id}"


def _payload(delivery: Delivery) -> dict[str, Any]:
    report, _ = _still_wanted(delivery)
    return {
        "firm": report.firm.slug,
        **shown(report),
        "url": _address(report, "/v1"),
        "page": _address(report),
    }


def _mail(delivery: Delivery) -> Mail:
    report, schedule = _still_wanted(delivery)
    issued, period = report.status == Report.Status.ISSUED, period_in_words(report)
    attachments, withheld = _attachments(delivery, report) if issued and schedule.attach else ([], "")
    heading = "Report not issued" if not issued else "Report" if report.verified else "Log does not verify"
    context = {
        "report": report,
        "period": period,
        "address": _address(report),
        "owner": (report.authority or report.firm).name,
        "calendar": schedule.calendar,
        "attached": bool(attachments),
        "withheld": withheld,
    }
    body = render_to_string("mail/scheduled_report.txt", context)
    fictional = " (fictional)" if report.firm.fictional else ""
    return Mail(f"{heading}: {report.firm.name}{fictional}, {period}", body, attachments)


def _attachments(delivery: Delivery, report: Report) -> tuple[list[Attachment], str]:
    """The PDF, or why it is withheld. Its disclosure commits before the first message that carries it leaves."""
    if not (pdf := read_file(report, "pdf")):
        return [], "it has expired under the firm's retention"
    if len(pdf) > MAX_ATTACHMENT_BYTES:
        return [], "it is too large for mail"
    lock_head(report.firm)
    if Content.objects.filter(firm=report.firm, index__in=report.quoted).count() < len(report.quoted):
        return [], "it quotes text that has since been erased"
    if not delivery.arguments.get("disclosed"):
        read = Draft("report.read", {"report": str(report.id), "format": "pdf"})
        append_all(report.firm, SYSTEM, [*reveals(report.quoted, "report_mail"), read])
        _note(delivery, disclosed=True)
    return [Attachment(report.file_name("pdf"), pdf, "application/pdf")], ""


def _note(delivery: Delivery, **notes: bool) -> None:
    delivery.arguments |= notes
    Delivery.objects.filter(id=delivery.id).update(arguments=delivery.arguments)


def _ended(delivery: Delivery) -> None:
    if delivery.recipient and delivery.delivered_at and goes_to_folder():
        # So that it does not pass for sent once there is a mail server.
        _note(delivery, folder=True)
    kind = "report.delivered" if delivery.status == Delivery.Status.DELIVERED else "report.undelivered"
    facts = {
        "report": delivery.subject,
        "schedule": delivery.arguments["schedule"],
        "channel": delivery.channel,
        "attempts": delivery.attempts,
    }
    append(delivery.firm, SYSTEM, Draft(kind, facts))


ISSUED = topics.register(Topic("report.issued", "A scheduled report", _payload, _mail, _ended))
FAILED = topics.register(Topic("report.failed", "A scheduled report that was not issued", _payload, _mail))
