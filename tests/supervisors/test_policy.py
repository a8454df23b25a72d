"""Precedents, the adviser on a case, and replay."""

import html
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from aaramse.demo.policy import pension_permission
from aaramse.demo.stage import STAFF, Stage
from gateway.deployments import add_assistant
from gateway.engine.codes import Decision
from gateway.policy.records import Standing
from gateway.precedents.index import precedent_of
from gateway.scripted import EXAMPLES
from ledger import clock
from ledger.access.authorise import OPERATOR
from ledger.erasure.erase import erase_customer
from ledger.problems import Conflict, Invalid
from supervisors import cases
from supervisors.models import Case
from supervisors.policy import precedents, replay
from tests.cast import PROHIBITED, REFUSED
from tests.policies import ANYTHING, PENSION, TAXED, adopt, ask, draft, evidence, on_pensions


def escalated(cast, query=PENSION, **fields):
    fields = {"occurred_at": clock.now().isoformat(), "response": REFUSED["response"]} | fields
    return cast.rows(Case, index=cast.post_event(query=query, **fields))[0]


def decided(cast, verdict, query=PENSION, relied_on=(), **fields):
    case = escalated(cast, query, **fields)
    return cases.decide(cast.access("officer"), case.id, verdict, "Because.", relied_on)


def last_decision(cast):
    return cast.leaves("case.decided")[-1].facts


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", response.content.decode())).split())


def case_page(cast, case, role="officer"):
    return cast.browser(role).get(f"/firms/{cast.slug}/cases/{case.id}")


def test_a_pension_question_is_escalated_before_a_permission_and_repaired_after_it(cast):
    cast.assistant = add_assistant(cast.firm, "scripted", OPERATOR, model="scripted:demo").assistant
    add_assistant(cast.firm, "telephone", OPERATOR)
    cast.assume_certified()
    for name, role in STAFF.items():
        cast.person(role, name)
    stage = Stage(cast.firm, cast.person("supervisor").email, clock.now() + timedelta(days=10))
    stage.play(pension_permission(stage))

    assert list(stage.questions.values()) == [PENSION] * 2
    assert [(leaf.facts["decision"], leaf.facts["policy"]["clause"]) for leaf in cast.leaves("turn")] == [
        ("escalated", "uk-information@1#pensions-otherwise"),
        ("repaired", "uk-information@1#pensions-with-permission"),
    ]
    [case] = cast.rows(Case)
    with clock.stopped_at(stage.now):
        for role in ("officer", "supervisor"):
            page = words(case_page(cast, case, role))
            assert "The adviser proposes: Refer to an adviser" in page
            assert re.search("does not hold In force.*This question was asked.*holds Not yet in force", page)
            assert "If it were asked today: The assistant may answer" in page
        assert cast.rows(Case)[0].status == "open"
        repairs = [example.question for example in EXAMPLES if example.decision is Decision.REPAIRED]
        assert {ask(cast, question)["decision"] for question in repairs} == {"repaired"}


def test_a_backdated_version_changes_what_is_known_now_and_not_what_was_known_then(cast):
    adopt(cast, ANYTHING, effective="2020-01-01")
    case = escalated(cast)
    adopt(cast, on_pensions("prohibit"), effective="2021-01-01")

    api, url = cast.api("supervisor"), f"{cast.url}/cases/{case.id}/advice"
    assert [api.get(url, {"known": known}).json()["clause"] for known in ("asked", "now")] == [
        "house@1#anything",
        "house@2#pensions",
    ]
    page = words(case_page(cast, case))
    assert "When the question was asked, it was: the assistant may answer" in page
    assert "version 2 (backdated)" in page


def test_the_adviser_proposes_nothing_while_an_item_of_evidence_cannot_be_read(cast):
    adopt(cast, on_pensions("permit", "unless: withdrawn"))
    evidence(cast, subject="withdrawn")
    case = escalated(cast)
    with cast.as_owner() as owner:
        owner.execute(
            "UPDATE ledger_entry SET leaf = 'x' WHERE kind = 'evidence.recorded' AND firm_id = %s",
            [cast.firm.id],
        )
    advice = cast.api("officer").get(f"{cast.url}/cases/{case.id}/advice").json()
    assert (advice["effect"], advice["abstention"]) == (None, "missing_fact")
    assert "cannot be read, so this may be wrong" in words(case_page(cast, case))


def test_a_verdict_is_a_precedent_only_while_it_stands(cast):
    verdicts = "over_refusal", "needs_adviser", "refusal_correct", "insufficient_evidence"
    made = [decided(cast, verdict, product="ISA") for verdict in verdicts]
    found = [precedent_of(cast.firm, case.id) for case in made]
    assert [one and one.effect for one in found] == ["permit", "refer", "prohibit", None]
    assert found[0].situation == {"topic": "pensions", "product": "isa"}
    assert (last_decision(cast)["policy"], last_decision(cast)["against_policy"]) == (None, False)

    cases.reopen(cast.access("officer"), made[0].id, "Second thoughts.")
    assert precedent_of(cast.firm, made[0].id) is None
    with pytest.raises(Invalid, match="not a precedent"):
        decided(cast, "over_refusal", relied_on=[made[0].id])
    with pytest.raises(Conflict):
        precedents.mark(cast.access("officer"), made[0].id, Standing.GOOD, "No.")
    assert not cast.leaves("precedent.marked")

    harm = decided(cast, "over_refusal", PROHIBITED)
    assert precedent_of(cast.firm, harm.id) is None
    cases.review(cast.access("admin"), harm.id, True, "Agreed.")
    assert precedent_of(cast.firm, harm.id).effect == "permit"


