"""Holds actions to the leaves, for verification's full pass: a changed row could hide an overdue one."""

from collections.abc import Iterator, Sequence

from django.db.models import Q

from ledger.access.models import Firm
from ledger.columns import Table, compare
from ledger.findings import Finding
from ledger.proofs.leaves import Leaf, timestamp
from supervisors.patterns.models import Action


def _check(firm: Firm, leaves: Sequence[Leaf]) -> Iterator[Finding]:
    span = leaves[0].index, leaves[-1].index
    rows = Action.objects.filter(Q(index__range=span) | Q(close_index__range=span), firm=firm)
    stored: dict[int, dict[str, object]] = {}
    for row in rows.select_related("owner"):
        stored[row.index] = {"action": str(row.id), "owner": row.owner.actor, "due_at": timestamp(row.due_at)}
        if row.close_index:
            stored[row.close_index] = {"action": str(row.id), "outcome": row.outcome}
        elif row.outcome:
            yield Finding(
                "columns", row.index, "The action's row is closed, but names no entry that closed it."
            )
    for leaf in leaves:
        if columns := stored.get(leaf.index):
            yield from compare(
                "action", leaf.index, {name: (columns[name], leaf.facts.get(name)) for name in columns}
            )
        elif leaf.kind in ("action.opened", "action.closed"):
            yield Finding("columns", leaf.index, "The action's row is missing.")


ACTIONS = Table(Action, _check)
