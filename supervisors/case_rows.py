"""Holds the table of cases to the leaves, for verification's full pass.

Officers work while it runs. A row changes in one transaction with its entry, so each entry read is held to
the row, and each row read to entries that are read after it.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from uuid import UUID

from gateway.engine.codes import Decision
from ledger.access.models import Firm
from ledger.columns import Table, compare
from ledger.findings import Finding
from ledger.lookups import entries_with, leaves_at, parsed
from ledger.proofs.leaves import Leaf, timestamp
from supervisors.models import Case


def _check(firm: Firm, leaves: Sequence[Leaf]) -> Iterator[Finding]:
    yield from _entries_have_their_rows(firm, leaves)
    yield from _rows_have_their_entries(firm, leaves)


def _entries_have_their_rows(firm: Firm, leaves: Sequence[Leaf]) -> Iterator[Finding]:
    steps = [(leaf, _case_of(leaf)) for leaf in leaves if leaf.kind in ("case.opened", "case.decided")]
    rows = Case.objects.filter(firm=firm).in_bulk([case_id for _, case_id in steps if case_id])
    for leaf, case_id in steps:
        facts = leaf.facts
        if (case := rows.get(case_id)) is None:
            yield Finding("columns", leaf.index, "The case's row is missing.")
        elif leaf.kind == "case.opened":
            opening = {
                "turn": (case.index, facts.get("turn")),
                "reason": (case.reason, facts.get("reason")),
                "due_at": (_time(case.due_at), facts.get("due_at")),
            }
            yield from compare("case", leaf.index, opening)
        else:
            decision = {
                "status": (case.status, Case.Status.DECIDED),
                "verdict": (case.verdict, facts.get("verdict")),
                "decided_by": (f"person:{case.decided_by_id}", leaf.actor),
                "decided_at": (_time(case.decided_at), leaf.time),
                "decision_index": (case.decision_index, leaf.index),
            }
            yield from compare("case", leaf.index, decision)


def _rows_have_their_entries(firm: Firm, leaves: Sequence[Leaf]) -> Iterator[Finding]:
    first = leaves[0].index
    cases = list(Case.objects.filter(firm=firm, index__range=(first, leaves[-1].index)))
    decisions = leaves_at(firm, "case.decided", [case.decision_index for case in cases])
    for case in cases:
        turn = leaves[case.index - first]
        if turn.facts.get("decision") != Decision.ESCALATED:
            yield Finding("columns", turn.index, "The entry has a case's row, but is not an escalated turn.")
            continue
        decision = decisions.get(case.decision_index or -1)
        shown_decided = bool(
            case.status != Case.Status.OPEN or case.decided_by_id or case.decided_at or case.decision_index
        )
        columns = {
            "opened_at": (_time(case.opened_at), turn.time),
            "vulnerable": (case.vulnerable, turn.facts.get("vulnerable") == "yes"),
            "status": (shown_decided, decision is not None and _case_of(decision) == case.id),
            "claim": (bool(case.claimed_by_id or case.claim_expires_at), _was_claimed(firm, case)),
        }
        yield from compare("case", turn.index, columns)


def _was_claimed(firm: Firm, case: Case) -> bool:
    """Whether the row's claim was ever made. One that was only wiped is not found: claims lapse anyway."""
    claim = f"person:{case.claimed_by_id}", _time(case.claim_expires_at)
    return case.claimed_by_id is not None and any(
        (leaf.actor, leaf.facts.get("until")) == claim
        for leaf in parsed(entries_with(firm, "case.claimed", str(case.id), after=case.index))
    )


def _case_of(leaf: Leaf) -> UUID | None:
    try:
        return UUID(str(leaf.facts.get("case")))
    except ValueError:
        return None


def _time(moment: datetime | None) -> str | None:
    return timestamp(moment) if moment else None


CASES = Table(Case, _check)