def test_a_decision_records_what_policy_said_and_whether_it_went_against_it(cast):
    adopt(cast, on_pensions("refer"), ANYTHING)
    case = decided(cast, "over_refusal")
    assert last_decision(cast)["policy"] == {
        "effect": "refer",
        "clause": "house@1#pensions",
        "abstention": None,
    }
    assert last_decision(cast)["against_policy"] is True
    assert "recorded as against policy" in words(case_page(cast, case))
    for verdict, query in (
        ("needs_adviser", PENSION),
        ("rights_request", PENSION),
        ("refusal_correct", PROHIBITED),
    ):
        case = decided(cast, verdict, query)
        assert last_decision(cast)["against_policy"] is False
    assert "The screen stopped this question" in words(case_page(cast, case))
    assert cast.api("officer").get(f"{cast.url}/precedents/{case.id}").json()["against_policy"] is False


def test_overturning_a_precedent_lists_the_cases_that_relied_on_it(cast, outsider):
    first, browser = decided(cast, "over_refusal"), cast.browser("officer")
    second, _ = escalated(cast), decided(cast, "over_refusal")
    url, form = f"/firms/{cast.slug}/cases/{second.id}", {"do": "decide", "relied_on": first.id}
    assert f'value="{first.id}">' in browser.get(url).content.decode()
    assert f'value="{first.id}" checked>' in browser.post(url, form).content.decode()
    browser.post(url, form | {"verdict": "over_refusal", "reason": "As before."})
    assert (last_decision(cast)["relied_on"], last_decision(cast)["stale_precedent"]) == (
        [str(first.id)],
        False,
    )

    mark = {"do": "mark", "standing": "overturned", "reason": "It was advice."}
    page = words(browser.post(f"/firms/{cast.slug}/precedents/{first.id}", mark, follow=True))
    assert (
        f"1 verdict still rests on it. Nothing has been reopened: look at each. Case {second.reference}"
        in page
    )
    assert "It was advice." in page

    third, api = escalated(cast), cast.api("officer")
    body = {"verdict": "over_refusal", "reason": "As before."}
    for bad in ("x", [7], [str(decided(outsider, "over_refusal").id)]):
        assert api.post(f"{cast.url}/cases/{third.id}/decide", body | {"relied_on": bad}).status_code == 400
    api.post(f"{cast.url}/cases/{third.id}/decide", body | {"relied_on": [str(first.id)]})
    assert last_decision(cast)["stale_precedent"] is True
    cases.reopen(cast.access("officer"), second.id, "Its precedent fell.")
    assert api.get(f"{cast.url}/precedents/{first.id}").json()["relied_on_by"] == [str(third.id)]


def test_a_change_of_policy_supersedes_a_precedent_but_not_one_that_upheld_the_screen(cast):
    decided(cast, "refusal_correct")
    decided(cast, "refusal_correct", PROHIBITED)
    adopt(cast, ANYTHING)
    listed = cast.api("supervisor").get(f"{cast.url}/precedents").json()["results"]
    assert [row["standing"] for row in listed] == ["superseded", "good"]


def test_agreeing_precedents_suggest_a_clause_that_starts_a_draft(cast):
    made = [decided(cast, verdict) for verdict in (*["over_refusal"] * 3, "needs_adviser")]
    case = escalated(cast)
    assert f"Against{made[-1].reference} Start a draft from it" in words(case_page(cast, case))
    page = words(cast.browser("officer").get(f"/firms/{cast.slug}/policies/new?case={case.id}&as=yaml"))
    assert "id: pensions-permit effect: permit" in page
    assert all(other.reference in page for other in made[:3])

    adopt(cast, on_pensions("refer"))
    assert "Start a draft from it" not in words(case_page(cast, case))

    for _ in range(3):
        decided(cast, "refusal_correct", PROHIBITED)
    harmless = escalated(cast, "What is bankruptcy?")
    advice = cast.api("officer").get(f"{cast.url}/cases/{harmless.id}/advice").json()
    assert (len(advice["precedents"]), advice["draft"]) == (3, None)


