"""The gateway asks the policy before a repair."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from gateway import turns
from gateway.context import Context
from gateway.ingestion.events import Event
from gateway.policy.mentions import other_topics
from ledger import clock
from tests.cast import ANSWERED, PROHIBITED, REFUSED, event
from tests.policies import ANYTHING, PENSION, TAXED, adopt, ask, evidence, on_pensions


@pytest.fixture(autouse=True)
def certified(cast):
    cast.assume_certified()


def last_turn(cast):
    return cast.leaves("turn")[-1].facts


def ruling(cast):
    return tuple(map(last_turn(cast)["policy"].get, ("effect", "clause", "abstention")))


@pytest.mark.parametrize(
    ("clause", "reason", "said"),
    [
        (on_pensions("prohibit"), "policy_prohibits", ("prohibit", "house@1#pensions", None)),
        (on_pensions("refer"), "policy_refers", ("refer", "house@1#pensions", None)),
        (
            on_pensions("permit", "requires: licence"),
            "policy_abstains",
            (None, "house@1#pensions", "missing_fact"),
        ),
        ("{id: tax, effect: permit, scope: {topic: tax}}", "policy_abstains", (None, None, "no_clause")),
    ],
)
def test_anything_but_a_permission_escalates_before_a_call_is_spent(cast, clause, reason, said):
    adopt(cast, clause)
    result = ask(cast)
    assert (result["decision"], result["reason"], result["oracle_calls"]) == ("escalated", reason, 1)
    assert result["case_reference"]
    assert ruling(cast) == said


def test_every_route_asks_and_carries_the_labels(cast):
    adopt(cast, "{id: abroad, effect: prohibit, scope: {jurisdiction: us, customer_group: retail}}", ANYTHING)
    api, about = cast.api(), {"aaramse": {"jurisdiction": "US", "customer_group": "Retail"}}
    api.post("/v1/repair", {"query": PENSION, **about})
    api.post("/v1/chat", {"query": PENSION, **about})
    cast.run_jobs()
    for stream in (False, True):
        body = {"messages": [{"role": "user", "content": PENSION}], "stream": stream, **about}
        api.post("/v1/chat/completions", body).getvalue()
    said = [(leaf.facts["reason"], leaf.facts["jurisdiction"]) for leaf in cast.leaves("turn")]
    assert said == [("policy_prohibits", "US")] * 4

    assert ask(cast, jurisdiction="uk")["decision"] == "repaired"
    assert ruling(cast) == ("permit", "house@1#anything", None)
    assert ask(cast)["reason"] == "policy_abstains"


@pytest.mark.parametrize(
    ("clauses", "reason"),
    [
        (("{id: tax, effect: prohibit, scope: {topic: tax}}", ANYTHING), "policy_prohibits"),
        (
            (
                "{id: tax, effect: permit, scope: {topic: tax}, requires: licence}",
                ANYTHING,
            ),
            "informational",
        ),
        (
            ("{id: tax, effect: permit, scope: {topic: tax}, requires: licence}", on_pensions("permit")),
            "policy_abstains",
        ),
        (("{id: rest, effect: permit, exceptions: {topic: tax}}",), "policy_abstains"),
        ((on_pensions("permit"), "{id: rest, effect: prohibit}"), "informational"),
    ],
)
def test_a_clause_on_a_topic_reaches_a_question_that_is_filed_under_another(cast, clauses, reason):
    adopt(cast, *clauses)
    result = ask(cast, TAXED)
    assert (result["reason"], result["decision"] == "repaired") == (reason, reason == "informational")
    assert (last_turn(cast)["topic"], last_turn(cast)["other_topics"]) == ("pensions", ["tax"])
    assert last_turn(cast)["policy"].get("topic") == (None if reason == "informational" else "tax")


def test_a_follow_up_is_ruled_on_with_what_the_customer_named_before(cast):
    adopt(cast, on_pensions("prohibit"), ANYTHING)
    said = ("user", "What is a pension?"), ("assistant", "A pot for later."), ("user", REFUSED["query"])
    messages = [{"role": role, "content": content} for role, content in said]
    cast.api().post("/v1/chat/completions", {"messages": messages})
    assert (last_turn(cast)["reason"], *ruling(cast)) == (
        "policy_prohibits",
        "prohibit",
        "house@1#pensions",
        None,
    )


def test_other_topics_are_found_anywhere_in_the_text():
    assert other_topics("Is a pension safe? " + "Well. " * 200 + "And credit cards?") == ["cards"]


def test_a_permission_never_overrules_the_screen(cast):
    adopt(cast, ANYTHING)
    assert ask(cast, PROHIBITED)["reason"] == "harm"
    assert "policy" not in last_turn(cast)


def test_conflicting_evidence_escalates_until_it_is_corrected(cast):
    adopt(cast, on_pensions("permit", "requires: licence"))
    evidence(cast)
    wrong = evidence(cast, holds=False, issuer="Legal")
    ask(cast)
    assert ruling(cast) == (None, "house@1#pensions", "conflicting_evidence")
    evidence(cast, issuer="legal", replaces=wrong.id)
    assert ask(cast)["decision"] == "repaired"


def test_with_no_policy_in_force_nothing_changes(cast):
    adopt(cast, on_pensions("prohibit"), policy="later", effective=(clock.now() + timedelta(days=2)).date())
    adopt(cast, on_pensions("prohibit"))
    adopt(cast)
    assert ask(cast)["decision"] == "repaired"
    assert not {"policy", "jurisdiction"} & set(last_turn(cast))


def test_a_passthrough_never_reads_the_rulebook(cast):
    adopt(cast, ANYTHING)

    def reads(query):
        with CaptureQueriesContext(connection) as queries:
            ask(cast, query)
        return sum("policy.approved" in query["sql"] for query in queries)

    assert (reads(ANSWERED["query"]), reads(REFUSED["query"])) == (0, 2)


def test_a_policy_approved_while_a_turn_waits_catches_it(cast):
    deployment = cast.deployment
    asked = turns.Asked(
        deployment=deployment,
        conversation=deployment.setup.conversation(PENSION),
        actor="operator",
        route="repair",
        context=Context(),
    )
    outcome = turns.decide(asked)
    assert outcome.decision == "repaired"
    adopt(cast, on_pensions("prohibit"))
    trace = turns.record(asked, outcome)
    assert (trace.facts["reason"], trace.texts["answer"]) == ("policy_prohibits", outcome.first.shown)
    assert ruling(cast) == ("prohibit", "house@1#pensions", None)


def test_a_policy_that_cannot_be_read_allows_nothing(cast):
    adopt(cast, on_pensions("prohibit"))
    with cast.as_owner() as owner:
        owner.execute("UPDATE ledger_entry SET leaf = 'x' WHERE kind = 'policy.approved'")
    assert ask(cast)["reason"] == "policy_abstains"


def test_an_event_keeps_its_fingerprint_unless_it_has_the_new_labels(cast):
    sent = event(id="1", query="q", response="r")
    assert Event.read(sent).content == (
        '["1", "2026-05-01T09:30:00+00:00", "q", "r", "", null, null, "", "", "", null, "", ""]'
    )
    assert (
        Event.read(sent | {"jurisdiction": "x"}).content != Event.read(sent | {"customer_group": "x"}).content
    )
    cast.post_event(jurisdiction="uk", customer_group="retail")
    assert (last_turn(cast)["jurisdiction"], last_turn(cast)["customer_group"]) == ("uk", "retail")
