"""An authority's working notes. The log says that one was written, and neither what it says nor what about."""

from collections.abc import Sequence
from uuid import uuid4

from django.db.models import QuerySet

from ledger.access.authorise import Access
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.erasure.erase import Copies
from ledger.problems import Invalid
from ledger.proofs.seals import exact_bytes
from supervisors.findings.models import Note
from supervisors.findings.steps import authority_of, checked


def notes_of(access: Access) -> QuerySet[Note]:
    """The only way to read them."""
    return access.all(Note).filter(authority=authority_of(access)).select_related("author")


def write_note(access: Access, text: str, entry: int | None = None) -> Note:
    authority, firm, note_id = authority_of(access), access.firm, uuid4()
    body = exact_bytes(checked("note", text))
    with firm_scope(firm):
        size = lock_head(firm).size
        if entry is not None and not 0 <= entry < size:
            raise Invalid(f"There is no entry {entry}: the log ends at {size - 1}.", param="entry")
        draft = Draft("note.written", {"note": str(note_id), "authority": authority.slug})
        written = append(firm, access.actor, draft)
        return Note.objects.create(
            id=note_id,
            firm=firm,
            index=written.index,
            authority=authority,
            author=access.person,
            written_at=written.time,
            entry=entry,
            body=body,
        )


class NoteCopies(Copies):
    def forget_entries(self, firm: Firm, indexes: Sequence[int]) -> None:
        Note.objects.filter(firm=firm, entry__in=indexes).update(body=None)
