"""Raising, answering and closing findings. Each step is an entry, which seals its words."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.db.models import QuerySet

from ledger import clock
from ledger.access.authorise import Access, Permission
from ledger.access.models import Authority
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.models import Entry
from ledger.periods import boundary
from ledger.problems import Conflict, Invalid, NotFound
from ledger.proofs.leaves import timestamp
from ledger.reading import customer_of, reveal, texts_of
from supervisors.findings.mail import announce
from supervisors.findings.models import Finding

MAX_TITLE, MAX_WORDS, MAX_CITED = 200, 10_000, 200


@dataclass(frozen=True)
class Step:
    entry: Entry
    # Empty once it has been erased or has expired.
    texts: dict[str, str]


def authority_of(access: Access) -> Authority:
    access.require(Permission.SUPERVISE)
    assert access.person.authority is not None
    return access.person.authority


def findings_of(access: Access) -> QuerySet[Finding]:
    """The firm sees every authority's, and an authority its own."""
    rows = access.all(Finding).select_related("authority")
    return rows.filter(authority=authority_of(access)) if access.may(Permission.SUPERVISE) else rows


def find_finding(access: Access, finding_id: UUID) -> Finding:
    if found := findings_of(access).filter(id=finding_id).first():
        return found
    raise NotFound("There is no such finding.")


def titles_of(access: Access, findings: Collection[Finding]) -> dict[int, str]:
    """By `Finding.index`. A title is the authority's own heading, so listing it is not a reveal."""
    texts = texts_of(access.firm, [finding.index for finding in findings])
    return {index: sealed.get("title", "") for index, sealed in texts.items()}


def read_finding(access: Access, finding: Finding) -> list[Step]:
    """Either side may have quoted a customer, so the read is logged."""
    indexes = [finding.index, *finding.steps]
    texts = reveal(access, indexes, "finding")
    rows = access.all(Entry).filter(index__in=indexes).order_by("index")
    return [Step(entry, texts.get(entry.index, {})) for entry in rows]


def due_time(access: Access, value: str) -> datetime:
    """A date is due at the end of that day, in the firm's zone."""
    try:
        end = boundary("due_at", value.strip(), access.firm.zone, is_end=True)
    except Invalid:
        end = None
    if end is None:
        raise Invalid("Give the date by which the firm must answer, such as 2027-01-31.", param="due_at")
    return end - timedelta(seconds=1) if len(value.strip()) == len("2027-01-31") else end


def raise_finding(
    access: Access, title: str, detail: str, entries: Collection[int], due_at: datetime
) -> Finding:
    authority, firm, cited = authority_of(access), access.firm, sorted(set(entries))
    texts = {"title": checked("title", title, MAX_TITLE), "detail": checked("detail", detail)}
    if not 0 < len(cited) <= MAX_CITED:
        raise Invalid(f"A finding cites from 1 to {MAX_CITED} entries.", param="entries")
    if due_at <= clock.now():
        raise Invalid("The due date has already passed.", param="due_at")
    with firm_scope(firm):
        size, finding_id = lock_head(firm).size, uuid4()
        if strays := [index for index in cited if not 0 <= index < size]:
            raise Invalid(f"There is no entry {strays[0]}: the log ends at {size - 1}.", param="entries")
        facts = {"finding": str(finding_id), "authority": authority.slug}
        facts_too = {"entries": cited, "due_at": timestamp(due_at)}
        draft = Draft("finding.raised", facts | facts_too, texts, customer_of(firm, *cited))
        entry = append(firm, access.actor, draft)
        finding = Finding.objects.create(
            id=finding_id,
            firm=firm,
            index=entry.index,
            authority=authority,
            entries=cited,
            raised_at=entry.time,
            due_at=due_at,
        )
        announce(finding)
    return finding


def answer_finding(access: Access, finding_id: UUID, answer: str) -> Finding:
    """The firm may add to its answer until the finding is closed."""
    with firm_scope(access.firm):
        finding = _unclosed(access, finding_id, Permission.WORK_CASES)
        texts = {"answer": checked("answer", answer)}
        return _step(access, finding, Finding.Status.ANSWERED, {}, texts)


def close_finding(access: Access, finding_id: UUID, reason: str) -> Finding:
    """With or without an answer. It lifts the hold."""
    with firm_scope(access.firm):
        finding = _unclosed(access, finding_id, Permission.SUPERVISE)
        texts = {"reason": checked("reason", reason)}
        return _step(access, finding, Finding.Status.CLOSED, {"authority": finding.authority.slug}, texts)


def checked(name: str, words: str, most: int = MAX_WORDS) -> str:
    if not words.strip() or len(words) > most:
        raise Invalid(f"Give the {name}, in at most {most:,} characters.", param=name)
    return words


def _unclosed(access: Access, finding_id: UUID, permission: Permission) -> Finding:
    lock_head(access.firm)
    finding = find_finding(access, finding_id)
    access.require(permission)
    if finding.status == Finding.Status.CLOSED:
        raise Conflict("This finding has already been closed.", code="already_closed")
    return finding


def _step(
    access: Access, finding: Finding, status: Finding.Status, facts: dict[str, str], texts: dict[str, str]
) -> Finding:
    about = customer_of(access.firm, finding.index)
    draft = Draft(f"finding.{status}", {"finding": str(finding.id), **facts}, texts, about)
    finding.steps.append(append(access.firm, access.actor, draft).index)
    finding.status = status
    finding.save()
    announce(finding)
    return finding
