"""A case meets its decision record, whichever came first, and takes the notice's deadline as its own."""

from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import Exists, OuterRef, Q

from gateway.engine.codes import Reason
from gateway.recording import Escalation
from ledger.access.authorise import SYSTEM, Access
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append_all, lookup_digest
from ledger.lookups import leaves_at
from ledger.models import Content
from ledger.problems import Conflict, Invalid
from ledger.proofs.leaves import timestamp
from supervisors.models import Case
from supervisors.notices.models import Cause, DecisionRecord, Link, Notice
from supervisors.notices.voiding import void
from supervisors.replies.topics import open_and_announce
from supervisors.replies.writing import answerable


def key_of(firm: Firm, application: str) -> bytes:
    return lookup_digest(firm, "application", application)


def record_of(case: Case) -> DecisionRecord | None:
    found = Link.objects.filter(case=case).select_related("record").first()
    return found.record if found else None


def customers_of(firm: Firm, indexes: Collection[int]) -> dict[int, bytes]:
    rows = Content.objects.filter(firm=firm, index__in=indexes).values_list("index", "customer")
    return {index: bytes(customer) for index, customer in rows if customer}


def declined_for(firm: Firm, customers: Collection[bytes]) -> list[DecisionRecord]:
    """Oldest application first. It goes by the text's own digest, so an erased record is nobody's."""
    theirs = Content.objects.filter(firm=firm, customer__in=customers).values("index")
    rows = DecisionRecord.objects.filter(firm=firm, declined=True, index__in=theirs)
    return list(rows.order_by("due_at", "index"))


def link(access: Access, case_id: UUID, application: str) -> DecisionRecord:
    """For a turn that names no customer, or a customer with several applications."""
    firm = access.firm
    with firm_scope(firm):
        case = answerable(access, case_id)
        record = access.all(DecisionRecord).filter(key=key_of(firm, application.strip())).first()
        if record is None:
            raise Invalid("The lender has posted no record with that application id.", param="application")
        customers = customers_of(firm, [case.index, record.index])
        if record.index not in customers or not access.all(Content).filter(index=case.index).exists():
            raise Conflict("The customer's text has been erased, so nothing can be linked.", code="erased")
        if customers.get(case.index) not in (None, customers[record.index]):
            raise Conflict(
                "That application is another customer's.", param="application", code="other_customer"
            )
        if not record.declined:
            raise Conflict("That application was approved.", param="application", code="not_declined")
        if record != record_of(case):
            void(firm, access.actor, Cause.LINK, case=case)
            _join(firm, access.actor, [(case, record)])
        Link.objects.filter(case=case).update(is_chosen=True)
    return record


def open_and_link(firm: Firm, escalations: Sequence[Escalation]) -> None:
    """Opens their cases. One that asks about a decline takes its customer's latest declined application."""
    open_and_announce(firm, escalations)
    asked = [e.index for e in escalations if e.reason == Reason.ADVERSE_ACTION]
    if asked and (customers := customers_of(firm, asked)):
        records = declined_for(firm, set(customers.values()))
        owners = customers_of(firm, [record.index for record in records])
        latest = {owners[record.index]: record for record in records}
        cases = Case.objects.filter(firm=firm, index__in=customers).order_by("index")
        _join(firm, SYSTEM, [(c, latest[customers[c.index]]) for c in cases if customers[c.index] in latest])


def link_posted(
    firm: Firm, actor: str, record: DecisionRecord, customer: bytes, since: datetime, *, clock_moved: bool
) -> None:
    """Under the head lock: the customer's waiting cases take the record, and its own follow its clock.

    A case opened before `since` is older than the decision, so it asks about another.
    """
    theirs = Content.objects.filter(firm=firm, customer=customer).values("index")
    cases, its_link = Case.objects.filter(firm=firm), Link.objects.filter(case=OuterRef("pk"))
    asking = cases.filter(reason=Reason.ADVERSE_ACTION, index__in=theirs, opened_at__gte=since)
    # It took an earlier application only because this one had not been posted yet.
    outdated = Q(
        Exists(its_link.filter(is_chosen=False, record__due_at__lt=record.due_at)),
        ~Exists(Notice.objects.filter(case=OuterRef("pk"))),
        status=Case.Status.OPEN,
    )
    found = list(asking.filter(~Exists(its_link) | outdated)) if record.declined else []
    if clock_moved:
        found += cases.filter(id__in=Link.objects.filter(record=record).values("case"))
    _join(firm, actor, [(case, record) for case in sorted(found, key=lambda case: case.index)])


def _own_deadlines(firm: Firm, cases: Sequence[Case]) -> dict[UUID, datetime]:
    """What each was given when it was last opened, before any record's clock."""
    steps = [index for case in cases for index in case.steps]
    opened = leaves_at(firm, "case.opened", steps) | leaves_at(firm, "case.reopened", steps)
    return {
        case.id: datetime.fromisoformat(str(opened[index].facts["due_at"]))
        for case in cases
        for index in case.steps
        if index in opened
    }


def _join(firm: Firm, actor: str, pairs: Sequence[tuple[Case, DecisionRecord]]) -> None:
    delivered = Notice.objects.filter(record__in=[record for _, record in pairs]).exclude(delivered_at=None)
    notified, drafts = set(delivered.values_list("record", flat=True)), []
    cases = [case for case, _ in pairs]
    before = dict(Link.objects.filter(case__in=cases).values_list("case", "record"))
    deadlines = _own_deadlines(firm, [case for case in cases if case.id in before])
    for case, record in pairs:
        own = deadlines.get(case.id, case.due_at)
        # A decided case was on time or late already, and once the applicant is told, the clock has stopped.
        if case.status == Case.Status.OPEN:
            if record.id not in notified:
                case.due_at = min(own, record.due_at) if case.is_vulnerable else record.due_at
            elif before.get(case.id) != record.id:
                case.due_at = own
        facts = {"case": str(case.id), "turn": case.index, "record": str(record.id)}
        drafts.append(Draft("case.linked", facts | {"due_at": timestamp(case.due_at)}))
    for (case, _), entry in zip(pairs, append_all(firm, actor, drafts), strict=True):
        case.steps.append(entry.index)
    Case.objects.bulk_update(cases, ["due_at", "steps"])
    Link.objects.bulk_create(
        [Link(firm=firm, case=case, record=record) for case, record in pairs],
        update_conflicts=True,
        unique_fields=["case"],
        update_fields=["record"],
    )
