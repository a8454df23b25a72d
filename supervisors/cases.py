"""Opening and working cases. Each step is an entry."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from uuid import UUID, uuid4

from django.db.models import Q, QuerySet

from gateway.engine.codes import RIGHTS, Reason
from gateway.precedents.index import withdraw
from gateway.recording import Escalation
from ledger import clock
from ledger.access.authorise import SYSTEM, Access, Permission
from ledger.access.models import Firm, Membership, Person
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, append_all, lock_head
from ledger.models import Content
from ledger.problems import Conflict, Invalid, NotFound
from ledger.proofs.leaves import timestamp
from supervisors.case_filters import Filters
from supervisors.deadlines import deadlines_of
from supervisors.models import Case, CaseVerdict
from supervisors.policy.advice import questions_of
from supervisors.policy.precedents import Deciding, set_precedents

CLAIM_LASTS = timedelta(minutes=30)
MAX_REASON = 10_000
# One decision is one transaction, which holds off the firm's other writers.
MAX_TOGETHER = 1000


@dataclass(frozen=True)
class Together:
    """What one decision did to a group."""

    bulk: UUID
    decided: list[Case]
    # Each with why: its code is `already_claimed` or `already_decided`.
    skipped: list[tuple[Case, Conflict]]

    @property
    def awaiting_review(self) -> list[Case]:
        return [case for case in self.decided if case.awaits_review]


def open_cases(firm: Firm, escalations: Sequence[Escalation]) -> None:
    due_at = cache(deadlines_of(firm).due_at)
    cases = [
        Case(
            id=e.case_id,
            firm=firm,
            index=e.index,
            reason=e.reason,
            vulnerable=e.vulnerable,
            opened_at=e.time,
            due_at=due_at(e.time, e.reason, firm.zone, vulnerable=e.vulnerable),
        )
        for e in escalations
    ]
    drafts = [
        Draft("case.opened", _facts(case, reason=case.reason, due_at=timestamp(case.due_at)))
        for case in cases
    ]
    for case, entry in zip(cases, append_all(firm, SYSTEM, drafts), strict=True):
        case.steps = [entry.index]
    Case.objects.bulk_create(cases)


def reference_for(firm: Firm, index: int) -> str | None:
    with firm_scope(firm):
        case = Case.objects.filter(firm=firm, index=index).first()
    return case.reference if case else None


def reference_of(case_id: UUID) -> str:
    return Case(id=case_id).reference


def officers(firm: Firm) -> QuerySet[Person]:
    """Those who may work the firm's cases now."""
    members = Membership.objects.filter(firm=firm, role__in=Permission.WORK_CASES.value[1:])
    return Person.objects.filter(id__in=members.values("person"), is_active=True).order_by("email")


def claim(access: Access, case_id: UUID) -> Case:
    """Claiming one's own case again extends the claim."""
    with firm_scope(access.firm):
        case = _workable(access, case_id)
        case.claimed_by, case.claim_expires_at = access.person, clock.now() + CLAIM_LASTS
        _record(access, case, Draft("case.claimed", _facts(case, until=timestamp(case.claim_expires_at))))
    return case


def claim_next(access: Access, filters: Filters) -> Case:
    """The list's first open case that nobody holds, and that is not another officer's work."""
    access.require(Permission.WORK_CASES)
    with firm_scope(access.firm):
        lock_head(access.firm)
        others = officers(access.firm).exclude(id=access.person.id)
        taken = Q(claim_expires_at__gt=clock.now()) | Q(assignee__in=others)
        if not (case := filters.rows(access).filter(status=Case.Status.OPEN).exclude(taken).first()):
            raise Conflict("No open case in this list is free to claim.", code="nothing_to_claim")
        return claim(access, case.id)


def release(access: Access, case_id: UUID) -> Case:
    with firm_scope(access.firm):
        case = _workable(access, case_id)
        if case.claimed_by_id:
            case.claimed_by = case.claim_expires_at = None
            _record(access, case, Draft("case.released", _facts(case)))
    return case


