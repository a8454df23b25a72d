"""Holds replies to the leaves, for verification's full pass: a changed row could pass a customer off as answered."""

from collections.abc import Iterator, Sequence

from django.db.models import Q

from ledger.access.models import Firm
from ledger.columns import Table, compare
from ledger.findings import Finding
from ledger.lookups import leaves_at
from ledger.proofs.leaves import Leaf
from supervisors.replies.models import Reply


def _check(firm: Firm, leaves: Sequence[Leaf]) -> Iterator[Finding]:
    span = leaves[0].index, leaves[-1].index
    within = Reply.objects.filter(Q(index__range=span) | Q(delivered_index__range=span), firm=firm)
    rows = list(within.select_related("delivery"))
    written, delivered = {row.index: row for row in rows}, {row.delivered_index for row in rows}
    arrivals = leaves_at(firm, "reply.delivered", delivered)
    for leaf in leaves:
        if row := written.get(leaf.index):
            arrival = arrivals.get(row.delivered_index or 0)
            has_arrived = bool(arrival and arrival.facts.get("reply") == str(row.id))
            columns = {
                "id": (str(row.id), leaf.facts.get("reply") if leaf.kind == "reply.written" else None),
                "case": (str(row.case_id), leaf.facts.get("case")),
                "channel": (row.channel, leaf.facts.get("channel")),
                "written_by": (f"person:{row.written_by_id}", leaf.actor),
                "delivered": (bool(row.delivery and row.delivery.delivered_at), has_arrived),
                "delivered_index": (row.delivered_index is not None, has_arrived),
            }
            yield from compare("reply", leaf.index, columns)
        elif leaf.kind == "reply.written":
            yield Finding("columns", leaf.index, "The reply's row is missing.")
        elif leaf.kind == "reply.delivered" and leaf.index not in delivered:
            yield Finding("columns", leaf.index, "No reply's row names this delivery.")


REPLIES = Table(Reply, _check)
