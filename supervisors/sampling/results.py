"""What a sample found, and how far its verdicts agree with the firm's."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from ledger.access.authorise import Access
from ledger.models import Content
from supervisors.sampling.drawing import waiting
from supervisors.sampling.models import Item, Sample
from supervisors.sampling.reviewing import FAULTS, VERDICTS, is_own
from supervisors.sampling.shares import Share


@dataclass(frozen=True)
class Seen:
    """An item as one reader may see it."""

    item: Item
    is_erased: bool
    # A supervisor who has yet to judge a turn is not shown the firm's verdict on it.
    is_withheld: bool

    @property
    def verdict(self) -> str:
        return "" if self.is_withheld else self.item.verdict

    @property
    def firms_verdict(self) -> str:
        return "" if self.is_withheld else self.item.firms_verdict

    @property
    def is_fault(self) -> bool:
        return self.verdict in FAULTS

    @property
    def disagrees(self) -> bool:
        return self.firms_verdict not in ("", self.verdict)


@dataclass(frozen=True)
class Stratum:
    decision: str
    drawn: int
    faults: Share
    verdicts: dict[str, int]


@dataclass(frozen=True)
class Results:
    items: list[Seen]

    @classmethod
    def of(cls, access: Access, sample: Sample, **filters: object) -> "Results":
        rows = access.all(Item).filter(sample=sample, **filters).select_related("reviewed_by")
        held = rows.annotate(held=Exists(access.all(Content).filter(index=OuterRef("index"))))
        blind: set[int] = set()
        if not is_own(access, sample):
            theirs = waiting().filter(firm=access.firm, sample__authority=access.person.authority_id)
            blind = set(theirs.values_list("index", flat=True))
        return cls(
            [
                Seen(item, not item.held, bool(item.verdict) and item.index in blind)
                for item in held.order_by("position")
            ]
        )

    @property
    def strata(self) -> list[Stratum]:
        """Each decision was drawn at its own rate, so their faults are never added up."""
        strata = []
        for decision, choices in VERDICTS.items():
            if drawn := [seen for seen in self.items if seen.item.decision == decision]:
                counts = Counter(seen.verdict for seen in drawn if seen.verdict)
                faults = Share(sum(seen.is_fault for seen in drawn), counts.total())
                strata.append(
                    Stratum(decision, len(drawn), faults, {v: counts[v] for v in choices if counts[v]})
                )
        return strata

    @property
    def agreement(self) -> Share:
        """Among the turns on which both have given a verdict."""
        both = [seen for seen in self.items if seen.firms_verdict]
        return Share(sum(not seen.disagrees for seen in both), len(both))
