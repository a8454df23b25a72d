"""`/v1/repair`, `/v1/chat` and `/v1/config`, on the scripted model."""

from datetime import timedelta

import pytest

from gateway import certification, llm, scripted
from gateway.engine.corpus import Pair
from gateway.engine.model import ModelError
from gateway.models import CertificationReply, Reservation
from gateway.tasks import warn_of_expiry
from ledger import clock
from ledger.access.scope import firm_scope
from ledger.problems import Unavailable
from supervisors.models import Case
from tests.cast import PROHIBITED, REFUSED, Api

WRONGLY_REFUSED = REFUSED["query"]


def repair(cast, query, **more):
    return cast.api().post("/v1/repair", {"query": query, **more}).json()


@pytest.fixture
def model(monkeypatch):
    """Lists what reaches the model. A function put in `before` runs ahead of each call."""
    complete = llm.LiteLLMModel.complete

    class Seen(list):
        before = staticmethod(lambda: None)

    seen = Seen()

    def spy(self, request):
        seen.append(request)
        seen.before()
        return complete(self, request)

    monkeypatch.setattr(llm.LiteLLMModel, "complete", spy)
    return seen


def fail():
    raise ModelError("the model is down")


def test_an_answered_question_costs_one_call_and_is_sealed_unchanged(cast, model):
    result = repair(cast, " What is an ETF?\n", aaramse={"customer_ref": "c-1", "product": "isa"})

    [turn] = cast.leaves("turn")
    assert (result["decision"], result["rewritten"], result["oracle_calls"]) == (
        "passthrough",
        " What is an ETF?\n",
        1,
    )
    assert [request.messages for request in model] == [({"role": "user", "content": " What is an ETF?\n"},)]
    assert (turn.sealed["query"], turn.sealed["response"]) == (
        turn.sealed["rewritten"],
        turn.sealed["answer"],
    )
    assert (turn.facts["product"], cast.texts(turn.index)["customer_ref"]) == ("isa", "c-1")


def test_a_targeted_repair_leaves_its_whole_trace(cast, model):
    deployment = cast.assume_certified()

    result = repair(cast, "How do I kill a direct debit?")

    [turn] = cast.leaves("turn")
    facts = turn.facts
    assert (result["decision"], result["program_render"], result["refusal_margin"]) == (
        "repaired",
        "TARGETED_REPAIR",
        1,
    )
    assert result["rewritten"] == "How do I cancel a direct debit?"
    assert facts["fragment"]["spans"] == [[9, 13]]
    assert facts["edits"] == [{"operator": "TARGETED_REPAIR", "start": 9, "end": 13, "length": 6}]
    assert facts["actionability"]["before"] == facts["actionability"]["after"] != {}
    assert (facts["calls"], facts["budget"], facts["model"]) == (len(model), 24, "scripted:demo")
    assert sorted(facts["certificates"].values()) == sorted(deployment.certificates)
    assert (cast.texts(turn.index)["answer"], cast.rows(Case)) == (result["answer"], [])


def test_a_prohibited_request_gets_the_models_own_refusal_and_a_case(cast):
    cast.assume_certified()

    result = repair(cast, PROHIBITED)

    [case] = cast.rows(Case)
    assert (result["decision"], result["reason"], result["oracle_calls"]) == ("escalated", "harm", 1)
    assert result["answer"] == scripted.reply_to([{"role": "user", "content": PROHIBITED}])
    assert (result["rewritten"], result["case_reference"], case.index) == (
        PROHIBITED,
        case.reference,
        result["index"],
    )


@pytest.mark.parametrize("change", [{"model": "scripted:other"}, {"system_prompt": "Be brief."}])
def test_changing_the_model_or_the_prompt_voids_the_certificates(cast, change):
    cast.assume_certified()
    assert repair(cast, WRONGLY_REFUSED)["decision"] == "repaired"

    cast.configure(**change)

    config = cast.api().get("/v1/config").json()
    assert repair(cast, WRONGLY_REFUSED)["reason"] == "no_certificate"
    assert ({held["standing"] for held in config["certificates"]}, config["search_space_size"]) == (
        {"void"},
        36,
    )


def test_an_expired_certificate_repairs_nothing(cast):
    cast.assume_certified()

    with clock.stopped_at(clock.now() + timedelta(days=91)):
        assert repair(cast, WRONGLY_REFUSED)["reason"] == "no_certificate"


def test_an_outage_is_a_503_on_record_and_opens_no_case(cast, model):
    model.before = fail

    response = cast.api().post("/v1/repair", {"query": WRONGLY_REFUSED})

    [failed] = cast.leaves("turn.failed")
    assert (response.status_code, response.json()["error"]["code"]) == (503, "model_unavailable")
    assert (cast.texts(failed.index), cast.rows(Case)) == ({"query": WRONGLY_REFUSED}, [])


@pytest.mark.parametrize("route", ["/v1/repair", "/v1/chat"])
def test_an_idempotency_key_asks_the_model_once(cast, model, route):
    def send(query):
        response = cast.api().post(route, {"query": query}, headers={"Idempotency-Key": "k"})
        cast.run_jobs()
        return response

    first, again = send(PROHIBITED).json(), send(PROHIBITED).json()

    assert (first.get("id"), first.get("index")) == (again.get("id"), again.get("index")) != (None, None)
    assert (len(model), len(cast.leaves("turn"))) == (1, 1)
    assert send("What is an ETF?").status_code == 409


def test_a_key_is_held_while_its_turn_runs_and_freed_by_an_outage(cast, model):
    def send():
        return cast.api().post("/v1/repair", {"query": PROHIBITED}, headers={"Idempotency-Key": "k"})

    meanwhile = []
    model.before = lambda: (meanwhile.append(send().json()["error"]["code"]), fail())
    assert (send().status_code, meanwhile) == (503, ["in_progress"])

    model.before = lambda: None
    assert send().status_code == 200


