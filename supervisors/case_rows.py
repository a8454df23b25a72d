"""Holds the table of cases to the leaves, for verification's full pass.

Officers work while it runs. A row changes in one transaction with its entry, so each entry read must be among
its row's steps, and each row read must be what its steps, read after it, add up to.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime
from uuid import UUID

from gateway.engine.codes import Decision
from ledger.access.models import Firm
from ledger.columns import Table, compare
from ledger.findings import Finding
from ledger.lookups import parsed
from ledger.models import Entry
from ledger.proofs.leaves import Leaf, timestamp
from supervisors.models import Case

_UNDECIDED: dict[str, object] = {
    "status": Case.Status.OPEN,
    "verdict": "",
    "decided_by": None,
    "decided_at": None,
    "decision_index": None,
    "bulk": None,
    "review": "",
}
_UNCLAIMED = {"claim": (None, None)}


def _check(firm: Firm, leaves: Sequence[Leaf]) -> Iterator[Finding]:
    yield from _entries_have_their_rows(firm, leaves)
    yield from _rows_have_their_entries(firm, leaves)


def _entries_have_their_rows(firm: Firm, leaves: Sequence[Leaf]) -> Iterator[Finding]:
    steps = [(leaf, _case_of(leaf)) for leaf in leaves if leaf.kind.startswith("case.")]
    rows = Case.objects.filter(firm=firm).in_bulk([case_id for _, case_id in steps if case_id])
    for leaf, case_id in steps:
        if (case := rows.get(case_id)) is None:
            yield Finding("columns", leaf.index, "The case's row is missing.")
        elif leaf.index not in _steps(case):
            yield Finding("columns", leaf.index, "The case's row leaves this entry out of its history.")
        else:
            yield from compare("case", leaf.index, {"turn": (case.index, leaf.facts.get("turn"))})


def _rows_have_their_entries(firm: Firm, leaves: Sequence[Leaf]) -> Iterator[Finding]:
    first = leaves[0].index
    cases = list(Case.objects.filter(firm=firm, index__range=(first, leaves[-1].index)))
    indexes = [index for case in cases for index in _steps(case)]
    found = {leaf.index: leaf for leaf in parsed(Entry.objects.filter(firm=firm, index__in=indexes))}
    for case in cases:
        turn = leaves[case.index - first]
        if turn.facts.get("decision") != Decision.ESCALATED:
            yield Finding("columns", turn.index, "The entry has a case's row, but is not an escalated turn.")
            continue
        named = (found[index] for index in sorted(set(_steps(case))) if index in found)
        steps = [leaf for leaf in named if leaf.kind.startswith("case.") and _case_of(leaf) == case.id]
        logged: dict[str, object] = {
            "opened_at": turn.time,
            "vulnerable": turn.facts.get("vulnerable") == "yes",
            "steps": [leaf.index for leaf in steps],
        }
        for step in steps:
            logged |= _changes(step)
        columns = {name: (stored, logged.get(name)) for name, stored in _columns(case).items()}
        yield from compare("case", turn.index, columns)


def _changes(step: Leaf) -> dict[str, object]:
    facts = step.facts
    match step.kind:
        case "case.opened":
            return {"reason": facts.get("reason"), "due_at": facts.get("due_at"), **_UNDECIDED, **_UNCLAIMED}
        case "case.claimed":
            return {"claim": (step.actor, facts.get("until"))}
        case "case.released":
            return {**_UNCLAIMED}
        case "case.assigned":
            return {"assignee": facts.get("assignee")}
        case "case.decided":
            return {
                "status": Case.Status.DECIDED,
                "verdict": facts.get("verdict"),
                "decided_by": step.actor,
                "decided_at": step.time,
                "decision_index": step.index,
                "bulk": facts.get("bulk"),
                "review": Case.Review.PENDING if facts.get("second_review") else "",
                **_UNCLAIMED,
            }
        case "case.reviewed" if facts.get("agreed"):
            return {"review": Case.Review.AGREED}
        case "case.linked":
            return {"due_at": facts.get("due_at")}
        case "case.reopened":
            return {"due_at": facts.get("due_at"), **_UNDECIDED}
    return {}


def _columns(case: Case) -> dict[str, object]:
    return {
        "reason": case.reason,
        "due_at": _time(case.due_at),
        "opened_at": _time(case.opened_at),
        "vulnerable": case.vulnerable,
        "status": case.status,
        "verdict": case.verdict,
        "decided_by": _actor(case.decided_by_id),
        "decided_at": _time(case.decided_at),
        "decision_index": case.decision_index,
        "bulk": case.bulk and str(case.bulk),
        "review": case.review,
        "assignee": _actor(case.assignee_id),
        "claim": (_actor(case.claimed_by_id), _time(case.claim_expires_at)),
        "steps": case.steps,
    }


def _steps(case: Case) -> list[int]:
    """The column is JSON, and may have been altered to anything."""
    items = case.steps if isinstance(case.steps, list) else []
    return [item for item in items if type(item) is int and 0 <= item < 2**63]


def _case_of(leaf: Leaf) -> UUID | None:
    try:
        return UUID(str(leaf.facts.get("case")))
    except ValueError:
        return None


def _actor(person_id: UUID | None) -> str | None:
    return f"person:{person_id}" if person_id else None


def _time(moment: datetime | None) -> str | None:
    return timestamp(moment) if moment else None


CASES = Table(Case, _check)
