"""Where each question about a decline stands."""

from typing import Any

from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from gateway.engine.codes import Reason
from ledger.access.authorise import Access
from ledger.outbox.models import Delivery
from supervisors.models import Case
from supervisors.notices.models import Link, Notice, State

_OF_A_NOTICE = models.Case(
    # What went out for another record, or for one since revised, does not answer this one.
    When(delivered_at__isnull=False, then=Value(State.WAITING.value)),
    When(~Q(voided=""), then=Value(State.VOIDED.value)),
    When(reply=None, then=Value(State.APPROVED.value)),
    When(reply__delivery__status=Delivery.Status.FAILED, then=Value(State.FAILED.value)),
    default=Value(State.SENDING.value),
)


def with_state(cases: QuerySet[Case]) -> QuerySet[Any]:
    """Gives each case a `notice_state`, which its type cannot say."""
    link = Link.objects.filter(case=OuterRef("pk"))
    notices = Notice.objects.filter(case=OuterRef("pk"))
    told = notices.filter(record_index=OuterRef("record_index"), delivered_at__isnull=False)
    latest = notices.order_by("-index").values(state=_OF_A_NOTICE)[:1]
    state = models.Case(
        When(Exists(told), then=Value(State.DELIVERED.value)),
        When(Exists(link), then=Coalesce(Subquery(latest), Value(State.WAITING.value))),
        default=Value(State.NO_RECORD.value),
    )
    return cases.annotate(record_index=Subquery(link.values("record__index"))).annotate(
        notice_state=state,
        notice_due_at=Subquery(link.values("record__due_at")),
    )


def asking(access: Access) -> QuerySet[Any]:
    linked = access.all(Link).values("case")
    return with_state(access.all(Case).filter(Q(reason=Reason.ADVERSE_ACTION) | Q(id__in=linked)))


def state_of(access: Access, case: Case) -> State:
    return State(with_state(access.all(Case).filter(id=case.id)).values_list("notice_state", flat=True).get())