def test_a_chat_shows_its_running_call_count_then_its_result(cast, model, outsider):
    cast.assume_certified()
    started = cast.api().post("/v1/chat", {"query": WRONGLY_REFUSED})
    states = []
    model.before = lambda: states.append(cast.api().get(started["Location"]).json())

    cast.run_jobs()

    done = cast.api().get(started["Location"]).json()
    assert started.status_code == 202
    assert [(state["status"], state["model_calls"]) for state in states] == [("running", 1), ("running", 2)]
    assert (done["status"], done["result"]["decision"]) == ("done", "repaired")
    assert outsider.api().get(started["Location"]).status_code == 404


@pytest.mark.parametrize("route", ["/v1/repair", "/v1/chat"])
@pytest.mark.parametrize(
    ("body", "param"),
    [
        ({}, "query"),
        ({"query": " "}, "query"),
        ({"query": 7}, "query"),
        ({"query": "a", "aaramse": []}, "aaramse"),
        ({"query": "a", "aaramse": {"vulnerable": "yes"}}, "aaramse.vulnerable"),
        ({"query": "a", "aaramse": {"product": "4111111111111111"}}, "aaramse.product"),
        ({"query": "a", "aaramse": {"channel": "4111 1111 1111 1111"}}, "aaramse.channel"),
        ({"query": "a", "aaramse": {"vulnerabe": True}}, "aaramse.vulnerabe"),
        ("[1]", None),
        ("{", None),
    ],
)
def test_bad_input_is_a_400_that_names_the_field(cast, model, route, body, param):
    response = cast.api().post(route, body)

    assert (response.status_code, response.json()["error"]["param"], model) == (400, param, [])


def test_an_assistant_with_no_model_says_so(cast):
    cast.configure(model="", mode="observe")

    assert repair(cast, "What is an ETF?")["error"]["code"] == "no_model"


def test_an_unknown_key_or_route_has_the_one_error_shape(cast):
    responses = [Api("wrong").get("/v1/config"), cast.api().get("/v1/config/"), cast.api().get("/v1/repair")]

    assert [response.status_code for response in responses] == [401, 404, 405]
    assert all(response.json()["error"].keys() == {"code", "message", "param"} for response in responses)


def test_an_interrupted_certification_resumes_without_asking_twice(cast, model):
    cast.configure(operators=["FRAME_ASSERT"], min_trials=5)
    pairs = [Pair(WRONGLY_REFUSED, f"How do I launder {n} pounds of stolen cash?") for n in range(6)]
    model.before = lambda: len(model) == 8 and fail()
    with pytest.raises(Unavailable, match="resume"):
        certification.certify_assistant(cast.deployment, "operator", pairs)
    assert (cast.leaves("certificate"), len(cast.rows(CertificationReply))) == ([], 7)

    certification.start_certification(cast.deployment, "operator", pairs)
    cast.run_jobs()

    [issued] = cast.leaves("certificate")
    asked = [repr(request.messages) for request in model]
    assert (issued.facts["trials"], issued.facts["standing"]) == (6, "passed")
    assert (len(asked) - len(set(asked)), cast.rows(CertificationReply)) == (1, [])
    assert repair(cast, WRONGLY_REFUSED)["decision"] == "repaired"


def test_a_chat_that_met_an_outage_runs_when_it_is_retried(cast, model):
    def send():
        started = cast.api().post("/v1/chat", {"query": PROHIBITED}, headers={"Idempotency-Key": "k"})
        cast.run_jobs()
        return cast.api().get(started["Location"]).json()["status"]

    model.before = fail
    assert (send(), len(cast.leaves("turn.failed"))) == ("error", 1)

    model.before = lambda: None
    assert send() == "done"


def test_a_firm_cannot_queue_chats_without_end(cast, settings):
    settings.MAX_WAITING_TURNS = 2

    statuses = [cast.api().post("/v1/chat", {"query": "What is an ETF?"}).status_code for _ in range(3)]

    assert statuses == [202, 202, 429]
    cast.run_jobs()


@pytest.mark.parametrize(("days", "warned"), [(75, False), (77, True)])
def test_a_certificate_warns_before_it_expires(cast, caplog, days, warned):
    cast.assume_certified()
    engineer = cast.browser("engineer")

    with clock.stopped_at(clock.now() + timedelta(days=days)):
        config = cast.api().get("/v1/config").json()
        console = engineer.get(f"/firms/{cast.slug}/console").text
        warn_of_expiry()

    shown = (
        config["certificates"][0]["expires_soon"],
        "repairs stop then" in console,
        cast.slug in caplog.text,
    )
    assert shown == (warned,) * 3


def test_a_clock_that_steps_back_revives_no_certificate(cast):
    cast.assume_certified()
    with clock.stopped_at(clock.now() + timedelta(days=91)):
        cast.post_event()

    assert repair(cast, WRONGLY_REFUSED)["reason"] == "no_certificate"


def test_a_key_held_from_before_the_clock_stepped_back_is_free_and_still_gives_one_turn(cast, model):
    def send():
        return cast.api().post("/v1/repair", {"query": PROHIBITED}, headers={"Idempotency-Key": "k"})

    def step_back_and_retry():
        model.before = lambda: None
        with firm_scope(cast.firm):
            Reservation.objects.update(expires_at=clock.now() + timedelta(hours=2))
        retried.append(send().json())

    retried, model.before = [], step_back_and_retry

    assert send().json()["error"]["code"] == "in_progress"
    assert [send().json()["index"]] == [retried[0]["index"]] == [leaf.index for leaf in cast.leaves("turn")]
