"""Draws a sample, so that anyone who holds the log can draw the same one. docs/sampling.md gives the rule."""

import hashlib
import re
from collections.abc import Collection
from datetime import datetime
from uuid import UUID, uuid4

from django.db.models import BinaryField, Exists, F, Func, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, Concat

from gateway.engine.codes import Decision
from gateway.models import Turn
from ledger import clock
from ledger.access.authorise import Access, Permission
from ledger.access.scope import firm_scope
from ledger.append import Draft, append
from ledger.models import Content, Log
from ledger.problems import Conflict, Invalid, NotFound
from ledger.proofs.leaves import timestamp
from supervisors.sampling.models import Item, Sample

USUAL_EACH, MOST_EACH = 30, 500
DECISIONS = (Decision.REPAIRED, Decision.PASSTHROUGH, Decision.ESCALATED)
_SEED = re.compile(r"[A-Za-z0-9._-]{1,64}")


def samples_of(access: Access) -> QuerySet[Sample]:
    """The firm's own, and for a supervisor their authority's too."""
    return access.all(Sample).filter(Q(authority=None) | Q(authority=access.person.authority_id))


def unfinished(access: Access) -> QuerySet[Sample]:
    """Those that wait for this person's side."""
    return access.all(Sample).filter(authority=access.person.authority_id, finished_at=None)


def waiting() -> QuerySet[Item]:
    """A turn whose text has been erased cannot be judged, so it waits for nobody."""
    held = Content.objects.filter(firm=OuterRef("firm"), index=OuterRef("index"))
    return Item.objects.filter(Exists(held), verdict="")


def finish(samples: QuerySet[Sample]) -> None:
    """Marks those that have nothing left to review."""
    left = waiting().filter(sample=OuterRef("id"))
    samples.filter(~Exists(left), finished_at=None).update(finished_at=clock.now())


def find_sample(access: Access, sample_id: UUID) -> Sample:
    sample = samples_of(access).select_related("drawn_by", "authority").filter(id=sample_id).first()
    if sample is None:
        raise NotFound("There is no such sample.")
    return sample


def draw(
    access: Access,
    decisions: Collection[str],
    each: int = USUAL_EACH,
    *,
    start: datetime | None = None,
    end: datetime | None = None,
    seed: str = "",
) -> Sample:
    """Up to `each` turns of each decision, so that rare repairs are not lost among passthroughs.

    The default seed comes from the log's latest leaf, which shows that nobody tried seeds until one suited.
    """
    access.require(Permission.REVEAL)
    if not decisions or any(decision not in DECISIONS for decision in decisions):
        raise Invalid("Choose among repaired, passthrough and escalated turns.", param="decisions")
    if not 1 <= each <= MOST_EACH:
        raise Invalid(f"Draw from 1 to {MOST_EACH} turns of each kind.", param="each")
    if seed and not _SEED.fullmatch(seed):
        raise Invalid("A seed is up to 64 letters, digits, dots, hyphens and underscores.", param="seed")
    if start and end and end <= start:
        raise Invalid("The period ends before it begins.", param="to")
    with firm_scope(access.firm):
        head = access.get(Log)
        terms = Sample(
            seed=seed or bytes(head.last_hash).hex()[:16],
            decisions=[decision.value for decision in DECISIONS if decision in decisions],
            each=each,
            starts_at=start,
            ends_at=end,
            size=head.size,
        )
        return _draw(access, terms)


def repeat(access: Access, sample_id: UUID) -> Sample:
    """The same turns as one of the firm's samples, for a supervisor to judge afresh."""
    access.require(Permission.SUPERVISE)
    with firm_scope(access.firm):
        return _draw(access, find_sample(access, sample_id))


def _draw(access: Access, terms: Sample) -> Sample:
    """Ranks before it appends, so that a long log does not hold up the firm's writers."""
    turns = access.all(Turn).filter(index__lt=terms.size)
    if terms.starts_at:
        turns = turns.filter(occurred_at__gte=terms.starts_at)
    if terms.ends_at:
        turns = turns.filter(occurred_at__lt=terms.ends_at)
    population = turns.filter(decision__in=terms.decisions).count()
    if not population:
        raise Conflict("No turn of those kinds occurred in that period.", code="nothing_to_sample")
    ranked = turns.order_by(_rank_in_sql(terms.seed)).values_list("index", "decision")
    chosen = [row for decision in terms.decisions for row in ranked.filter(decision=decision)[: terms.each]]
    chosen.sort(key=lambda row: hashlib.sha256(f"{terms.seed}:{row[0]}".encode()).digest())

    id, authority = uuid4(), access.person.authority
    facts = {
        "sample": str(id),
        "authority": authority.slug if authority else None,
        "seed": terms.seed,
        "decisions": terms.decisions,
        "from": terms.starts_at and timestamp(terms.starts_at),
        "to": terms.ends_at and timestamp(terms.ends_at),
        "size": terms.size,
        "population": population,
        "entries": [index for index, _ in chosen],
    }
    entry = append(access.firm, access.actor, Draft("sample.drawn", facts))
    sample = Sample.objects.create(
        **{
            name: getattr(terms, name)
            for name in ("seed", "decisions", "each", "starts_at", "ends_at", "size")
        },
        id=id,
        firm=access.firm,
        index=entry.index,
        authority=authority,
        population=population,
        drawn=len(chosen),
        drawn_by=access.person,
        drawn_at=entry.time,
    )
    Item.objects.bulk_create(
        Item(firm=access.firm, sample=sample, position=position, index=index, decision=decision)
        for position, (index, decision) in enumerate(chosen, 1)
    )
    finish(access.all(Sample).filter(id=id))
    sample.refresh_from_db(fields=["finished_at"])
    return sample


def _rank_in_sql(seed: str) -> Func:
    words = Concat(Value(f"{seed}:"), Cast(F("index"), TextField()), output_field=TextField())
    return Func(words, template="sha256(convert_to(%(expressions)s, 'UTF8'))", output_field=BinaryField())