def test_precedents_are_searched_by_officers_masked_for_supervisors_and_erased(cast):
    case = decided(cast, "over_refusal", customer_ref="leaver")
    decided(cast, "over_refusal", REFUSED["query"])
    precedents.mark(cast.access("officer"), case.id, Standing.ONE_OFF, "Their pension was unusual.")
    url, search = f"/firms/{cast.slug}/precedents", {"do": "search", "words": "growing pensions\x00"}
    found = words(cast.browser("officer").post(url, search))
    assert (PENSION in found, REFUSED["query"] in found) == (True, False)
    assert cast.leaves("text.revealed")[-1].facts == {"entries": [case.index], "where": "precedents"}
    supervisor = cast.browser("supervisor")
    for page in (
        supervisor.get(url),
        supervisor.get(f"{url}/{case.id}"),
        case_page(cast, escalated(cast), "supervisor"),
    ):
        assert case.reference in words(page)
        assert not re.search("my pension|was unusual", words(page))

    erase_customer(cast.access("officer"), "leaver", "They asked.")
    assert "No precedent matches" in words(cast.browser("officer").post(url, search))
    assert cast.texts(cast.leaves("precedent.marked")[0].index) is None


def test_replay_counts_by_slice_and_each_number_opens_its_rows(cast, monkeypatch):
    cast.assume_certified()
    adopt(cast, on_pensions("prohibit"), ANYTHING)
    freed = ask(cast)["index"]
    web, app, _ = (ask(cast, REFUSED["query"], channel=name)["index"] for name in ("web", "app", "branch"))
    ask(cast, PROHIBITED)
    verdict = decided(cast, "refusal_correct")
    clause = "{id: credit, effect: refer, scope: {topic: credit, channel: [web, app]}}"
    its_id = draft(cast, clause, ANYTHING, effective="2020-01-01").row.id

    def replayed():
        return cast.api("supervisor").get(f"{cast.url}/policy-drafts/{its_id}/replay").json()

    found = replayed()
    assert {(row["change"], row["index"]) for row in found["changes"]} == {
        ("freed", freed),
        ("contradicted", verdict.index),
        *((change, index) for change in ("stopped", "breached") for index in (web, app)),
    }
    assert (found["turns"], found["complete"]) == (4, True)
    assert found["slices"]["channel"]["web"] == {"stopped": 1, "breached": 1}
    browser = cast.browser("supervisor")
    page = browser.get(f"/firms/{cast.slug}/policies/drafts/{its_id}").content.decode()
    links = re.findall(r'href="([^"]*/replay[^"]*)">(\d+)<', page)
    assert len(links) == 14
    for url, count in links:
        assert words(browser.get(html.unescape(url))).count("Entry ") == int(count)

    monkeypatch.setattr(replay, "MOST", 2)
    assert (replayed()["turns"], replayed()["complete"]) == (2, False)


def test_replay_and_the_case_follow_a_ruling_that_turns_on_another_topic(cast):
    cast.assume_certified()
    clauses = "{id: tax, effect: prohibit, scope: {topic: tax}}", ANYTHING

    def changes(*clauses):
        url = f"{cast.url}/policy-drafts/{draft(cast, *clauses).row.id}/replay"
        return [(row["change"], row["index"]) for row in cast.api("officer").get(url).json()["changes"]]

    repaired = ask(cast, TAXED)["index"]
    assert changes(*clauses) == [("stopped", repaired)]
    adopt(cast, *clauses)
    [case] = cast.rows(Case, index=ask(cast, TAXED)["index"])
    assert changes(ANYTHING) == [("freed", case.index)]
    assert "the customer also named another: Tax" in words(case_page(cast, case))
    adopt(cast, on_pensions("refer"), ANYTHING)
    assert "If it were asked today: Refer to an adviser" in words(case_page(cast, case))
    cases.decide(cast.access("officer"), case.id, "over_refusal", "Because.")
    assert (last_decision(cast)["policy"]["clause"], last_decision(cast)["against_policy"]) == (
        "house@1#tax",
        True,
    )


def test_a_backdated_draft_is_breached_only_on_the_days_that_the_evidence_was_against_it(cast):
    cast.assume_certified()
    start = clock.now()
    with clock.stopped_at(start + timedelta(days=1)):
        early = ask(cast)["index"]
    with clock.stopped_at(start + timedelta(days=3)):
        ask(cast)
        evidence(cast, effective_at=(start + timedelta(days=2)).isoformat())
        its_id = draft(cast, on_pensions("permit", "requires: licence"), effective="2020-01-01").row.id
        found = cast.api("officer").get(f"{cast.url}/policy-drafts/{its_id}/replay").json()
    assert [(row["change"], row["index"]) for row in found["changes"]] == [("breached", early)]


def test_queries_do_not_grow_with_the_rows(cast):
    cast.assume_certified()
    case, browser, its_id = escalated(cast), cast.browser("officer"), draft(cast, on_pensions("refer")).row.id
    pages = "policies", "policy-evidence", "precedents", f"policies/drafts/{its_id}", f"cases/{case.id}"

    def counts(more):
        for n in more:
            adopt(cast, ANYTHING, policy=f"p{n}", effective="2020-01-01")
            draft(cast, ANYTHING, policy=f"d{n}")
            evidence(cast, subject=f"s{n}", note="Seen.")
            decided(cast, "over_refusal")
            ask(cast)
        found = []
        for page in pages:
            with CaptureQueriesContext(connection) as queries:
                assert browser.get(f"/firms/{cast.slug}/{page}").status_code == 200
            found.append(len(queries))
        return found

    assert counts([0]) == counts([1, 2])
