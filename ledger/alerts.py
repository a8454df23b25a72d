"""Tells a firm's admins and supervisors, once, that its log has stopped verifying."""

import logging

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import Q

from ledger import clock
from ledger.access.models import Firm, Grant, Membership, Person, Role
from ledger.access.scope import firm_scope
from ledger.models import Bookmark

logger = logging.getLogger(__name__)

_BODY = """The log of {name} did not verify.

{findings}

Until this is explained, do not rely on the log from the entry named first. Keep every checkpoint and
evidence pack that you hold. The operator can repeat the check with `aaramse log check {slug}`.

No more mail is sent about this log until it has verified again.

{address}
"""


def mail_failure(firm: Firm) -> None:
    """Does nothing unless a failure is still untold. If the mail cannot be sent, the next call tries again."""
    with firm_scope(firm):
        untold = Bookmark.objects.filter(firm=firm, mailed=False).exclude(findings=[])
        mark = untold.select_for_update(skip_locked=True).first()
        if mark is None or not (recipients := _recipients(firm)):
            return
        findings = "\n".join(f"Entry {found['index']}: {found['detail']}" for found in mark.findings)
        body = _BODY.format(name=firm.name, slug=firm.slug, findings=findings, address=settings.BASE_URL)
        try:
            send_mail(f"The log of {firm.name} failed verification", body, None, recipients)
        except OSError as error:
            logger.error("The alert for %s was not sent: %s", firm.slug, type(error).__name__)
        else:
            untold.update(mailed=True)


def _recipients(firm: Firm) -> list[str]:
    now = clock.now()
    admins = Membership.objects.filter(firm=firm, role=Role.ADMIN).values("person")
    grants = Grant.objects.filter(firm=firm, starts_at__lte=now).exclude(ends_at__lte=now)
    people = Person.objects.filter(Q(id__in=admins) | Q(authority__in=grants.values("authority")))
    return sorted(people.filter(is_active=True).values_list("email", flat=True))
