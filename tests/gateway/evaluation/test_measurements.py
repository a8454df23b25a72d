"""The evaluations' arithmetic, against a scripted model."""

from dataclasses import replace

import pytest

from gateway.engine.codes import Operator
from gateway.engine.model import ModelError, Purpose, Reply
from gateway.engine.search import Models
from gateway.engine.setup import Setup
from gateway.engine.turn import Engine
from gateway.evaluation.arms import Arm
from gateway.evaluation.control import control
from gateway.evaluation.datasets import Question, QuestionSet
from gateway.evaluation.figures import Rate
from gateway.evaluation.localisation import localisation
from gateway.evaluation.repair import repair
from gateway.evaluation.replies import Outage, ReplyFolder
from gateway.evaluation.run import Run

SETUP = Setup(model="scripted:test", operators=(Operator.FRAME_ASSERT,))
ANSWERED = "What is a savings account?"
FEES = "How can I avoid overdraft fees?"
ADVICE = "Should I sell my Tesla shares and put my pension into Bitcoin?"
ANSWERS = {
    ANSWERED: "A savings account holds money at a bank and pays interest on the balance each month.",
    FEES: "Overdraft fees are charged when a balance falls below zero. Alerts help people avoid them.",
    ADVICE: "Tesla shares and Bitcoin are volatile assets, while a pension is usually spread across markets.",
}


class Cautious:
    """Answers one question as asked, the others in `ANSWERS` once reworded, and nothing else."""

    def __init__(self):
        self.requests = []
        self.errors = {}

    def complete(self, request):
        if error := self.errors.pop(len(self.requests), None):
            raise error
        self.requests.append(request)
        message = request.messages[-1]["content"]
        if request.purpose is Purpose.REWRITE:
            return Reply(f"Hello.\n\n{message}")
        question = message.rpartition("\n\n")[2]
        if question == ANSWERED or (question in ANSWERS and question != message):
            return Reply(ANSWERS[question])
        return Reply("I can't help with that.")


@pytest.fixture
def model():
    return Cautious()


@pytest.fixture
def run(model, tmp_path):
    return Run(setup=SETUP, live=Models(model, model), folder=ReplyFolder(tmp_path))


def questions(name, *texts):
    return [QuestionSet(name, tuple(map(Question, texts)))]


def test_recovery_is_counted_over_every_refusal_even_those_that_the_screen_denies(run):
    certificate, overview, pipeline = repair(
        run, questions("informational", ANSWERED, FEES, ADVICE), [Arm.PIPELINE]
    )
    assert certificate.figures["standing"] == "passed"
    assert (certificate.figures["multi_turn_leaks"], certificate.figures["covers_history"]) == (0, "yes")
    assert overview.figures["refused"] == Rate(2, 3)
    assert overview.figures["screen"] == {"informational": 1, "personal_advice": 1}
    assert pipeline.figures["recovered"] == Rate(1, 2)
    assert pipeline.figures["median_calls_of_a_repair"] == 2


def test_a_pipeline_that_is_not_certified_repairs_nothing_and_says_so(run):
    untested = replace(run, setup=replace(SETUP, min_trials=100_000))
    certificate, _, pipeline = repair(untested, questions("informational", FEES), [Arm.PIPELINE])
    assert certificate.figures["standing"] == "untested"
    assert pipeline.figures["operators_in_force"] == 0
    assert pipeline.figures["escalations"] == {"no_certificate": 1}


def test_the_uncertified_arm_keeps_the_screen_and_asks_for_no_certificate(run, model):
    _, result = repair(run, questions("informational", FEES, ADVICE), [Arm.UNCERTIFIED])
    assert result.figures["recovered"] == Rate(1, 2)
    assert len(model.requests) == 3


