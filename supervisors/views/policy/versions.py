"""The list of policies, and one approved version."""

from collections.abc import Sequence

from django.http import HttpRequest, HttpResponseBase

from gateway.policy.chronology import Status
from gateway.policy.records import Clause, Version
from gateway.policy.rulings import in_force
from gateway.policy.starters import STARTERS
from gateway.rulebook import drafts
from gateway.rulebook.book import Book, book_of
from gateway.rulebook.evidence import readings_of
from gateway.rulebook.models import PolicyDraft
from ledger.access.authorise import Access, Permission, authorised
from supervisors.views.facts import names_of
from supervisors.views.pages import page
from supervisors.views.policy.phrases import STATES, Shown, Tag


def state_of(version: Version, book: Book) -> Tag:
    later = [v for v in book.versions_of(version.policy) if v.number > version.number]
    if any(other.effective_at <= version.effective_at for other in later):
        return Tag("Displaced by a later version")
    if version.effective_at > book.now:
        return STATES[Status.NOT_YET]
    if version not in in_force(book.records.versions, book.now):
        return STATES[Status.ENDED]
    return STATES[Status.IN_FORCE] if version.clauses else Tag("Withdraws the policy")


def compared(clauses: Sequence[Clause], earlier: Sequence[Clause] | None) -> tuple[list[Shown], list[Shown]]:
    """The clauses, and those that were removed. Order decides which clause governs, so a move is a change."""
    if earlier is None:
        return [Shown(clause) for clause in clauses], []
    before, after = ({clause.id: clause for clause in listed} for listed in (earlier, clauses))
    kept_before, kept_after = [n for n in before if n in after], [n for n in after if n in before]

    def change(clause: Clause) -> str:
        if before.get(clause.id) != clause:
            return "Changed" if clause.id in before else "New"
        return "Moved" if kept_before.index(clause.id) != kept_after.index(clause.id) else ""

    return [Shown(c, change(c)) for c in clauses], [Shown(c, "Removed") for c in earlier if c.id not in after]


def clauses_of(access: Access, book: Book, policy: str, number: int) -> Sequence[Clause] | None:
    """With their words, unless the text is damaged. None if there is no such version."""
    for version in book.versions_of(policy):
        if version.number == number:
            found = drafts.documents_of(access.firm, book, [version])
            return found[version.id][1].clauses if found else version.clauses
    return None


@authorised(Permission.READ_LOG)
def listing(request: HttpRequest, access: Access) -> HttpResponseBase:
    book = book_of(access.firm)
    versions = book.records.versions
    shown = [*in_force(versions, book.now), *(v for v in versions if v.effective_at > book.now)]
    documents = drafts.documents_of(access.firm, book, shown)
    rows = list(access.all(PolicyDraft).filter(status=PolicyDraft.Status.OPEN).order_by("index"))
    proposals = drafts.proposals_of(access.firm, rows)
    names = names_of(author for proposal in proposals for author in proposal.authors)
    context = {
        "versions": [
            (v, documents.get(v.id, ("", None))[1], state_of(v, book), book.leaves[v.id].facts)
            for v in sorted(shown, key=lambda v: (v.policy, v.number))
        ],
        "drafts": [(p, [names.get(author, author) for author in p.authors]) for p in proposals],
        "conflicts": [reading.subject for reading in readings_of(book, book.now) if reading.conflicts],
        "damaged": book.damaged,
        "starters": STARTERS,
        "works": access.may(Permission.WORK_CASES),
    }
    return page(request, "policy/policies", context)


@authorised(Permission.READ_LOG)
def show(request: HttpRequest, access: Access, policy: str, number: int) -> HttpResponseBase:
    book = book_of(access.firm)
    version = drafts.find_version(book, policy, number)
    leaf = book.leaves[version.id]
    text, document = drafts.documents_of(access.firm, book, [version]).get(version.id, ("", None))
    clauses, removed = compared((document or version).clauses, clauses_of(access, book, policy, number - 1))
    names = names_of([leaf.actor, *leaf.facts["authors"]])
    context = {
        "version": version,
        "leaf": leaf,
        "source": text,
        "document": document,
        "clauses": clauses,
        "removed": removed,
        "state": state_of(version, book),
        "approver": names.get(leaf.actor, leaf.actor),
        "authors": [names.get(author, author) for author in leaf.facts["authors"]],
        "history": [(other, state_of(other, book)) for other in book.versions_of(policy)[::-1]],
        "works": access.may(Permission.WORK_CASES),
    }
    return page(request, "policy/version", context)