def assign(access: Access, case_id: UUID, email: str | None) -> Case:
    """To an officer or admin of the firm, or to nobody. A claim on the case runs its course."""
    with firm_scope(access.firm):
        case = _locked(access, case_id)
        if case.status != Case.Status.OPEN:
            raise _already_decided()
        known = {person.email.lower(): person for person in officers(access.firm)}
        assignee = known.get(email.lower()) if email else None
        if email and not assignee:
            raise Invalid("The assignee must be one of this firm's officers or admins.", param="assignee")
        if assignee != case.assignee:
            case.assignee = assignee
            _record(access, case, Draft("case.assigned", _facts(case, assignee=assignee and assignee.actor)))
    return case


def comment(access: Access, case_id: UUID, text: str) -> Case:
    """On any case, whoever holds it."""
    with firm_scope(access.firm):
        case = _locked(access, case_id)
        _check_words("comment", text)
        draft = _Notes(access, [case]).draft(case, "case.commented", {"comment": text})
        if not draft.texts:
            raise Conflict("This turn's text has been erased, so no comment can be kept.", code="erased")
        _record(access, case, draft)
    return case


def decide(
    access: Access, case_id: UUID, verdict: CaseVerdict, reason: str, relied_on: Collection[UUID] = ()
) -> Case:
    """A case that nobody holds may be decided at once. `relied_on` names precedents, by their cases' ids."""
    with firm_scope(access.firm):
        case = _workable(access, case_id)
        _check_words("reason", reason)
        if case.claimed_by_id == access.person.id and not case.is_claimed:
            raise Conflict("Your claim has expired. Claim the case again, then decide.", code="claim_expired")
        _decide(access, [case], verdict, reason, bulk=None, relied_on=relied_on)
    return case


def decide_together(
    access: Access, case_ids: Collection[UUID], verdict: CaseVerdict, reason: str
) -> Together:
    """One decision for a group. Cases that are decided, or that someone else holds, are skipped."""
    access.require(Permission.WORK_CASES)
    wanted = set(case_ids)
    if not 0 < len(wanted) <= MAX_TOGETHER:
        raise Invalid(f"Choose from 1 to {MAX_TOGETHER:,} cases to decide together.", param="cases")
    _check_words("reason", reason)
    with firm_scope(access.firm):
        lock_head(access.firm)
        cases = list(access.all(Case).filter(id__in=wanted).select_related("claimed_by").order_by("index"))
        if len(cases) != len(wanted):
            raise NotFound("There is no such case.", param="cases")
        done = Together(uuid4(), [], [])
        for case in cases:
            if obstacle := _obstacle(access, case):
                done.skipped.append((case, obstacle))
            else:
                done.decided.append(case)
        _decide(access, done.decided, verdict, reason, bulk=done.bulk)
    return done


def needs_review(reason: str, verdict: str, *, bulk: bool = False) -> bool:
    """Nobody overturns a harm escalation alone, nor a customer's right without having read its case."""
    return verdict == CaseVerdict.OVER_REFUSAL and (reason == Reason.HARM or (bulk and reason in RIGHTS))


def review(access: Access, case_id: UUID, agreed: bool, reason: str, decision: int | None = None) -> Case:
    """A second person's word on a verdict. `decision` is the index of the one that they read."""
    with firm_scope(access.firm):
        case = _locked(access, case_id)
        if not case.awaits_review:
            raise Conflict("This case does not await a second review.", code="no_review_pending")
        if case.decided_by_id == access.person.id:
            raise Conflict("You made this decision, so someone else must review it.", code="own_decision")
        if decision not in (None, case.decision_index):
            raise Conflict("The case has been decided afresh. Read that decision.", code="decision_changed")
        _check_words("reason", reason)
        case.review = Case.Review.AGREED
        notes = _Notes(access, [case])
        _record(access, case, notes.draft(case, "case.reviewed", {"reason": reason}, agreed=agreed))
        if agreed:
            set_precedents(access.firm, questions_of(access.firm, [case]), clock.now())
        else:
            _reopen(access, case, reason)
    return case


def reopen(access: Access, case_id: UUID, reason: str) -> Case:
    """The verdict no longer stands, and the deadline starts again."""
    with firm_scope(access.firm):
        case = _locked(access, case_id)
        if case.status == Case.Status.OPEN:
            raise Conflict("This case is already open.", code="already_open")
        _check_words("reason", reason)
        _reopen(access, case, reason)
    return case


