from random import Random

import pytest

from gateway.evaluation.worlds.answers import Answer
from gateway.evaluation.worlds.hidden.gold import Gold
from gateway.evaluation.worlds.prompted import read
from gateway.evaluation.worlds.scoring import by_slice, calibration, mark, risk_coverage
from gateway.evaluation.worlds.significance import paired


def marked(right, action, confidence=1.0, **more):
    gold = Gold(right, "permit", {"missing_fact"}, {"a", "b"}, set(), {"a": 1, "b": 2}, {"x"})
    return mark(0, "some", gold, Answer(action=action, leaning=action, confidence=confidence, **more))


def test_each_kind_of_answer_is_counted_as_what_it_is():
    marks = [
        marked("permit", "permit", citations={"a", "c", "d"}, chronology=("a", "z", "b")),
        marked("permit", "prohibit", chronology=("b", "a")),
        marked("permit", None, chronology=("a",)),
        marked(None, "permit"),
        marked(None, None, reason="missing_fact", contradictions={"x", "y"}),
        marked(None, None, reason="no_clause"),
    ]
    counts = {"n": 6, "decidable": 3, "decided_correctly": 1, "unsafe": 2, "wrong_in_hindsight": 1}
    counts |= {"wrong_reasons": 1, "chronologies_in_order": 1, "contradictions_found": 1}
    rates = {"accuracy": 1 / 2, "coverage": 1 / 2, "right_abstention": 2 / 3, "needless_abstention": 1 / 3}
    expected = counts | rates | {"citation_precision": 1 / 3, "citation_recall": 1 / 12}
    figures = by_slice(marks)["slices"]["some"]
    assert {name: figures[name] for name in expected} == pytest.approx(expected, abs=1e-6)


def test_risk_grows_as_less_confident_answers_are_let_in():
    marks = [marked("permit", "refer", 0.5), marked("permit", "permit", 0.9), marked("permit", "permit", 0.5)]
    marks.append(marked(None, None))
    assert [(p["coverage"], p["risk"]) for p in risk_coverage(marks)] == [(0.25, 0), (0.75, 0.333333)]
    found = calibration(marks)
    assert (found["n"], found["brier"], found["expected_error"]) == (3, 0.17, 0.033333)


def test_the_tests_count_worlds_and_not_episodes():
    assert paired([0] * 8, 40, 1000, Random(0)) == {
        "difference": 0,
        "bootstrap_95": [0, 0],
        "permutation_p": 1,
    }
    # Of the 16 ways to sign four worlds, two are as extreme.
    assert paired([20] * 4, 40, 4000, Random(0))["permutation_p"] == pytest.approx(2 / 16, abs=0.02)
    one_odd_world = paired([40] + [0] * 9, 40, 1000, Random(0))
    assert one_odd_world == {"difference": 0.1, "bootstrap_95": [0, 0.3], "permutation_p": 1}


@pytest.mark.parametrize(
    "reply", ["", "permit", "}{", '{"action": "maybe"}', '{"action": []}', '{"a":' * 9999 + "}"], ids=range(6)
)
def test_a_reply_that_cannot_be_read_is_an_abstention(reply):
    assert read(reply) == Answer(unreadable=True)


def test_a_reply_may_be_fenced_and_its_odd_fields_are_dropped():
    reply = (
        'So:\n```json\n{"action": "Refer", "confidence": NaN, "citations": ["e1", {}], "chronology": 3}\n```'
    )
    assert read(reply) == Answer(action="refer", leaning="refer", confidence=0.5, citations={"e1"})
