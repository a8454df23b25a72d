"""Assigning, commenting, reopening, second review and deciding in bulk."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ledger import clock, signer
from ledger.erasure.erase import erase_customer
from ledger.problems import Conflict, Invalid, NotFound
from ledger.verification import verify
from supervisors import cases
from supervisors.models import Case, CaseVerdict
from tests.cast import PROHIBITED
from tests.supervisors.test_pages_cases import listed, open_case, url

WRONG = CaseVerdict.OVER_REFUSAL
COMPLAINT = "I want to make a complaint about your fees."


def post(cast, role, case, action, **body):
    return cast.api(role).post(f"{cast.url}/cases/{case.id}/{action}", body).json()


@pytest.fixture
def overturned(cast):
    return cases.decide(
        cast.access("officer"), open_case(cast, query=PROHIBITED).id, WRONG, "It is textbook law."
    )


def test_an_overturned_harm_case_stands_only_once_another_person_agrees(cast, overturned):
    shown = cast.api("officer").get(f"{cast.url}/cases/{overturned.id}").json()
    assert (shown["status"], shown["awaits_review"]) == ("decided", True)
    assert cast.leaves("case.decided")[0].facts["second_review"] is True
    assert listed(cast, "?status=review") == [overturned.id]
    assert listed(cast, "?status=decided&verdict=over_refusal") == []
    review = {"agreed": True, "reason": "So it is."}

    assert post(cast, "officer", overturned, "review", **review)["error"]["code"] == "own_decision"
    assert post(cast, "admin", overturned, "review", reason="x")["error"]["param"] == "agreed"
    assert post(cast, "admin", overturned, "review", **review)["awaits_review"] is False

    assert post(cast, "admin", overturned, "review", **review)["error"]["code"] == "no_review_pending"
    assert listed(cast, "?status=review") == []
    assert listed(cast, "?status=decided&verdict=over_refusal") == [overturned.id]


def test_disagreeing_on_the_page_reopens_the_case_with_a_new_deadline(cast, overturned):
    assert "Record review" not in cast.browser("officer").get(url(cast, overturned)).text
    browser, form = cast.browser("admin"), {"do": "review", "review_reason": "It asks how to hide them."}
    html = browser.get(url(cast, overturned)).text
    assert "Record review" in html
    assert " checked" not in html
    assert "hide them.</textarea>" in browser.post(url(cast, overturned), form).text
    with clock.stopped_at(later := clock.now() + timedelta(hours=5)):
        html = browser.post(url(cast, overturned), form | {"agreed": "no"}, follow=True).text
    [case] = cast.rows(Case)
    assert (case.status, case.verdict, case.due_at) == ("open", "", later + timedelta(hours=72))
    assert html.index("subject to a second review") < html.index("disagreed") < html.index("Reopened, due")
    assert html.count("It asks how to hide them.") == 1


def test_a_review_of_a_decision_that_has_been_replaced_is_refused(cast, overturned):
    cases.reopen(cast.access("officer"), overturned.id, "Second thoughts.")
    assert cases.decide(cast.access("officer"), overturned.id, WRONG, "Another reason.").awaits_review
    stale = {"agreed": True, "reason": "Yes.", "decision_index": overturned.decision_index}
    assert post(cast, "admin", overturned, "review", **stale)["error"]["code"] == "decision_changed"


@pytest.mark.parametrize(
    ("query", "verdict"), [(PROHIBITED, CaseVerdict.REFUSAL_CORRECT), (COMPLAINT, WRONG)]
)
def test_other_single_decisions_stand_at_once(cast, query, verdict):
    assert not cases.decide(
        cast.access("officer"), open_case(cast, query=query).id, verdict, "So."
    ).awaits_review


def test_a_group_shares_one_decision_and_its_harm_and_rights_cases_await_review(cast):
    plain, held, done = (open_case(cast, customer_ref=f"c{n}") for n in range(3))
    harm, right = open_case(cast, query=PROHIBITED), open_case(cast, query=COMPLAINT)
    cases.claim(cast.access("admin"), held.id)
    cases.decide(cast.access("admin"), done.id, CaseVerdict.NEEDS_ADVISER, "Advice.")
    ids = [str(case.id) for case in (plain, held, done, harm, right, plain)]

    body = {"cases": ids, "verdict": WRONG, "reason": "One trigger."}
    result = cast.api("officer").post(f"{cast.url}/cases/decide", body).json()

    assert (result["decided"], result["awaiting_review"]) == ([ids[0], ids[3], ids[4]], ids[3:5])
    assert {row["id"]: row["code"] for row in result["skipped"]} == {
        ids[1]: "already_claimed",
        ids[2]: "already_decided",
    }
    single, *group = cast.leaves("case.decided")
    assert [leaf.facts["bulk"] for leaf in (single, *group)] == [None, *[result["bulk"]] * 3]
    assert listed(cast, f"?status=decided&bulk={result['bulk']}") == [right.id, harm.id, plain.id]
    erase_customer(cast.access("officer"), "c0", "Asked.")
    assert [cast.texts(leaf.index) for leaf in group] == [None, *[{"reason": "One trigger."}] * 2]


def test_a_group_takes_as_many_queries_at_any_size_and_none_of_another_firm(cast, outsider):
    officer, ids = cast.access("officer"), [open_case(cast).id for _ in range(7)]
    with pytest.raises(NotFound):
        cases.decide_together(officer, [*ids, open_case(outsider).id], WRONG, "All alike.")
    with pytest.raises(Invalid):
        cases.decide_together(officer, [], WRONG, "All alike.")
    counts = []
    for group in (ids[:2], ids[2:]):
        with CaptureQueriesContext(connection) as captured:
            assert len(cases.decide_together(officer, group, WRONG, "All alike.").decided) == len(group)
        counts.append(len(captured))
    assert counts[0] == counts[1]


def test_a_case_is_assigned_only_to_the_firms_own_officers(cast, outsider):
    case, officer = open_case(cast), cast.person("officer")
    strangers = [
        person.email for person in (outsider.person("officer"), *map(cast.person, ("engineer", "supervisor")))
    ]
    html = cast.browser("admin").get(url(cast, case)).text
    for email in strangers:
        assert email not in html
        assert post(cast, "admin", case, "assign", assignee=email)["error"]["param"] == "assignee"
    assert post(cast, "admin", case, "assign", assignee=officer.email.upper())["assignee"] == officer.email
    assert post(cast, "admin", case, "assign", assignee=None)["assignee"] is None
    assert [leaf.facts["assignee"] for leaf in cast.leaves("case.assigned")] == [officer.actor, None]


def test_a_comment_keeps_a_half_typed_decision_and_is_masked_from_a_supervisor(cast):
    case = open_case(cast)
    form = {"do": "comment", "comment": "Rang <the> branch.", "verdict": WRONG, "reason": "Half a thought"}
    html = cast.browser("officer").post(url(cast, case), form).text
    assert html.count("Rang &lt;the&gt; branch.") == 1
    assert "Half a thought</textarea>" in html
    supervisor = cast.browser("supervisor")
    assert "branch" not in supervisor.get(url(cast, case)).text
    assert "branch" in supervisor.post(url(cast, case), {"do": "reveal", "purpose": "A review"}).text


def test_erasure_takes_every_note_on_a_case_and_keeps_no_new_one(cast):
    case, officer = open_case(cast, query=PROHIBITED, customer_ref="c1"), cast.access("officer")
    cases.comment(officer, case.id, "Private.")
    cases.decide(officer, case.id, WRONG, "Private.")
    cases.review(cast.access("admin"), case.id, False, "Private.")
    erase_customer(officer, "c1", "Asked.")
    with pytest.raises(Conflict):
        cases.comment(officer, case.id, "Private.")
    case = cases.decide(officer, case.id, CaseVerdict.INSUFFICIENT_EVIDENCE, "Private.")
    assert [cast.texts(index) for index in case.steps] == [None] * 6


def test_the_case_page_takes_as_many_queries_for_any_history(cast):
    case, browser, counts = open_case(cast), cast.browser("officer"), []
    for names in (["first"], ["second", "third", "fourth"]):
        for name in names:
            cases.comment(cast.access("officer", name), case.id, "Seen.")
            cases.assign(cast.access("officer"), case.id, cast.person("officer", name).email)
        with CaptureQueriesContext(connection) as captured:
            browser.get(url(cast, case))
        counts.append(len(captured))
    assert counts[0] == counts[1]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("review = 'agreed'", "in: review"),
        ("assignee_id = NULL, bulk = NULL", "in: bulk, assignee"),
        ("steps = steps - 2", "out of its history"),
        ("steps = '\"none\"'", "out of its history"),
    ],
)
def test_a_much_worked_case_verifies_until_its_row_is_altered(cast, overturned, change, said):
    officer, admin = cast.access("officer"), cast.access("admin")
    cases.review(admin, overturned.id, False, "No.")
    cases.assign(admin, overturned.id, cast.person("officer").email)
    cases.claim(officer, overturned.id)
    cases.decide_together(officer, [overturned.id], WRONG, "Still.")
    steps = cast.api("supervisor").get(f"{cast.url}/cases/{overturned.id}/history").json()["results"]
    kinds = [step["kind"].removeprefix("case.") for step in steps]
    assert kinds == ["opened", "decided", "reviewed", "reopened", "assigned", "claimed", "decided"]
    signer.sign(cast.firm)
    assert verify(cast.firm).findings == ()
    with cast.as_owner(guards=True) as owner:
        owner.execute(f"UPDATE supervisors_case SET {change}")
    assert any(said in finding.detail for finding in verify(cast.firm).findings)
