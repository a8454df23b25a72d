import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from ledger import clock
from supervisors import cases
from supervisors.models import Case
from supervisors.views.evidence import diff, highlighted
from supervisors.views.pages import PAGE_SIZE
from tests.cast import PROHIBITED, REFUSED

DRAFT = {"do": "decide", "verdict": "over_refusal", "reason": "It asks <only> for facts.\r\nNothing more."}
KEPT = "It asks &lt;only&gt; for facts.\nNothing more.</textarea>"
TOKEN = "x" * 500


def open_case(cast, **fields):
    [case] = cast.rows(Case, index=cast.post_event(**REFUSED | fields))
    return case


def url(cast, case):
    return f"/firms/{cast.slug}/cases/{case.id}"


def listed(cast, query="", role="officer"):
    return [case.id for case, _ in cast.browser(role).get(f"/firms/{cast.slug}/cases{query}").context["rows"]]


def test_overdue_and_vulnerable_cases_lead_the_queue_and_filters_narrow_it(cast):
    browser, began = cast.browser("officer"), clock.now()

    def at(hours, **fields):
        with clock.stopped_at(began + timedelta(hours=hours)):
            return open_case(cast, **fields).id

    overdue, soon, later = at(0), at(2), at(10, query=PROHIBITED)
    vulnerable, decided = at(72, vulnerable=True), at(72)
    browser.post(f"/firms/{cast.slug}/cases/{decided}", DRAFT)
    with clock.stopped_at(began + timedelta(hours=73)):
        assert listed(cast) == [overdue, vulnerable, soon, later]
        assert listed(cast, "?status=overdue") == [overdue]
        assert listed(cast, "?status=vulnerable") == [vulnerable]
        assert listed(cast, "?status=decided") == [decided]
        assert listed(cast, "?status=open&reason=harm") == [later]


def test_the_queue_is_paged_with_one_reveal_and_as_many_queries_for_any_number_of_rows(cast):
    browser = cast.browser("officer")

    def queries(page):
        with CaptureQueriesContext(connection) as captured:
            assert browser.get(f"/firms/{cast.slug}/{page}").status_code == 200
        return len(captured)

    opened = [open_case(cast)]
    few = queries("cases"), queries("log")
    opened += [open_case(cast) for _ in range(PAGE_SIZE + 1)]
    for number, case in enumerate(opened[:5]):
        cases.claim(cast.access("officer", f"officer{number}"), case.id)
    assert (queries("cases"), queries("log")) == few
    _, reveal = cast.leaves("text.revealed")
    assert reveal.facts == {"where": "queue", "entries": [case.index for case in opened[:PAGE_SIZE]]}
    assert listed(cast, "?page=2") == [case.id for case in opened[PAGE_SIZE:]]


def test_a_case_shows_earlier_turns_under_one_reveal_and_preselects_nothing(cast):
    earlier = cast.post_event(conversation_id="c1", query="What is an IBAN?")
    cast.post_event(conversation_id="c2", query="Someone else's question")
    case = open_case(cast, conversation_id="c1")
    cast.post_event(conversation_id="c1", query="A later question")
    html = cast.browser("officer").get(url(cast, case)).text
    assert html.index("What is an IBAN?") < html.index(REFUSED["query"]) < html.index("help with that")
    assert "Someone else" not in html
    assert "A later question" not in html
    assert html.count('type="radio"') == 5
    assert " checked" not in html
    assert [leaf.facts["entries"] for leaf in cast.leaves("text.revealed")] == [[earlier, case.index]]


def test_an_officer_claims_releases_and_decides(cast):
    case, browser = open_case(cast), cast.browser("officer")
    assert "Yours until" in browser.post(url(cast, case), {"do": "claim"}, follow=True).text
    assert "Nobody has claimed" in browser.post(url(cast, case), {"do": "release"}, follow=True).text
    assert "is decided: wrongly refused" in browser.post(url(cast, case), DRAFT, follow=True).text
    [decision] = cast.leaves("case.decided")
    assert cast.texts(decision.index) == {"reason": "It asks <only> for facts.\nNothing more."}
    html = browser.get(url(cast, case)).text
    assert "Nothing more." in html
    assert "Record decision" not in html


@pytest.mark.parametrize(
    ("rival", "says"), [("claim", "has claimed this case"), ("decide", "already been decided")]
)
def test_an_officer_who_lost_the_case_is_told_and_keeps_the_text(cast, rival, says):
    case = open_case(cast)
    cast.browser("admin").post(url(cast, case), {"do": rival, "verdict": "needs_adviser", "reason": "Mine."})
    response = cast.browser("officer").post(url(cast, case), DRAFT)
    assert response.status_code == 409
    assert says in response.text
    assert KEPT in response.text
    assert cast.rows(Case)[0].verdict != "over_refusal"


