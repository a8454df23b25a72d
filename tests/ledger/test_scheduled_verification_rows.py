"""What the full pass finds beside the leaves: the rows that queries use, and text that is gone."""

import threading

import pytest
from django.db import connection

from ledger import reading
from ledger.access.authorise import OPERATOR
from ledger.append import Draft, append
from ledger.models import Content
from ledger.text_checks import TextChecks
from ledger.verification import verify
from supervisors import cases
from supervisors.models import Case, CaseVerdict
from tests.cast import REFUSED
from tests.ledger.logs import grow

OPEN, DECIDED = "status = 'open' AND claimed_by_id IS NULL", "status = 'decided'"
NEW_CASE = (
    "INSERT INTO supervisors_case (id, firm_id, index, reason, vulnerable, status, opened_at, due_at, verdict) "
    "SELECT gen_random_uuid(), firm_id, {}, reason, false, 'open', opened_at, due_at, '' FROM supervisors_case LIMIT 1"
)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    """So that a turn, its case and its decision fall in different chunks."""
    monkeypatch.setattr(reading, "CHUNK", 3)


@pytest.fixture
def worked(cast):
    """A log with an open, a claimed and a decided case."""
    cast.post_event(customer_ref="c-1")
    for _ in range(3):
        cast.post_event(**REFUSED)
    _, claimed, decided = cast.rows(Case)
    cases.claim(cast.access("officer"), claimed.id)
    cases.decide(cast.access("officer"), decided.id, CaseVerdict.OVER_REFUSAL, "It was information.")
    grow(cast, 0)
    assert verify(cast.firm).findings == ()
    return cast


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("DELETE FROM gateway_turn WHERE decision = 'passthrough'", "turn's row is missing"),
        ("UPDATE gateway_turn SET reason = 'x', occurred_at = now()", "in: occurred_at, reason"),
        ("UPDATE gateway_turn SET localised = true", "in: localised"),
        ("UPDATE access_assistant SET slug = 'other'", "in: assistant"),
        ("UPDATE gateway_turn SET index = 0 WHERE decision = 'passthrough'", "is not a turn"),
        ("UPDATE ledger_content SET customer = NULL", "another customer"),
        (f"DELETE FROM supervisors_case WHERE {OPEN}", "case's row is missing"),
        ("UPDATE supervisors_case SET due_at = due_at + '1 day', reason = 'x'", "in: reason, due_at"),
        ("UPDATE supervisors_case SET opened_at = now(), vulnerable = true", "in: opened_at, vulnerable"),
        (f"UPDATE supervisors_case SET status = 'decided', verdict = 'x' WHERE {OPEN}", "in: status"),
        (f"UPDATE supervisors_case SET verdict = 'refusal_correct' WHERE {DECIDED}", "in: verdict"),
        (f"UPDATE supervisors_case SET decided_at = opened_at WHERE {DECIDED}", "in: decided_at"),
        (f"UPDATE supervisors_case SET status = 'open', verdict = '' WHERE {DECIDED}", "in: status"),
        ("UPDATE supervisors_case SET claim_expires_at = claim_expires_at + '1 year'", "in: claim"),
        (NEW_CASE.format(0), "not an escalated turn"),
        (NEW_CASE.format(999), "names no entry"),
    ],
)
def test_a_row_that_is_deleted_altered_or_made_up_is_found(worked, statement, said):
    with worked.as_owner() as owner:
        assert owner.execute(statement).rowcount
    findings = verify(worked.firm).findings
    assert {found.check for found in findings} == {"columns"}
    assert any(said in found.detail for found in findings), findings


def meanwhile(monkeypatch, step, work):
    """Commits `work` on another connection just after the pass first does `step`."""
    real, waiting = getattr(TextChecks, step), [work]

    def hooked(*arguments):
        real(*arguments)
        if waiting:
            other = threading.Thread(target=lambda: (waiting.pop()(), connection.close()))
            other.start()
            other.join()

    monkeypatch.setattr(TextChecks, step, hooked)


def test_work_that_commits_during_the_pass_raises_no_alarm(worked, monkeypatch):
    def work():
        worked.post_event(**REFUSED)
        for case in worked.rows(Case, status="open"):
            cases.decide(worked.access("officer"), case.id, CaseVerdict.REFUSAL_CORRECT, "It was advice.")

    meanwhile(monkeypatch, "load", work)
    assert verify(worked.firm).findings == ()
    assert len(worked.rows(Case, status="decided")) == 4


@pytest.mark.parametrize("step", ["_read_erasures", "load"])
def test_an_erasure_that_commits_during_the_pass_raises_no_alarm(cast, monkeypatch, step):
    api, index = cast.api("officer"), cast.post_event(customer_ref="c-1")
    monkeypatch.setattr(reading, "CHUNK", 100)
    meanwhile(
        monkeypatch,
        step,
        lambda: api.post(f"{cast.url}/erasures", {"customer_ref": "c-1", "reason": "Asked."}),
    )
    assert verify(cast.firm).findings == ()
    assert cast.rows(Content, index=index) == []
    assert verify(cast.firm).findings == ()


@pytest.mark.parametrize(
    ("named_first", "deleted", "checks"),
    [(False, True, []), (True, True, ["seals"]), (False, False, ["erasure"])],
)
def test_text_must_be_gone_exactly_when_a_later_erasure_names_it(cast, named_first, deleted, checks):
    index = grow(cast) + named_first
    drafts = [
        Draft("test.note", {}, {"note": "words"}),
        Draft("text.erased", {"entries": [index, "x", -1, 10**9], "basis": "request"}),
    ]
    for draft in reversed(drafts) if named_first else drafts:
        append(cast.firm, OPERATOR, draft)
    if deleted:
        with cast.as_owner() as owner:
            owner.execute("DELETE FROM ledger_content WHERE index = %s", [index])
    assert [(found.check, found.index) for found in verify(cast.firm).findings] == [
        (c, index) for c in checks
    ]