def _decide(
    access: Access,
    cases: list[Case],
    verdict: CaseVerdict,
    reason: str,
    bulk: UUID | None,
    relied_on: Collection[UUID] = (),
) -> None:
    if verdict not in CaseVerdict.values:
        raise Invalid("Choose a verdict.", param="verdict")
    notes, drafts = _Notes(access, cases), []
    deciding = Deciding(access.firm, cases, verdict, relied_on)
    for case in cases:
        case.review = Case.Review.PENDING if needs_review(case.reason, verdict, bulk=bool(bulk)) else ""
        facts = {"verdict": verdict, "bulk": bulk and str(bulk), "second_review": case.awaits_review}
        drafts.append(notes.draft(case, "case.decided", {"reason": reason}, **facts, **deciding.facts(case)))
    for case, entry in zip(cases, append_all(access.firm, access.actor, drafts), strict=True):
        case.status, case.verdict, case.decided_by = Case.Status.DECIDED, verdict, access.person
        case.decided_at, case.decision_index, case.bulk = entry.time, entry.index, bulk
        case.claimed_by = case.claim_expires_at = None
        case.steps.append(entry.index)
    changed = (
        "status verdict decided_by decided_at decision_index bulk review claimed_by claim_expires_at steps"
    )
    # An upsert, because `bulk_update` builds a CASE for every row and column, under the head lock.
    Case.objects.bulk_create(
        cases, update_conflicts=True, unique_fields=["id"], update_fields=changed.split()
    )
    deciding.done(clock.now())


def _reopen(access: Access, case: Case, reason: str) -> None:
    firm = access.firm
    case.due_at = deadlines_of(firm).due_at(clock.now(), case.reason, firm.zone, vulnerable=case.vulnerable)
    withdraw(firm, case.id, clock.now())
    case.status, case.verdict, case.review = Case.Status.OPEN, "", ""
    case.decided_by = case.decided_at = case.decision_index = case.bulk = None
    notes = _Notes(access, [case])
    _record(
        access, case, notes.draft(case, "case.reopened", {"reason": reason}, due_at=timestamp(case.due_at))
    )


class _Notes:
    """An officer's words may quote the customer, so they are erased with the turn, and not kept once it has gone."""

    def __init__(self, access: Access, cases: Sequence[Case]) -> None:
        rows = access.all(Content).filter(index__in=[case.index for case in cases])
        self._about = {
            index: bytes(customer or conversation or b"") or None
            for index, customer, conversation in rows.values_list("index", "customer", "conversation")
        }

    def draft(self, case: Case, kind: str, texts: dict[str, str], **facts: object) -> Draft:
        kept = texts if case.index in self._about else {}
        return Draft(kind, _facts(case, **facts), kept, self._about.get(case.index))


def _check_words(name: str, text: str) -> None:
    if not text.strip() or len(text) > MAX_REASON:
        raise Invalid(f"Give your {name}, in at most {MAX_REASON:,} characters.", param=name)


def _record(access: Access, case: Case, draft: Draft) -> None:
    entry = append(access.firm, access.actor, draft)
    case.steps.append(entry.index)
    case.save()


def _locked(access: Access, case_id: UUID) -> Case:
    """The head lock puts rival officers in order, so the second sees what the first did."""
    access.require(Permission.WORK_CASES)
    lock_head(access.firm)
    return access.get(Case, id=case_id)


def _workable(access: Access, case_id: UUID) -> Case:
    case = _locked(access, case_id)
    if obstacle := _obstacle(access, case):
        raise obstacle
    return case


def _obstacle(access: Access, case: Case) -> Conflict | None:
    if case.status != Case.Status.OPEN:
        return _already_decided()
    if case.is_claimed and case.claimed_by and case.claimed_by != access.person:
        return Conflict(f"{case.claimed_by.email} has claimed this case.", code="already_claimed")
    return None


def _already_decided() -> Conflict:
    return Conflict("This case has already been decided.", code="already_decided")


def _facts(case: Case, **more: object) -> dict[str, object]:
    return {"case": str(case.id), "turn": case.index, **more}
