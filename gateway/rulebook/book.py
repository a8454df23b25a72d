"""Every approved version and item of evidence, as the log has them."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from gateway.policy.adviser import Abstention
from gateway.policy.clauses import clause_from
from gateway.policy.records import Evidence, EvidenceKind, Records, Version
from gateway.policy.scopes import Situation
from gateway.policy.stances import Stance, stance_on
from ledger import clock
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.models import Entry
from ledger.proofs.leaves import Leaf, LeafError

APPROVED, RECORDED = "policy.approved", "evidence.recorded"


@dataclass(frozen=True)
class Book:
    records: Records
    # The entry of each version and item, by its id.
    leaves: Mapping[str, Leaf]
    # Entries that cannot be read. Any of them might have forbidden anything.
    damaged: tuple[int, ...] = ()

    @cached_property
    def now(self) -> datetime:
        """Never before its last record, which another host's clock may have dated."""
        recorded = [record.recorded_at for record in self.records.versions]
        return max([clock.now(), *recorded, *(item.recorded_at for item in self.records.evidence)])

    def stance(self, situation: Situation, at: datetime) -> Stance | None:
        if self.damaged:
            return Stance(None, None, Abstention.MISSING_FACT)
        return stance_on(situation, at, self.records)

    def versions_of(self, policy: str) -> list[Version]:
        return [version for version in self.records.versions if version.policy == policy]

    def latest_number(self, policy: str) -> int:
        return max((version.number for version in self.versions_of(policy)), default=0)


def book_of(firm: Firm) -> Book:
    """One query. Clauses come without their words, and evidence without its notes."""
    with firm_scope(firm):
        entries = list(Entry.objects.filter(firm=firm, kind__in=(APPROVED, RECORDED)))
    found: list[Version | Evidence] = []
    leaves, damaged = {}, []
    for entry in sorted(entries, key=lambda entry: entry.index):
        try:
            leaf = entry.parsed
            record = _version(leaf) if entry.kind == APPROVED else _evidence(leaf)
        except (LeafError, KeyError, TypeError, ValueError):
            damaged.append(entry.index)
        else:
            found.append(record)
            leaves[record.id] = leaf
    records = Records(
        versions=tuple(record for record in found if isinstance(record, Version)),
        evidence=tuple(record for record in found if isinstance(record, Evidence)),
    )
    return Book(records, leaves, tuple(damaged))


def _version(leaf: Leaf) -> Version:
    return Version(
        policy=leaf.facts["policy"],
        number=leaf.facts["version"],
        effective_at=datetime.fromisoformat(leaf.facts["effective_at"]),
        recorded_at=datetime.fromisoformat(leaf.time),
        clauses=tuple(map(clause_from, leaf.facts["clauses"])),
    )


def _evidence(leaf: Leaf) -> Evidence:
    facts = leaf.facts
    return Evidence(
        id=facts["evidence"],
        kind=EvidenceKind(facts["type"]),
        subject=facts["subject"],
        holds=facts["holds"],
        source=facts["issuer"],
        effective_at=datetime.fromisoformat(facts["effective_at"]),
        recorded_at=datetime.fromisoformat(leaf.time),
        until=datetime.fromisoformat(facts["until"]) if facts["until"] else None,
        replaces=facts["replaces"],
    )
