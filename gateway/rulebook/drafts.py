"""Drafting a policy, and a second person's approval of it. Each step is an entry, which seals the text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from uuid import UUID, uuid4

from gateway.policy import documents
from gateway.policy.clauses import codes_of
from gateway.policy.documents import Document
from gateway.policy.records import Version
from gateway.rulebook.book import Book, book_of
from gateway.rulebook.models import PolicyDraft
from ledger import clock
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.lookups import leaves_at
from ledger.problems import Conflict, Invalid, NotFound
from ledger.proofs.leaves import Leaf, timestamp
from ledger.reading import texts_of


@dataclass(frozen=True)
class Proposal:
    """A draft as its entries have it."""

    row: PolicyDraft
    revisions: Sequence[Leaf]
    text: str
    document: Document

    @property
    def latest(self) -> Leaf:
        return self.revisions[-1]

    @property
    def digest(self) -> str:
        return digest_of(self.text)

    @property
    def authors(self) -> list[str]:
        return list(dict.fromkeys(leaf.actor for leaf in self.revisions))

    @property
    def effective_at(self) -> datetime | None:
        """As it was read when it was saved: the firm's zone may have changed since."""
        stamp = self.latest.facts["effective_at"]
        return datetime.fromisoformat(stamp) if stamp else None

    def is_outdated(self, book: Book) -> bool:
        return bool(self.latest.facts["follows"] != book.latest_number(self.document.policy))

    def as_version(self, book: Book, now: datetime) -> Version:
        return Version(
            policy=self.document.policy,
            number=book.latest_number(self.document.policy) + 1,
            effective_at=self.effective_at or now,
            recorded_at=now,
            clauses=self.document.clauses,
        )


def digest_of(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()


def save_draft(access: Access, text: str, draft_id: UUID | None = None, seen: str | None = None) -> Proposal:
    """A new draft, or a revision of an open one. `seen` is the digest of the text that was being revised."""
    access.require(Permission.WORK_CASES)
    firm = access.firm
    document = documents.read(text, firm.zone)
    with firm_scope(firm):
        lock_head(firm)
        row = (
            _open(access, draft_id, seen).row
            if draft_id
            else PolicyDraft(id=uuid4(), firm=firm, revisions=[])
        )
        follows = book_of(firm).latest_number(document.policy)
        if not (follows or document.clauses):
            raise Invalid("A new policy needs at least one clause.", param="document")
        facts = {
            "draft": str(row.id),
            "policy": document.policy,
            "follows": follows,
            "effective_at": document.effective_at and timestamp(document.effective_at),
            "digest": digest_of(text),
        }
        row.revisions.append(
            append(firm, access.actor, Draft("policy.drafted", facts, {"document": text})).index
        )
        row.index = row.revisions[0]
        row.save()
        return proposal_of(access, row.id)


def approve(access: Access, draft_id: UUID, digest: str) -> Version:
    """`digest` is that of the text which the approver read."""
    firm = access.firm
    with firm_scope(firm):
        proposal = _open(access, draft_id, digest)
        if access.actor in proposal.authors:
            raise Conflict("You worked on this draft, so someone else must approve it.", code="own_draft")
        book, now = book_of(firm), max(clock.now(), lock_head(firm).last_time)
        version = proposal.as_version(book, now)
        if proposal.is_outdated(book):
            raise Conflict(
                f"Version {version.number - 1} was approved after this draft was written. Its author should "
                "bring it up to date and save it again.",
                code="outdated_draft",
            )
        facts = {
            "draft": str(draft_id),
            "drafted": proposal.latest.index,
            "authors": proposal.authors,
            "digest": digest,
            "policy": version.policy,
            "version": version.number,
            "example": proposal.document.example,
            "effective_at": timestamp(version.effective_at),
            "backdated": version.effective_at < now,
            "clauses": [codes_of(clause) for clause in version.clauses],
        }
        draft = Draft("policy.approved", facts, {"document": proposal.text})
        _close(access, proposal.row, PolicyDraft.Status.APPROVED, draft)
    return version


def discard(access: Access, draft_id: UUID) -> Proposal:
    with firm_scope(access.firm):
        proposal = _open(access, draft_id, None)
        draft = Draft("policy.discarded", {"draft": str(draft_id), "policy": proposal.document.policy})
        _close(access, proposal.row, PolicyDraft.Status.DISCARDED, draft)
    return proposal


def proposal_of(access: Access, draft_id: UUID) -> Proposal:
    with firm_scope(access.firm):
        found = proposals_of(access.firm, [access.get(PolicyDraft, id=draft_id)])
    if not found:
        raise Conflict("This draft's entries are damaged. Verify the log.", code="damaged")
    return found[0]


def proposals_of(firm: Firm, rows: Collection[PolicyDraft]) -> list[Proposal]:
    """In the firm's scope. One whose text is not the one that its entry records is left out."""
    leaves = leaves_at(firm, "policy.drafted", [index for row in rows for index in row.revisions])
    whole = [row for row in rows if all(index in leaves for index in row.revisions)]
    read = _documents(firm, [leaves[row.revisions[-1]] for row in whole])
    return [
        Proposal(row, [leaves[index] for index in row.revisions], *read[row.revisions[-1]])
        for row in whole
        if row.revisions[-1] in read
    ]


def documents_of(firm: Firm, book: Book, versions: Collection[Version]) -> dict[str, tuple[str, Document]]:
    """Each version's text and its reading, by id. It is the firm's own text, so reading it is not a reveal."""
    leaves = {version.id: book.leaves[version.id] for version in versions}
    read = _documents(firm, leaves.values())
    return {name: read[leaf.index] for name, leaf in leaves.items() if leaf.index in read}


def find_version(book: Book, policy: str, number: int) -> Version:
    for version in book.versions_of(policy):
        if version.number == number:
            return version
    raise NotFound("There is no such version of a policy.")


def _documents(firm: Firm, leaves: Collection[Leaf]) -> dict[int, tuple[str, Document]]:
    sealed = texts_of(firm, [leaf.index for leaf in leaves])
    texts = ((leaf, sealed.get(leaf.index, {}).get("document", "")) for leaf in leaves)
    return {
        leaf.index: (text, documents.read(text, firm.zone))
        for leaf, text in texts
        if digest_of(text) == leaf.facts.get("digest")
    }


def _open(access: Access, draft_id: UUID, seen: str | None) -> Proposal:
    access.require(Permission.WORK_CASES)
    lock_head(access.firm)
    proposal = proposal_of(access, draft_id)
    if proposal.row.status != PolicyDraft.Status.OPEN:
        raise Conflict(f"This draft has already been {proposal.row.status}.", code="draft_closed")
    if seen not in (None, proposal.digest):
        raise Conflict(
            "The draft has changed since you opened it. Read it as it is now.", code="draft_changed"
        )
    return proposal


def _close(access: Access, row: PolicyDraft, status: PolicyDraft.Status, draft: Draft) -> None:
    row.status, row.closed_index = status, append(access.firm, access.actor, draft).index
    row.save()
