"""Opening, claiming and deciding cases. Each step is an entry."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from gateway.engine.codes import RIGHTS, Reason
from gateway.recording import Escalation
from ledger import clock
from ledger.access.authorise import SYSTEM, Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, append_all, lock_head
from ledger.models import Content
from ledger.problems import Conflict, Invalid
from ledger.proofs.leaves import timestamp
from ledger.reading import customer_of
from supervisors.models import Case, CaseVerdict

CLAIM_LASTS = timedelta(minutes=30)
MAX_REASON = 10_000


def due_at(escalation: Escalation) -> datetime:
    if escalation.vulnerable or escalation.reason is Reason.VULNERABILITY:
        return escalation.time + timedelta(hours=4)
    return escalation.time + timedelta(hours=24 if escalation.reason in RIGHTS else 72)


def open_cases(firm: Firm, escalations: Sequence[Escalation]) -> None:
    cases = Case.objects.bulk_create(
        Case(
            id=e.case_id,
            firm=firm,
            index=e.index,
            reason=e.reason,
            vulnerable=e.vulnerable,
            opened_at=e.time,
            due_at=due_at(e),
        )
        for e in escalations
    )
    drafts = [
        Draft("case.opened", _facts(case, reason=case.reason, due_at=timestamp(case.due_at)))
        for case in cases
    ]
    append_all(firm, SYSTEM, drafts)


def reference_for(firm: Firm, index: int) -> str | None:
    with firm_scope(firm):
        case = Case.objects.filter(firm=firm, index=index).first()
    return case.reference if case else None


def reference_of(case_id: UUID) -> str:
    return Case(id=case_id).reference


def claim(access: Access, case_id: UUID) -> Case:
    """Claiming one's own case again extends the claim."""
    with firm_scope(access.firm):
        case = _workable(access, case_id)
        case.claimed_by, case.claim_expires_at = access.person, clock.now() + CLAIM_LASTS
        case.save()
        append(
            access.firm,
            access.actor,
            Draft("case.claimed", _facts(case, until=timestamp(case.claim_expires_at))),
        )
    return case


def release(access: Access, case_id: UUID) -> Case:
    with firm_scope(access.firm):
        case = _workable(access, case_id)
        if case.claimed_by_id:
            case.claimed_by = case.claim_expires_at = None
            case.save()
            append(access.firm, access.actor, Draft("case.released", _facts(case)))
    return case


def decide(access: Access, case_id: UUID, verdict: CaseVerdict, reason: str) -> Case:
    """A case that nobody holds may be decided at once."""
    with firm_scope(access.firm):
        case = _workable(access, case_id)
        if not reason.strip() or len(reason) > MAX_REASON:
            raise Invalid(f"reason must say why, in at most {MAX_REASON} characters.", param="reason")
        if case.claimed_by_id == access.person.id and not case.is_claimed:
            raise Conflict("Your claim has expired. Claim the case again, then decide.", code="claim_expired")
        # The reason may quote the customer, so it is erased with their turn, and not kept once that has gone.
        is_held = access.all(Content).filter(index=case.index).exists()
        draft = Draft(
            "case.decided",
            _facts(case, verdict=verdict),
            {"reason": reason} if is_held else {},
            customer_of(access.firm, case.index),
        )
        entry = append(access.firm, access.actor, draft)
        case.status, case.verdict, case.decided_by = Case.Status.DECIDED, verdict, access.person
        case.decided_at, case.decision_index = entry.time, entry.index
        case.claimed_by = case.claim_expires_at = None
        case.save()
    return case


def _workable(access: Access, case_id: UUID) -> Case:
    """The head lock puts rival officers in order, so the second sees what the first did."""
    access.require(Permission.WORK_CASES)
    lock_head(access.firm)
    case = access.get(Case, id=case_id)
    if case.status != Case.Status.OPEN:
        raise Conflict("This case has already been decided.", code="already_decided")
    if case.is_claimed and case.claimed_by and case.claimed_by != access.person:
        raise Conflict(f"{case.claimed_by.email} has claimed this case.", code="already_claimed")
    return case


def _facts(case: Case, **more: object) -> dict[str, object]:
    return {"case": str(case.id), "turn": case.index, **more}
