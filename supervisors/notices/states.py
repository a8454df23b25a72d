"""Where each question about a decline stands."""

from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from gateway.engine.codes import Reason
from ledger.access.authorise import Access
from ledger.outbox.models import Delivery
from supervisors.models import Case
from supervisors.notices.models import Link, Notice, State

_OF_A_NOTICE = models.Case(
    When(delivered_at__isnull=False, then=Value(State.DELIVERED.value)),
    When(~Q(voided=""), then=Value(State.VOIDED.value)),
    When(reply=None, then=Value(State.APPROVED.value)),
    When(reply__delivery__status=Delivery.Status.FAILED, then=Value(State.FAILED.value)),
    default=Value(State.SENDING.value),
)


def with_state(cases: QuerySet[Case]) -> QuerySet[Case]:
    """Gives each a `notice_state`. A notice that went out for a record since revised still needs correcting."""
    link = Link.objects.filter(case=OuterRef("pk"))
    latest = Notice.objects.filter(case=OuterRef("pk")).order_by("-index")
    current = latest.filter(Q(delivered_at=None) | Q(record_index=OuterRef("record_index")))
    unwritten = models.Case(
        When(Exists(link), then=Value(State.WAITING.value)), default=Value(State.NO_RECORD.value)
    )
    return cases.annotate(record_index=Subquery(link.values("record__index"))).annotate(
        notice_state=Coalesce(Subquery(current.values(state=_OF_A_NOTICE)[:1]), unwritten),
        notice_due_at=Subquery(link.values("record__due_at")),
    )


def asking(access: Access) -> QuerySet[Case]:
    linked = access.all(Link).values("case")
    return with_state(access.all(Case).filter(Q(reason=Reason.ADVERSE_ACTION) | Q(id__in=linked)))


def state_of(access: Access, case: Case) -> State:
    return State(with_state(access.all(Case).filter(id=case.id)).values_list("notice_state", flat=True).get())
