"""Running verification, keeping its result, and deciding when it is due. `ledger.walk` lists the checks.

Only a full pass becomes an entry. So an idle log does not grow with each look, and nothing but another
full pass can clear a failure.
"""

import logging
from dataclasses import asdict, replace
from datetime import timedelta
from itertools import islice

from django.conf import settings
from django.db import IntegrityError, transaction

from ledger import clock, jobs
from ledger.access.authorise import SYSTEM
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.alerts import mail_failure
from ledger.append import Draft, append, lock_head
from ledger.checkpoints import head_of
from ledger.findings import Finding, Verification
from ledger.models import Bookmark, Entry, Job
from ledger.proofs.leaves import LeafError, timestamp
from ledger.queues import Queue
from ledger.walk import Walk

__all__ = [
    "MAX_FINDINGS",
    "VERIFY",
    "Finding",
    "Verification",
    "last_verification",
    "verify",
    "verify_and_record",
    "verify_when_due",
]

logger = logging.getLogger(__name__)

MAX_FINDINGS = 20
RETRY_FAILED_AFTER = timedelta(hours=1)
# More new entries than this are left to a job, whose lease keeps a second pass from starting beside it.
MAX_BACKLOG = 200_000


def verify(firm: Firm) -> Verification:
    """A full pass. The first finding names the first bad entry."""
    return _result(Walk(firm))


def verify_and_record(firm: Firm, actor: str) -> Verification:
    return _record(firm, actor, _full_pass(firm))


def _run(job: Job) -> None:
    found = _full_pass(job.firm)
    with firm_scope(job.firm):
        _record(job.firm, job.actor, found)
        jobs.finish(job, {"ok": found.ok})


VERIFY = jobs.register(jobs.Kind("verify", _run, queue=Queue.BULK))


def verify_when_due(firm: Firm) -> None:
    """Beat's visit: checks what is new, and starts a full pass if one is due or anything is amiss."""
    with firm_scope(firm):
        mark = Bookmark.objects.get_or_create(firm=firm)[0]
        opened_at = Entry.objects.filter(firm=firm, index=0).values_list("time", flat=True).first()
    mail_failure(firm)
    period = timedelta(seconds=settings.FULL_VERIFY_EVERY_S)
    if mark.findings:
        period = min(period, RETRY_FAILED_AFTER)
    last_full = mark.full_pass_at or opened_at
    due = last_full is None or not timedelta(0) <= clock.now() - last_full < period
    if due or (not mark.findings and not _check_new_entries(firm, mark)):
        with firm_scope(firm):
            lock_head(firm)
            if not Job.objects.filter(firm=firm, kind=VERIFY.name, ended_at=None).exists():
                jobs.submit(firm, VERIFY, SYSTEM, {})


def last_verification(firm: Firm) -> Verification | None:
    """The last full pass if it failed; otherwise the last pass of either sort."""
    with firm_scope(firm):
        entry = Entry.objects.filter(firm=firm, kind="log.verified").order_by("index").last()
        mark = Bookmark.objects.filter(firm=firm).first()
    recorded = _recorded_in(entry) if entry else None
    if mark is None or mark.checked_at is None or (recorded and not recorded.ok):
        return recorded
    findings = tuple(Finding(**finding) for finding in mark.findings)
    noted = Verification(mark.size, mark.signed_size, findings, timestamp(mark.checked_at))
    return recorded if recorded and noted.ok and recorded.time >= noted.time else noted


def _result(walk: Walk) -> Verification:
    findings = tuple(islice(walk.findings(), MAX_FINDINGS))
    return Verification(walk.head.size, walk.signed_size, findings)


def _check_new_entries(firm: Firm, mark: Bookmark) -> bool:
    if head_of(firm).size - mark.signed_size > MAX_BACKLOG:
        return False
    walk = Walk(firm, from_bookmark=True)
    if next(walk.findings(), None):
        return False
    with firm_scope(firm):
        Bookmark.objects.filter(firm=firm, findings=[], size__lte=walk.head.size).update(
            checked_at=clock.now(), **_reached(walk)
        )
    return True


def _full_pass(firm: Firm) -> Verification:
    """Raises the alarm before the result is appended, since a damaged log may take no more entries."""
    walk = Walk(firm)
    found, now = _result(walk), clock.now()
    noted = {"checked_at": now, "full_pass_at": now, "findings": list(map(asdict, found.findings))}
    with firm_scope(firm):
        Bookmark.objects.update_or_create(
            firm=firm, defaults=noted | (_reached(walk) | {"mailed": False} if found.ok else {})
        )
        for audit in walk.false_tallies:
            audit.mend()
    if not found.ok:
        first = found.findings[0]
        logger.error("The log of %s fails verification at entry %d: %s", firm.slug, first.index, first.detail)
        mail_failure(firm)
    return found


def _reached(walk: Walk) -> dict[str, object]:
    return {"size": walk.head.size, "signed_size": walk.signed_size, "checkpoint": walk.checkpoint}


def _record(firm: Firm, actor: str, found: Verification) -> Verification:
    facts = {"ok": found.ok, "size": found.size, "signed_size": found.signed_size}
    draft = Draft("log.verified", facts | {"findings": list(map(asdict, found.findings))})
    try:
        with transaction.atomic():
            entry = append(firm, actor, draft)
    except (IntegrityError, ValueError):
        if found.ok:
            raise
        logger.error("The log of %s is too damaged to take the entry that says so", firm.slug)
        return found
    return replace(found, time=timestamp(entry.time))


def _recorded_in(entry: Entry) -> Verification:
    try:
        leaf = entry.parsed
        findings = tuple(Finding(**finding) for finding in leaf.facts["findings"])
        return Verification(leaf.facts["size"], leaf.facts["signed_size"], findings, leaf.time)
    except (LeafError, KeyError, TypeError):
        return Verification(entry.index, 0, (Finding("leaf", entry.index, "The entry is not a leaf."),))
