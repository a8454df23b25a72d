"""An approval is of one text, from one record and one catalogue. Until it is delivered, a change voids it."""

from django.db.models import QuerySet

from ledger.access.models import Firm
from ledger.append import Draft, append_all
from supervisors.notices.models import Cause, Notice


def pending(firm: Firm) -> QuerySet[Notice]:
    return Notice.objects.filter(firm=firm, voided="", delivered_at=None)


def void(firm: Firm, actor: str, cause: Cause, **which: object) -> int:
    """Under the head lock. One that is waiting in the outbox is withdrawn at its next attempt."""
    notices = list(pending(firm).filter(**which).select_related("case").order_by("index"))
    append_all(firm, actor, [Draft("notice.voided", notice.facts(cause=cause)) for notice in notices])
    return Notice.objects.filter(id__in=[notice.id for notice in notices]).update(voided=cause)
