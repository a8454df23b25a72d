"""Recording evidence. Nothing is edited: a correction is a new item that names the one it replaces."""

from collections.abc import Mapping
from datetime import datetime
from uuid import uuid4

from gateway.policy.documents import CODE, CODE_RULE, MAX_WORDS
from gateway.policy.evidence import Reading, read
from gateway.policy.records import Evidence, EvidenceKind
from gateway.policy.rulings import in_force
from gateway.policy.situations import folded
from gateway.rulebook.book import Book, book_of
from ledger.access.authorise import Access, Permission
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.periods import boundary
from ledger.problems import Conflict, Invalid, NotFound
from ledger.proofs.leaves import timestamp
from ledger.rest.fields import Fields

FIELDS = ("type", "subject", "holds", "issuer", "effective_at", "until", "replaces", "note")


def record_evidence(access: Access, said: Mapping[str, object]) -> Evidence:
    """`said` has `FIELDS`. A date is in the firm's zone, and the day of `until` is included."""
    access.require(Permission.WORK_CASES)
    firm, fields = access.firm, Fields(said)
    fields.only(FIELDS)
    kind = fields.choice("type", EvidenceKind)
    subject, holds, issuer = fields.text("subject").strip(), fields.flag("holds"), fields.label("issuer")
    if not CODE.fullmatch(subject):
        raise Invalid(f"Give the subject as a clause names it, in {CODE_RULE}.", param="subject")
    if holds is None:
        raise Invalid("Say whether it holds.", param="holds")
    if kind is None:
        raise Invalid("Choose the type of evidence.", param="type")
    if not issuer:
        raise Invalid("Say who issued it.", param="issuer")
    start = boundary("effective_at", fields.text("effective_at", 64).strip(), firm.zone)
    until = boundary("until", fields.text("until", 64).strip(), firm.zone, is_end=True)
    if start is None:
        raise Invalid("Give the date on which it takes effect.", param="effective_at")
    if until and until <= start:
        raise Invalid("It cannot end before it takes effect.", param="until")
    note, replaces = fields.text("note", MAX_WORDS), fields.identifier("replaces") or None
    with firm_scope(firm):
        lock_head(firm)
        known = book_of(firm).records.evidence
        if replaces and all(item.id != replaces for item in known):
            raise NotFound("There is no such item of evidence.", param="replaces")
        if replaces and any(item.replaces == replaces for item in known):
            raise Conflict(
                "That item has already been corrected. Correct its correction.", code="already_corrected"
            )
        facts = {
            "evidence": str(uuid4()),
            "type": kind,
            "subject": subject,
            "holds": holds,
            # Spelt two ways, one issuer would seem to contradict itself.
            "issuer": next((item.source for item in known if folded(item.source) == folded(issuer)), issuer),
            "effective_at": timestamp(start),
            "until": until and timestamp(until),
            "replaces": replaces,
        }
        append(firm, access.actor, Draft("evidence.recorded", facts, {"note": note} if note.strip() else {}))
        return book_of(firm).records.evidence[-1]


def named_subjects(book: Book) -> set[str]:
    """Those on which a clause turns, now or in a version that is yet to take effect."""
    versions = book.records.versions
    live = [
        *in_force(versions, book.now),
        *(version for version in versions if version.effective_at > book.now),
    ]
    return {name for v in live for clause in v.clauses for name in (*clause.requires, *clause.unless)}


def readings_of(book: Book, at: datetime) -> list[Reading]:
    """Of every subject that a clause or an item names, conflicts first."""
    subjects = named_subjects(book) | {item.subject for item in book.records.evidence}
    readings = [read(subject, book.records.evidence, at) for subject in subjects]
    return sorted(readings, key=lambda reading: (not reading.conflicts, reading.subject))
