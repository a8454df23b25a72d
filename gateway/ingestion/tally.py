"""Keeps a firm's completeness added up, so that a look reads only the entries since the last one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gateway.ingestion import completeness
from gateway.ingestion.completeness import Finding, Sender
from gateway.models import CompletenessTally
from ledger import clock
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.models import Entry, Log
from ledger.proofs.leaves import Leaf, LeafError

_CHUNK = 5000


@dataclass(frozen=True)
class Completeness:
    # It covers the entries below this index.
    size: int
    senders: dict[str, Sender]
    findings: list[Finding]


def completeness_of(firm: Firm) -> Completeness:
    with firm_scope(firm):
        kept = CompletenessTally.objects.filter(firm=firm).first()
        size = Log.objects.get(firm=firm).size
    start, stored = (kept.size, kept.senders) if kept else (0, {})
    senders = {slug: Sender(**fields) for slug, fields in stored.items()}
    if start < size:
        completeness.add(senders, _leaves(firm, start, size))
        _keep(firm, size, senders)
    return Completeness(size, senders, completeness.findings(senders, clock.now()))


class CompletenessAudit:
    """For verification's full pass: a changed sum could hide a gap."""

    name = "completeness"

    def __init__(self, firm: Firm) -> None:
        self._rows = CompletenessTally.objects.filter(firm=firm)
        self._kept = self._rows.first() or CompletenessTally(size=0, senders={})
        self._read = 0
        self._senders: dict[str, Sender] = {}

    def read(self, leaves: Sequence[Leaf]) -> None:
        if covered := [leaf for leaf in leaves if leaf.index < self._kept.size]:
            completeness.add(self._senders, covered)
            self._read = covered[-1].index + 1

    def holds(self) -> bool:
        return (self._kept.size, self._kept.senders) == (self._read, _stored(self._senders))

    def mend(self) -> None:
        self._rows.update(size=self._read, senders=_stored(self._senders))


def _stored(senders: dict[str, Sender]) -> dict[str, object]:
    return {slug: vars(sender) for slug, sender in senders.items()}


def _leaves(firm: Firm, start: int, end: int) -> Iterator[Leaf]:
    for first in range(start, end, _CHUNK):
        with firm_scope(firm):
            rows = Entry.objects.filter(firm=firm, index__gte=first, index__lt=min(first + _CHUNK, end))
            leaves = list(rows.order_by("index").values_list("leaf", flat=True))
        for leaf in leaves:
            try:
                yield Leaf.decode(bytes(leaf))
            except LeafError:
                continue  # Verification reports it.


def _keep(firm: Firm, size: int, senders: dict[str, Sender]) -> None:
    """Two looks at once each store a true sum, and the longer one stays."""
    stored = _stored(senders)
    with firm_scope(firm):
        rows = CompletenessTally.objects
        if not rows.filter(firm=firm, size__lt=size).update(size=size, senders=stored):
            rows.bulk_create([CompletenessTally(firm=firm, size=size, senders=stored)], ignore_conflicts=True)
