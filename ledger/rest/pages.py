"""Cursor pages over rows that have an entry's index."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from ledger.rest.fields import Fields

M = TypeVar("M", bound=Model)

MAX_LIMIT = 1000


def page(request: Request, rows: QuerySet[M], shown: Callable[[M], dict[str, Any]]) -> Response:
    """`next` is the address of the following page, or null."""
    query = Fields(request.query_params)
    start, limit = query.integer("start") or 0, query.integer("limit", 1, MAX_LIMIT) or 100
    found = list(rows.filter(index__gte=start).order_by("index")[: limit + 1])
    following = None
    if len(found) > limit:
        following = replace_query_param(
            request.build_absolute_uri(), "start", found.pop().serializable_value("index")
        )
    return Response({"results": [shown(row) for row in found], "next": following})
