"""Closed is not answered: which cases' customers have heard back. A case goes by its latest reply."""

from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from ledger.outbox.models import Delivery
from supervisors.models import Case
from supervisors.replies.models import Answer, Reply

_ANSWER = models.Case(
    When(Q(delivery=None) | Q(delivery__delivered_at__isnull=False), then=Value(Answer.ANSWERED.value)),
    When(delivery__status=Delivery.Status.FAILED, then=Value(Answer.FAILED.value)),
    default=Value(Answer.SENDING.value),
)


def with_answer(cases: QuerySet[Case]) -> QuerySet[Case]:
    """Gives each case an `answer`, which is one of `Answer`'s values."""
    latest = Reply.objects.filter(case=OuterRef("pk")).order_by("-index").values(state=_ANSWER)[:1]
    return cases.annotate(answer=Coalesce(Subquery(latest), Value(Answer.UNANSWERED.value)))


def having(cases: QuerySet[Case], answer: Answer | str) -> QuerySet[Case]:
    """A join, so it stays fast where filtering on `with_answer` would run a subquery for every case."""
    if answer == Answer.UNANSWERED:
        return cases.filter(~Exists(Reply.objects.filter(case=OuterRef("pk"))))
    later = Reply.objects.filter(case=OuterRef("case"), index__gt=OuterRef("index"))
    latest = Reply.objects.filter(~Exists(later)).alias(state=_ANSWER)
    return cases.filter(id__in=latest.filter(state=answer).values("case"))
