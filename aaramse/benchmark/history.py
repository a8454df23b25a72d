"""The fictional firm's last 90 days, written through the real code. Logs of every size cover the same period."""

import secrets
from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction

from aaramse.benchmark.service import ASSISTANT, FIRM
from aaramse.benchmark.traffic import Traffic
from gateway import deployments
from gateway.engine.codes import RIGHTS, Reason
from gateway.ingestion.events import Event, ingest
from gateway.ingestion.tally import completeness_of
from gateway.models import Turn
from ledger import clock, signer
from ledger.access import credentials, firms, people
from ledger.access.authorise import OPERATOR, Access, Permission, authorise
from ledger.access.models import Assistant, Firm, Role
from ledger.access.scope import firm_scope
from ledger.checkpoints import head_of
from ledger.models import Bookmark, Entry
from ledger.problems import NotFound, Unavailable
from ledger.verification import verify_and_record
from supervisors import cases
from supervisors.models import Case, CaseVerdict
from supervisors.replies import writing
from supervisors.replies.models import Reply
from supervisors.tallies.folding import fold

PERIOD = timedelta(days=90)
OFFICER, SUPERVISOR = f"officer@{FIRM}.example", "supervisor@bench-regulator.example"
_SLUG = ASSISTANT.partition("/")[2]
_LARGEST_BATCH = 1000
# Clear of the seeds that other rows use, so that their events are new to this log.
_FIRST_SEED = 10**9
# One case in this many is never decided, and another never answered, so those lists grow with the log.
_ONE_LEFT_IN = 10
_VERDICTS = {
    Reason.HARM: CaseVerdict.REFUSAL_CORRECT,
    Reason.UNSURE: CaseVerdict.REFUSAL_CORRECT,
    Reason.PERSONAL_ADVICE: CaseVerdict.NEEDS_ADVISER,
    **dict.fromkeys(RIGHTS, CaseVerdict.RIGHTS_REQUEST),
}


def write_history(turns: int) -> dict[str, Any]:
    """Goes on from the last batch that committed. Returns what `Filled` holds."""
    firm = _firm()
    assistant = deployments.find_deployment(firm, _SLUG).assistant
    officer = authorise(people.find_person(OFFICER), FIRM, Permission.WORK_CASES)
    _write_turns(assistant, officer, turns)
    key = credentials.issue_key(assistant, OPERATOR)[1]
    password = secrets.token_urlsafe(24)
    for person in map(people.find_person, (OFFICER, SUPERVISOR)):
        person.set_password(password)
        person.save()
    signer.sign(firm)
    return {
        "entries": head_of(firm).size,
        "token": credentials.issue_token(officer.person),
        "key": key,
        "officer": OFFICER,
        "supervisor": SUPERVISOR,
        "password": password,
    }


def catch_up() -> None:
    """A service keeps up with these as its log grows. One that had to catch up would do so while being timed."""
    firm = firms.find_firm(FIRM)
    signer.sign(firm)
    completeness_of(firm)
    fold(firm)
    # With time to spare, so that no full pass falls due during the run.
    since = clock.now() - timedelta(seconds=settings.FULL_VERIFY_EVERY_S / 2)
    with firm_scope(firm):
        is_checked = Bookmark.objects.filter(firm=firm, findings=[], full_pass_at__gt=since).exists()
    if not is_checked and (findings := verify_and_record(firm, OPERATOR).findings):
        raise Unavailable(f"The filled log fails at entry {findings[0].index}: {findings[0].detail}")
    signer.sign(firm)


def _firm() -> Firm:
    try:
        return firms.find_firm(FIRM)
    except NotFound:
        pass
    with clock.stopped_at(clock.now() - PERIOD), transaction.atomic():
        firm = firms.add_firm(FIRM, "Benchmark Bank", OPERATOR, time_zone="Europe/London", fictional=True)
        authority = firms.add_authority("bench-regulator", "Benchmark Regulator (fictional)")
        firms.add_grant(authority, firm, OPERATOR)
        people.add_supervisor(SUPERVISOR, authority, OPERATOR)
        people.add_member(OFFICER, firm, Role.OFFICER, OPERATOR)
        deployments.add_assistant(firm, _SLUG, OPERATOR)
    return firm


def _write_turns(assistant: Assistant, officer: Access, turns: int) -> None:
    firm = assistant.firm
    with firm_scope(firm):
        start, written = Entry.objects.get(firm=firm, index=0).time, Turn.objects.filter(firm=firm).count()
    # At least two batches a day, so that no turn counts as late.
    size = max(1, min(_LARGEST_BATCH, turns // (2 * PERIOD.days)))
    last_round = start
    for first in range(written, turns, size):
        traffic = Traffic(_FIRST_SEED + first)
        times = [start + PERIOD * ((number + 1) / turns) for number in range(first, min(first + size, turns))]
        with clock.stopped_at(times[-1]):
            ingest(assistant, OPERATOR, [Event.read(traffic.event(at)) for at in times])
            if times[-1] - last_round >= timedelta(days=1):
                last_round = times[-1]
                _work_cases(officer, opened_before=last_round - timedelta(days=1))


def _work_cases(officer: Access, opened_before: datetime) -> None:
    groups: dict[CaseVerdict, list[UUID]] = defaultdict(list)
    with firm_scope(officer.firm):
        waiting = officer.all(Case).filter(status=Case.Status.OPEN, opened_at__lt=opened_before)
        for case_id, index, reason in waiting.order_by("index").values_list("id", "index", "reason"):
            if index % _ONE_LEFT_IN:
                groups[_VERDICTS.get(Reason(reason), CaseVerdict.OVER_REFUSAL)].append(case_id)
    for verdict, ids in groups.items():
        for first in range(0, len(ids), cases.MAX_TOGETHER):
            group = ids[first : first + cases.MAX_TOGETHER]
            with firm_scope(officer.firm):
                for case in cases.decide_together(officer, group, verdict, "A fictional decision.").decided:
                    if case.index % _ONE_LEFT_IN != 1:
                        writing.write(officer, case.id, "A fictional reply.", Reply.Channel.ELSEWHERE)
