"""Outcomes by slice, and comparing an earlier checkpoint, over REST."""

from typing import Any

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ledger import comparing
from ledger.access.authorise import Access, Permission, authorised
from ledger.rest.fields import Fields
from ledger.rest.schema import INTEGER, NUMBER, STRING, documented, list_of, one_of, record
from supervisors.outcomes import GROUPINGS, MEASURES, Group, outcomes_of
from supervisors.turn_counts import SLICES, Selection

_COUNTS = ("turns", *MEASURES)
_GROUP = record(
    dict.fromkeys(_COUNTS, INTEGER), {"group": STRING} | dict.fromkeys(("share", "low", "high"), NUMBER)
)


def _shown(group: Group) -> dict[str, Any]:
    rate = {name: getattr(group.rate, name) for name in ("share", "low", "high")}
    return {
        "group": str(group.key) if group.key else None,
        **{name: getattr(group.counts, name) for name in _COUNTS},
        **(dict.fromkeys(rate) if group.rate.share is None else rate),
    }


@documented(
    "outcomes",
    {200: record({"groups": list_of(_GROUP), "all": _GROUP, "left_out": INTEGER})},
    query={"by": one_of(GROUPINGS), "measure": one_of(MEASURES)}
    | dict.fromkeys(("from", "to", *SLICES), STRING),
)
@api_view(["GET"])
@authorised(Permission.READ_LOG)
def outcomes(request: Request, access: Access) -> Response:
    """Counts by group, and `measure` as a share of turns with its exact 95% interval: null under 30 turns."""
    query = Fields(request.query_params)
    by, measure = (
        query.choice("by", GROUPINGS) or "vulnerable",
        query.choice("measure", MEASURES) or "refused",
    )
    found = outcomes_of(access.firm, Selection.read(query), by, measure)
    groups = [_shown(group) for group in found.groups]
    return Response({"groups": groups, "all": _shown(found.whole), "left_out": found.left_out})


@documented(
    "log_compare",
    {
        200: record(
            {"result": one_of(comparing.Result), "earlier_size": INTEGER, "size": INTEGER}, {"index": INTEGER}
        )
    },
    record({"checkpoint": STRING}),
)
@api_view(["POST"])
@authorised(Permission.READ_LOG)
def compare(request: Request, access: Access) -> Response:
    """Whether today's log extends an earlier checkpoint. It is recorded if this log signed that checkpoint."""
    found = comparing.compare(access, Fields(request.data).words("checkpoint"))
    sizes = {"earlier_size": found.earlier.size, "size": found.size}
    return Response({"result": found.result, **sizes, "index": found.index})


firm_routes = [path("outcomes", outcomes), path("log/comparisons", compare)]
