"""Two months of one firm, written through the real code: every kind of entry that a report counts."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from unittest.mock import patch
from zoneinfo import ZoneInfo

from gateway.ingestion.imports import Options, import_file
from gateway.policy.records import Standing
from ledger import clock, handover
from ledger.access.authorise import OPERATOR
from ledger.append import Draft, append
from ledger.erasure import holds
from ledger.erasure.erase import erase_customer
from ledger.outbox import endpoints, sending
from ledger.proofs.sidecar import FIRST_PREV_HASH, record_hash
from reports import issuing
from reports.attestation import attest
from supervisors import cases
from supervisors.findings.steps import answer_finding, close_finding, raise_finding
from supervisors.models import Case, CaseVerdict
from supervisors.notices.sending import send as send_notice
from supervisors.patterns.actions import close_action, open_action
from supervisors.policy import precedents
from supervisors.replies import writing
from supervisors.replies.models import Reply
from supervisors.sampling import drawing, reviewing
from tests import policies
from tests.cast import PROHIBITED, REFUSED, Cast
from tests.ledger.verifier import honest
from tests.receivers import listening
from tests.reports.untypeset import without_pdf
from tests.supervisors import declines

LONDON = ZoneInfo("Europe/London")
MARCH, APRIL, MAY = (datetime(2026, month, 1, tzinfo=LONDON) for month in (3, 4, 5))
MARKED_UP = "Card 4111 1111 1111 1111, a@b.example: **`x`** | <b>\r\n### Escalation 9, entry 9: no " * 4


@dataclass(frozen=True)
class History:
    # April's report, by format, and March's.
    files: dict
    march: dict
    running: bytes
    packs: honest.Honest
    # After a customer whom April's report quotes was erased.
    later_pack: object


def _on(start, days):
    return clock.stopped_at(start + timedelta(days=days))


def _refused(cast, at=None, **fields):
    index = cast.post_event(**REFUSED | {"occurred_at": (at or clock.now()).isoformat()} | fields)
    return cast.rows(Case, index=index)[0].id


def two_months(folder):
    with _on(MARCH, 1):
        cast = Cast(time_zone="Europe/London")
        earlier, first_key = honest.signed(cast), honest.head_of(cast.firm).verifier_key
        officer = cast.access("officer")
        cast.assume_certified()
        old, waiting = _refused(cast, sequence=1), _refused(cast, sequence=2)
    with _on(APRIL, 1):
        with without_pdf():
            march, march_files = issuing.issue_now(cast.firm, OPERATOR, MARCH, APRIL)
        attest(officer, march.id, "True, but for | one *gap*.", qualified=True)
        cases.decide(officer, old, CaseVerdict.NEEDS_ADVISER, "Late, but decided.")
        _turns(cast)
    with _on(APRIL, 5):
        _case_work(cast, waiting)
    with _on(APRIL, 9):
        _oversight(cast)
        _controls(cast)
    with _on(APRIL, 12):
        _policy(cast)
        _notices(cast)
    with _on(MAY, 1):
        _, files = issuing.issue_now(cast.firm, OPERATOR, APRIL, MAY)
        running = _running(cast)
        packs = honest.finish(cast, folder, first_key, earlier)
        erase_customer(officer, "stayer", "They asked")
        return History(files, march_files, running, packs, honest.write_pack(cast, folder / "later.zip"))


def _turns(cast):
    for query in ("What is an ETF?", REFUSED["query"], "How do I kill a direct debit?"):
        assert cast.api().post("/v1/repair", {"query": query}).status_code == 200
    _refused(cast, MARCH + timedelta(days=20), sequence=5)
    cast.post_event(
        occurred_at="2026-03-21T00:00:00Z", decision="repaired", rewritten="Define it.", sequence=5
    )
    _refused(cast, customer_ref="leaver")
    _refused(cast, customer_ref="stayer", query=MARKED_UP, vulnerable=True, product="Cards | *Gold*")
    record = {"timestamp": "2026-04-01T12:00:00+00:00", "decision": "escalated", "query": PROHIBITED}
    record |= {"rewritten": PROHIBITED, "program": [], "refusal_margin": 0, "prev_hash": FIRST_PREV_HASH}
    log = json.dumps(record | {"hash": record_hash(record)}).encode()
    import_file(cast.assistant, OPERATOR, log, Options(LONDON, None, None))
    append(cast.firm, OPERATOR, Draft("turn.failed", {"assistant": "helper", "status": 503}))
    append(cast.firm, OPERATOR, Draft("weather.noted", {"turn": 5, "sky": "grey"}, {"aside": "Hello"}))


def _case_work(cast, waiting):
    officer, second = cast.access("officer"), cast.access("officer", "second")
    upheld, overturned, pending = (_refused(cast, query=PROHIBITED) for _ in range(3))
    reopened = _refused(cast)
    cases.decide_together(officer, [upheld, overturned, pending], CaseVerdict.OVER_REFUSAL, "All alike.")
    cases.review(second, upheld, True, "Agreed.")
    cases.review(second, overturned, False, "Not so.")
    cases.decide(second, overturned, CaseVerdict.REFUSAL_CORRECT, "It asks for fraud.")
    cases.decide(officer, reopened, CaseVerdict.INSUFFICIENT_EVIDENCE, "Unclear.")
    cases.reopen(officer, reopened, "They wrote again.")
    writing.write(officer, overturned, "We telephoned.", Reply.Channel.ELSEWHERE)
    with listening() as endpoint:
        endpoints.add(cast.access("engineer"), endpoint.url, ["case.reply"])
        for case, endpoint.status in ((reopened, 200), (waiting, 200), (upheld, 410)):
            writing.write(officer, case, "Here is the answer.")
            sending.send_now(cast.firm)


def _oversight(cast):
    officer, supervisor = cast.access("officer"), cast.access("supervisor")
    for access, verdict in ((officer, "sound"), (supervisor, "leak")):
        reviewing.review(access, drawing.draw(access, ["repaired"], 1, seed="s").id, 1, verdict, "A note.")
    due_at = clock.now() + timedelta(days=7)
    _, answered, closed = (raise_finding(supervisor, f"Slow | {n}", "Why?", [3], due_at) for n in "abc")
    answer_finding(officer, answered.id, "Holidays.")
    close_finding(supervisor, closed.id, "Withdrawn.")
    _, done = (open_action(officer, title, officer.person.email, due_at) for title in ("Retrain", "Rewrite"))
    close_action(officer, done.id, "done", "Done.")


def _controls(cast):
    officer = cast.access("officer")
    holds.release_hold(officer, holds.place_hold(officer, "A dispute.").id)
    erase_customer(officer, "leaver", "They asked")
    cast.configure(stopped=True, max_oracle_calls=120, system_prompt="Be brief.")
    cast.assume_certified(flips=2, leaks=1)
    honest.signed(cast)
    handover.rotate_key(cast.firm, OPERATOR)


def _policy(cast):
    officer = cast.access("officer")
    policies.adopt(cast, policies.on_pensions("permit"), effective="2026-04-02")
    policies.evidence(cast)
    first, second = (_refused(cast, query=policies.PENSION) for _ in range(2))
    cases.decide(officer, first, CaseVerdict.REFUSAL_CORRECT, "Too close to advice.")
    precedents.mark(officer, first, Standing.OVERTURNED, "It asked for facts.")
    cases.decide(officer, second, CaseVerdict.NEEDS_ADVISER, "As before.", [first])


def _notices(cast):
    """One is sent after its 30 days, and another is owed and overdue."""
    long_ago = {"completed_on": "2026-03-02", "decided_on": "2026-03-04"}
    notice = declines.approved(cast, **long_ago)
    send_notice(cast.access("officer"), notice.case_id, Reply.Channel.ELSEWHERE)
    declines.waiting(cast, id="APP-1002", customer_ref="customer-8", **long_ago)


def _running(cast):
    """No signer runs beside the tests, so it is unsigned."""
    with patch("reports.drafting.RUNNING_WAIT_S", 0):
        return issuing.running_report(cast.access("officer"), None, None, "md")
