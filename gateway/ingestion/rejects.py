"""What was sent and not recorded, for the engineer to mend. Only the firm's latest are kept."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from gateway.models import Reject
from ledger import clock
from ledger.access.models import Assistant, Firm
from ledger.access.scope import firm_scope
from ledger.append import lock_head
from ledger.problems import Problem
from ledger.proofs.leaves import timestamp
from ledger.rest.fields import Fields

KEPT = 5000
# So that one bad file does not push out everything before it.
KEPT_AT_ONCE = 1000


@dataclass(frozen=True, slots=True)
class Rejection:
    row: int | None
    field: str
    code: str
    cause: str

    @classmethod
    def of(cls, problem: Problem, row: int | None = None, place: str = "") -> "Rejection":
        cause, field = str(problem), problem.param or ""
        # The one message that quotes the sender: a key can be anything, a customer's id included.
        if cause.startswith("The JSON repeats the key"):
            cause, field = "The JSON repeats a key.", ""
        return cls(row, field, problem.code, f"{cause} ({place.capitalize()}.)" if place else cause)


def among(outcomes: Sequence[object]) -> list[Rejection]:
    """The problems among a request's outcomes, each with its place."""
    return [Rejection.of(o, place) for place, o in enumerate(outcomes, 1) if isinstance(o, Problem)]


def keep(assistant: Assistant, route: str, rejections: Sequence[Rejection]) -> None:
    if not rejections:
        return
    firm, now = assistant.firm, clock.now()
    with firm_scope(firm):
        lock_head(firm)  # Two writers pruning at once could deadlock.
        Reject.objects.bulk_create(
            Reject(
                firm=firm,
                assistant=assistant,
                time=now,
                route=route,
                row=rejection.row,
                field=rejection.field,
                code=rejection.code,
                cause=rejection.cause,
            )
            # Lists run newest first, and a file's rows should still read downwards.
            for rejection in reversed(rejections[:KEPT_AT_ONCE])
        )
        rows = Reject.objects.filter(firm=firm)
        rows.filter(id__lte=rows.order_by("-id").values("id")[KEPT : KEPT + 1]).delete()


@contextmanager
def keeping_refusal(assistant: Assistant, route: str) -> Iterator[None]:
    """Notes a request or a file that is refused whole. A rate limit is not noted: it must cost no write."""
    try:
        yield
    except Problem as problem:
        if problem.status in (400, 409, 413, 415):
            keep(assistant, route, [Rejection.of(problem)])
        raise


def latest(firm: Firm, query: Fields, limit: int) -> tuple[list[Reject], int | None]:
    """A page by the query's `assistant` and `start`, and the `start` of the next page if there is one."""
    rows = Reject.objects.filter(firm=firm).select_related("assistant").order_by("-id")
    if slug := query.label("assistant"):
        rows = rows.filter(assistant__slug=slug)
    if start := query.integer("start"):
        rows = rows.filter(id__lte=start)
    found = list(rows[: limit + 1])
    return found[:limit], found[limit].id if found[limit:] else None


def shown(reject: Reject) -> dict[str, Any]:
    return {
        "time": timestamp(reject.time),
        "assistant": reject.assistant.slug,
        "route": reject.route,
        "row": reject.row,
        "field": reject.field or None,
        "code": reject.code,
        "cause": reject.cause,
    }
