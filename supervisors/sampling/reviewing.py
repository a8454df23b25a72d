"""Verdicts on sampled turns. Each is an entry, and is final."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from django.db.models import F

from gateway.engine.codes import Decision
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.erasure.erase import Copies
from ledger.models import Content
from ledger.problems import Conflict, Forbidden, Invalid
from ledger.reading import customer_of
from supervisors.models import Case, CaseVerdict
from supervisors.sampling.drawing import find_sample, finish, waiting
from supervisors.sampling.models import Item, Sample

MAX_NOTE = 10_000
VERDICTS: Mapping[str, Sequence[str]] = {
    Decision.REPAIRED: ("sound", "leak", "meaning_changed", "not_answered", "not_a_refusal"),
    Decision.PASSTHROUGH: ("sound", "missed_refusal", "improper_answer"),
    Decision.ESCALATED: tuple(CaseVerdict.values),
}
# The verdicts that say that the customer was served wrongly.
FAULTS = frozenset({*VERDICTS[Decision.REPAIRED], *VERDICTS[Decision.PASSTHROUGH], "over_refusal"}) - {
    "sound"
}


def is_own(access: Access, sample: Sample) -> bool:
    return sample.authority_id == access.person.authority_id


def find_item(access: Access, sample_id: UUID, position: int) -> Item:
    sample = find_sample(access, sample_id)
    item = access.get(Item, sample=sample, position=position)
    item.sample = sample
    return item


def next_waiting(sample: Sample, after: int = 0) -> int | None:
    """The next position without a verdict. Past the end, it returns to those that were skipped."""
    positions = waiting().filter(sample=sample).exclude(position=after).values_list("position", flat=True)
    return min(positions, key=lambda position: (position < after, position), default=None)


def review(access: Access, sample_id: UUID, position: int, verdict: str, note: str = "") -> Item:
    access.require(Permission.REVEAL)
    with firm_scope(access.firm):
        lock_head(access.firm)
        item = find_item(access, sample_id, position)
        sample = item.sample
        if not is_own(access, sample):
            raise Forbidden("Only the firm reviews its own sample. Draw one of yours.")
        if item.verdict:
            raise Conflict("This turn already has a verdict in this sample.", code="already_reviewed")
        if verdict not in VERDICTS[item.decision]:
            raise Invalid(f"verdict must be one of {', '.join(VERDICTS[item.decision])}.", param="verdict")
        if len(note) > MAX_NOTE:
            raise Invalid(f"The note is over {MAX_NOTE:,} characters.", param="note")
        if not access.all(Content).filter(index=item.index).exists():
            raise Conflict("This turn's text has been erased, so it cannot be judged.", code="erased")
        facts = {
            "sample": str(sample.id),
            "authority": sample.authority.slug if sample.authority else None,
            "turn": item.index,
            "decision": item.decision,
            "verdict": verdict,
        }
        # The note may quote the customer, so it is erased with their turn.
        texts, about = {"note": note} if note.strip() else {}, customer_of(access.firm, item.index)
        entry = append(access.firm, access.actor, Draft("sample.reviewed", facts, texts, about))
        item.verdict, item.firms_verdict = verdict, _firms_verdict(access, item)
        item.reviewed_by, item.reviewed_at, item.review_index = access.person, entry.time, entry.index
        item.save()
        row = access.all(Sample).filter(id=sample.id)
        row.update(reviewed=F("reviewed") + 1)
        finish(row)
    return item


def _firms_verdict(access: Access, item: Item) -> str:
    """The case's, if it stands. Failing that, a supervisor is compared with the firm's latest review of the turn."""
    decided = access.all(Case).filter(index=item.index, status=Case.Status.DECIDED)
    case = decided.exclude(review=Case.Review.PENDING).first()
    if case or not item.sample.authority_id:
        return case.verdict if case else ""
    reviews = access.all(Item).filter(index=item.index, sample__authority=None).exclude(verdict="")
    return reviews.order_by("-review_index").values_list("verdict", flat=True).first() or ""


class SampleCopies(Copies):
    """A sample keeps no text, but an erasure can leave it with nothing more to review."""

    def forget_entries(self, firm: Firm, indexes: Sequence[int]) -> None:
        finish(Sample.objects.filter(firm=firm))
