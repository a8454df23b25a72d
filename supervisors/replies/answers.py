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
        return cases.filter(~_replied_to())
    if answer == Answer.ANSWERED:
        return cases.filter(answered())
    return cases.filter(id__in=_undelivered().alias(state=_ANSWER).filter(state=answer).values("case"))


def answered() -> Q:
    """A reply that is on its way, or that failed, is no answer."""
    return _replied_to() & ~Q(id__in=_undelivered().values("case"))


def count_waiting(cases: QuerySet[Case]) -> int:
    """Those that are not `answered`, in two joins, where the one condition would be tried on each case."""
    return cases.filter(~_replied_to()).count() + cases.filter(id__in=_undelivered().values("case")).count()


def _replied_to() -> Q:
    return Q(Exists(Reply.objects.filter(case=OuterRef("pk"))))


def _undelivered() -> QuerySet[Reply]:
    """Each case's latest reply, if it has not arrived. They are few, and an index finds them."""
    later = Reply.objects.filter(case=OuterRef("case"), index__gt=OuterRef("index"))
    sent = Reply.objects.filter(delivered_index=None, delivery__isnull=False)
    return sent.filter(~Exists(later), delivery__delivered_at=None)
