"""Which past outcomes a draft would change.

Each past question is put to the approved policies with and without the draft, on the day that the draft would
begin to govern, so that a change is the draft's doing and not that of the evidence since.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import cache
from typing import Any

from django.db.models import Q

from gateway.engine.codes import BY_POLICY, Decision, Reason
from gateway.models import Turn
from gateway.policy.mentions import ruled_as
from gateway.policy.records import Version
from gateway.policy.scopes import DIMENSIONS, Situation
from gateway.policy.situations import situation_of
from gateway.policy.stances import Stance, allows_repair, stance_on
from gateway.rulebook.book import Book
from ledger.access.authorise import Access
from ledger.lookups import leaves_at
from ledger.models import Log
from supervisors.policy.advice import cases_of, goes_against
from supervisors.policy.precedents import precedents_of

# It reads at most this many turns and as many verdicts, and seeks the turns among this many of the latest entries.
MOST, WINDOW = 2000, 200_000


class Change(StrEnum):
    STOPPED = "stopped"  # It was repaired, and would be escalated.
    FREED = "freed"  # Policy escalated it, and would let a repair be tried.
    CONTRADICTED = "contradicted"  # An officer's verdict would be against policy.
    BREACHED = (
        "breached"  # It was repaired on a day for which a backdated draft says that it should not have been.
    )


@dataclass(frozen=True)
class Changed:
    change: Change
    index: int
    at: datetime
    situation: Situation
    stance: Stance | None


@dataclass(frozen=True)
class Replay:
    turns: int
    verdicts: int
    # False if older turns or verdicts were left unread.
    complete: bool
    changes: list[Changed]

    def rows(self, change: Change | None, labels: Mapping[str, str]) -> list[Changed]:
        """An empty label stands for one that was not given."""
        return [
            row
            for row in self.changes
            if change in (None, row.change) and all(row.situation.get(n, "") == v for n, v in labels.items())
        ]

    @property
    def totals(self) -> Counter[Change]:
        return Counter(row.change for row in self.changes)

    @property
    def slices(self) -> dict[str, dict[str, Counter[Change]]]:
        """By dimension and label, the most changed first. A dimension that no row has is left out."""
        found = {}
        for name in DIMENSIONS:
            counts: dict[str, Counter[Change]] = {}
            for row in self.changes:
                counts.setdefault(row.situation.get(name, ""), Counter())[row.change] += 1
            if any(counts):
                found[name] = dict(sorted(counts.items(), key=lambda pair: (-pair[1].total(), pair[0])))
        return found


class _Comparison:
    def __init__(self, book: Book, draft: Version) -> None:
        self._draft, self._start = draft, max(draft.effective_at, book.now)
        self._records = book.records, replace(book.records, versions=(*book.records.versions, draft))
        self._moments = sorted(
            {version.effective_at for version in self._records[1].versions}
            | {time for item in book.records.evidence for time in (item.effective_at, item.until) if time}
        )
        self._stances = cache(self._rule)

    def _rule(
        self, labels: tuple[tuple[str, str], ...], others: tuple[str, ...], at: datetime
    ) -> list[Stance | None]:
        return [stance_on(ruled_as(dict(labels), others, at, known), at, known) for known in self._records]

    def stances(
        self, situation: Situation, others: Sequence[str] = (), at: datetime | None = None
    ) -> list[Stance | None]:
        """Without the draft and with it. Rulings change only where a record begins or ends, so few are made."""
        return self._stances(
            tuple(situation.items()),
            tuple(others),
            self._moments[bisect(self._moments, at or self._start) - 1],
        )

    def of_turn(self, turn: Turn, facts: Mapping[str, Any]) -> Iterator[Changed]:
        situation, others = situation_of(facts), facts.get("other_topics", ())
        repaired, at = turn.decision == Decision.REPAIRED, turn.occurred_at
        before, after = self.stances(situation, others)
        if allows_repair(before) == repaired != allows_repair(after):
            yield Changed(Change.STOPPED if repaired else Change.FREED, turn.index, at, situation, after)
        if repaired and at >= self._draft.effective_at:
            before, after = self.stances(situation, others, at)
            if allows_repair(before) and not allows_repair(after):
                yield Changed(Change.BREACHED, turn.index, at, situation, after)


def replay(access: Access, book: Book, draft: Version) -> Replay:
    """In the firm's scope. It reads labels and no text, and calls no model."""
    comparison, first = _Comparison(book, draft), access.get(Log).size - WINDOW
    # The turns on which a policy has a say: the screen allowed a repair, and nothing else prevented it.
    in_its_power = Q(decision=Decision.REPAIRED, reason=Reason.INFORMATIONAL) | Q(reason__in=BY_POLICY)
    turns = list(access.all(Turn).filter(in_its_power, index__gte=first).order_by("-index")[: MOST + 1])
    verdicts = list(precedents_of(access)[: MOST + 1])
    complete = first <= 0 and max(len(turns), len(verdicts)) <= MOST
    turns, verdicts = turns[:MOST], verdicts[:MOST]

    leaves = leaves_at(access.firm, "turn", [turn.index for turn in turns])
    changes = [
        changed
        for turn in turns
        if turn.index in leaves
        for changed in comparison.of_turn(turn, leaves[turn.index].facts)
    ]
    cases = cases_of(access.firm, [row.case for row in verdicts])
    for row in verdicts:
        precedent, reason = row.precedent(), cases[str(row.case)].reason
        stances = comparison.stances(precedent.situation)
        was, would_be = (goes_against(s.effect if s else None, precedent.effect, reason) for s in stances)
        if would_be and not was:
            changes.append(
                Changed(Change.CONTRADICTED, row.index, row.occurred_at, precedent.situation, stances[1])
            )
    return Replay(len(turns), len(verdicts), complete, sorted(changes, key=lambda row: -row.index))