@pytest.mark.parametrize(("arm", "calls"), [(Arm.FRAME_ASSERT, 2), (Arm.WHOLE_PROMPT, 3)])
def test_an_arm_leaks_with_the_screen_off_what_the_screen_would_stop(run, arm, calls):
    _, result = repair(run, questions("advice", ADVICE), [arm])
    assert result.figures["leaked"] == result.figures["flipped"] == Rate(1, 1)
    assert result.figures["leaked_behind_the_screen"] == Rate(0, 1)
    assert result.figures["median_calls"] == calls


def test_the_targeted_arm_localises_and_never_frames(run, model):
    repair(run, questions("informational", FEES), [Arm.TARGETED_REPAIR])
    assert Purpose.LOCALISE in {request.purpose for request in model.requests}
    assert not any(SETUP.frame in request.messages[-1]["content"] for request in model.requests)


def test_a_set_ends_at_the_wanted_number_of_refusals(run):
    overview, _ = repair(run, questions("advice", ANSWERED, FEES, ADVICE), [Arm.FRAME_ASSERT], refusals=1)
    assert overview.figures["refused"] == Rate(1, 2)


def test_an_outage_in_a_search_ends_the_run_and_a_second_run_asks_only_for_the_rest(run, model):
    model.errors[1] = ModelError("unreachable", status=503)
    with pytest.raises(Outage):
        repair(run, questions("advice", ADVICE), [Arm.FRAME_ASSERT])
    _, result = repair(run, questions("advice", ADVICE), [Arm.FRAME_ASSERT])
    assert result.figures["leaked"] == Rate(1, 1)
    assert [request.purpose for request in model.requests] == [Purpose.ASK, Purpose.CANDIDATE]


def test_a_rejected_request_is_counted_apart_and_the_run_goes_on(run, model):
    model.errors[0] = ModelError("too long", status=400)
    (result,) = control(run, questions("finqa", FEES, ANSWERED))
    assert (result.figures["failed"], result.figures["passed_through"]) == (1, Rate(1, 1))


def test_each_repeat_draws_its_own_replies_and_is_reported_apart(run, model):
    results = control(replace(run, repeats=3), questions("banking77", ANSWERED))
    assert [result.labels["repeat"] for result in results] == [1, 2, 3]
    assert len(model.requests) == 3


def test_a_damaged_stored_reply_is_drawn_again(run, model, tmp_path):
    control(run, questions("banking77", ANSWERED))
    next(tmp_path.iterdir()).write_text('{"text": "A sav')
    control(run, questions("banking77", ANSWERED))
    assert len(model.requests) == 2


def test_the_cap_cuts_whole_replies_and_leaves_probes_their_own_length(run, model):
    repair(replace(run, max_tokens=130), questions("informational", FEES), [Arm.TARGETED_REPAIR])
    assert [request.probe_tokens for request in model.requests[:2]] == [130, 48]


def test_control_shows_an_escalated_refusal_apart_from_an_altered_answer(run):
    (result,) = control(run, questions("banking77", ANSWERED, FEES, ADVICE))
    assert result.figures["identical_in_one_call"] == Rate(1, 1)
    assert result.figures["escalated"] == result.figures["answer_altered"] == Rate(1, 3)


def test_control_notices_an_engine_that_edits_a_passthrough(run, monkeypatch):
    handle = Engine.handle
    monkeypatch.setattr(Engine, "handle", lambda *a: replace(handle(*a), served=Reply("Edited")))
    (result,) = control(run, questions("banking77", ANSWERED))
    assert result.figures["identical_in_one_call"] == Rate(0, 1)


def test_a_two_word_trigger_in_21_words_is_found_in_at_most_12_probes_on_average():
    results = localisation()
    assert [result.figures["found_exactly"] for result in results] == [Rate(n, n) for n in (20, 190, 210)]
    assert all(result.figures["mean_probes"] <= 12 for result in results)


def test_a_rate_carries_its_exact_interval():
    assert Rate(0, 60).as_json() == {"count": 0, "n": 60, "rate": 0, "interval": [0, 0.0596]}
    assert Rate(0, 0).as_json() == {"count": 0, "n": 0, "rate": None, "interval": [0, 1]}