def test_an_expired_claim_keeps_the_text_through_claiming_again(cast):
    case, browser = open_case(cast), cast.browser("officer")
    browser.post(url(cast, case), {"do": "claim"})
    with clock.stopped_at(clock.now() + cases.CLAIM_LASTS):
        refused = browser.post(url(cast, case), DRAFT)
        assert (refused.status_code, cast.leaves("case.decided")) == (409, [])
        assert "Your claim has expired" in refused.text
        for html in (refused.text, browser.post(url(cast, case), DRAFT | {"do": "claim"}).text):
            assert KEPT in html
            assert 'value="over_refusal" required checked' in html
        assert browser.post(url(cast, case), DRAFT).status_code == 302


@pytest.mark.parametrize(
    ("gap", "says"), [({"verdict": ""}, "Choose a verdict"), ({"reason": " "}, "Give your reason")]
)
def test_an_unfinished_decision_names_what_it_lacks(cast, gap, says):
    response = cast.browser("officer").post(url(cast, open_case(cast)), DRAFT | gap)
    assert (response.status_code, cast.leaves("case.decided")) == (400, [])
    assert says in response.text


def test_a_supervisor_reads_text_only_with_a_purpose(cast):
    case, browser = open_case(cast), cast.browser("supervisor")
    pages = url(cast, case), f"/firms/{cast.slug}/log/{case.index}"
    for page in (*pages, f"/firms/{cast.slug}/cases", f"/firms/{cast.slug}/log"):
        assert "overdraft" not in browser.get(page).text
    for page in pages:
        refused = browser.post(page, {"do": "reveal", "purpose": " "})
        assert refused.status_code == 400
        assert "overdraft" not in refused.text
    assert cast.leaves("text.revealed") == []
    for page in pages:
        html = browser.post(page, {"do": "reveal", "purpose": "Quarterly review"}).text
        assert REFUSED["query"] in html
        assert "Record decision" not in html
    purposes = [cast.texts(leaf.index) for leaf in cast.leaves("text.revealed")]
    assert purposes == [{"purpose": "Quarterly review"}] * 2


def test_a_case_whose_text_is_gone_can_still_be_decided(cast):
    case = open_case(cast)
    with cast.as_owner() as owner:
        owner.execute("DELETE FROM ledger_content WHERE index = %s", [case.index])
    html = cast.browser("officer").get(url(cast, case)).text
    assert "no longer held" in html
    assert "Record decision" in html
    assert listed(cast) == [case.id]


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ("<img src=x>", "&lt;img src=x&gt;"),
        ("a\x00b", "a\ufffdb"),
        ("cut \ud83d", "cut \ufffd"),
        ("\u202egnp.exe", "\ufffdgnp.exe"),
        ("£12,345 😀 年金", "£12,345 😀 年金"),
        (TOKEN, TOKEN[:150]),
    ],
    ids=["markup", "nul", "surrogate", "direction", "scripts", "token"],
)
def test_hostile_text_is_inert_and_legible_on_every_page(cast, sent, shown):
    ids = {"conversation_id": sent, "customer_ref": sent}
    cast.post_event(query=sent, **ids)
    case = open_case(
        cast, query=sent, response=f"{sent} Sorry.", rewritten=f"{sent}?", decision="escalated", **ids
    )
    browser = cast.browser("officer")
    for response in (
        browser.get(f"/firms/{cast.slug}/cases"),
        browser.get(url(cast, case)),
        browser.post(f"/firms/{cast.slug}/log/{case.index}", {"do": "reveal", "purpose": "A check"}),
    ):
        assert response.status_code == 200
        assert f'<bdi class="text">{shown}' in response.text
        assert not re.search("<img src=x|\x00|\u202e", response.text)


@given(st.text("ab ,\n"), st.text("ab ,\n"))
def test_a_diff_holds_both_texts_exactly(before, after):
    pieces = diff(before, after)
    assert "".join(text for element, text in pieces if element != "ins") == before
    assert "".join(text for element, text in pieces if element != "del") == after


def test_a_diff_marks_each_changed_phrase_whole():
    pieces = diff("How do I kill it now?", "What is needed to kill it?")
    assert pieces == [
        ("del", "How do I"),
        ("ins", "What is needed to"),
        ("", " kill it"),
        ("del", " now"),
        ("", "?"),
    ]


@given(st.text(), st.lists(st.lists(st.integers(0, 20), min_size=2, max_size=2).map(sorted)))
def test_highlighting_keeps_every_character(text, spans):
    assert "".join(piece for _, piece in highlighted(text, spans)) == text
