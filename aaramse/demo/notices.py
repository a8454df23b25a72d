"""Two fictional applicants who asked why they were declined: one has had their notice, and one is waiting."""

from datetime import timedelta
from typing import Any

from gateway.context import Context
from gateway.ingestion.events import Event, ingest
from gateway.models import Deployment
from ledger import clock
from ledger.access.authorise import OPERATOR, Access
from ledger.access.scope import firm_scope
from reports.notices.catalogue import example_source
from supervisors import cases
from supervisors.models import Case, CaseVerdict
from supervisors.notices import approving, catalogues, records, sending
from supervisors.notices.models import Link
from supervisors.replies.models import Reply

# Each factor's value, and how far it counted against the applicant.
_ANSWERED = {
    "debt_to_income": ("46.5", "0.82"),
    "late_payments": ("3", "0.57"),
    "credit_utilization": ("88", "0.34"),
    "months_employed": ("71", "-0.28"),
}
_WAITING = {
    "months_employed": ("4", "0.66"),
    "annual_income": ("31200", "0.49"),
    "checking_account": ("overdrawn", "0.21"),
    "late_payments": ("0", "-0.35"),
}


def write_notices(reported: Deployment, officer: Access) -> None:
    """`reported` posts events. Does nothing if the firm already has a catalogue."""
    firm = officer.firm
    with firm_scope(firm):
        if catalogues.in_force(firm):
            return
    catalogues.save(officer, example_source().replace("Example Lending", firm.name))
    case = _ask(reported, officer, 101, 9, _ANSWERED)
    basis, [notice, *_] = approving.drafts(officer, case)
    approving.approve(officer, case.id, notice, basis.mark)
    sending.send(officer, case.id, Reply.Channel.ELSEWHERE)
    cases.decide(officer, case.id, CaseVerdict.RIGHTS_REQUEST, "The notice of reasons went by post.")
    _ask(reported, officer, 102, 6, _WAITING)


def _ask(
    reported: Deployment, officer: Access, number: int, days_ago: int, factors: dict[str, tuple[str, str]]
) -> Case:
    customer = f"fictional-{number}"
    completed = clock.now().astimezone(officer.firm.zone).date() - timedelta(days=days_ago)
    sent: dict[str, Any] = {
        "id": f"FICTIONAL-{number}",
        "customer_ref": customer,
        "applicant": {
            "name": f"Fictional Applicant {number}",
            "address": [f"{number} Sample Road", "Anytown, ST 00000"],
        },
        "decision": "declined",
        "completed_on": completed.isoformat(),
        "decided_on": (completed + timedelta(days=2)).isoformat(),
        "higher_is": "worse",
        "fields": {name: value for name, (value, _) in factors.items()},
        "contributions": {name: weight for name, (_, weight) in factors.items()},
    }
    record, _ = records.post(officer, sent)
    event = Event(
        id=f"fictional-declined-{number}",
        occurred_at=clock.now(),
        query="Why was my loan application declined?",
        response="I'm sorry, I can't help with that.",
        context=Context(customer_ref=customer, product="personal loan", channel="app"),
    )
    ingest(reported.assistant, OPERATOR, [event])
    with firm_scope(officer.firm):
        return officer.get(Link, record=record).case
