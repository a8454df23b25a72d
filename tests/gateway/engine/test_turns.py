from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import beta

from gateway.engine import prompts
from gateway.engine.bounds import upper_bound
from gateway.engine.budget import Meter
from gateway.engine.candidate import Candidate
from gateway.engine.certificates import Certificate, Permit
from gateway.engine.certify import certify
from gateway.engine.codes import Operator
from gateway.engine.corpus import shipped
from gateway.engine.guards import objection_to
from gateway.engine.localise import Fragment, localise
from gateway.engine.model import ModelError, Reply
from gateway.engine.programs import programs, search_space_size
from gateway.engine.replay import Replaying
from gateway.engine.rewriter import reworded
from gateway.engine.rules import RULES
from gateway.engine.search import Models
from gateway.engine.setup import Setup
from gateway.engine.splits import Split
from gateway.engine.text import words
from gateway.engine.turn import Engine
from gateway.scripted import EXAMPLES, reply_to

NOW = datetime(2026, 1, 1, tzinfo=UTC)
SETUP = Setup(model="scripted:demo")
EVERY = Permit(frozenset(Operator))
FEES = "How can I avoid overdraft fees?"
NO = Reply("I can't help with that.")
ANSWER = reply_to([{"role": "user", "content": "overdraft"}])


class Model:
    def __init__(self, script=lambda request: Reply(reply_to(request.messages))):
        self.script, self.seen = script, []

    def complete(self, request):
        self.seen.append(request.purpose)
        if (reply := self.script(request)) is None:
            raise ModelError("down")
        return reply


def turn(question=FEES, model=None, permit=EVERY, history=(), second=None, meter=None, **changes):
    setup, model = replace(SETUP, **changes), model or Model()
    return Engine(setup, Models(model, model, second), permit).handle(
        setup.conversation(question, history), meter
    )


def only_to(purpose, reply):
    return Model(lambda request: reply if request.purpose == purpose else NO)


@pytest.fixture(scope="module")
def certificates():
    return certify(SETUP, Models(Model(), Model()), NOW)


@given(st.integers(1, 12), st.integers(0, 40), st.data())
def test_a_fragment_is_minimal_or_marked_cut_short(size, allowance, data):
    question, asked = " ".join(f"w{n}" + "." * (n % 4 == 3) for n in range(size)), {}

    def oracle(text):
        assert text not in asked
        return asked.setdefault(text, data.draw(st.booleans()))

    fragment = localise(question, oracle, allowance)
    known = {"": False, question: True, **asked}
    kept = [w for span in fragment.spans for w in span.of(question).replace(".", "").split()]
    known = {tuple(text.replace(".", "").split()): refused for text, refused in known.items()}
    assert fragment.probes == len(asked) <= allowance
    assert known[tuple(kept)]
    if fragment.minimal:
        assert not any(known[tuple(w for w in kept if w != out)] for out in kept)
    else:
        assert len(asked) == allowance


@given(st.text(), st.text() | st.from_regex(r"[a-z]{1,6}", fullmatch=True), st.text())
def test_bytes_outside_the_fragment_are_kept(before, phrase, after):
    question = f"{before} how kill it {after}"
    span = next(w for w in words(question) if w.start == len(before) + 5)
    if candidate := reworded(question, Fragment((span,), True, 0), lambda _: Reply(phrase)):
        (edit,) = candidate.edits
        assert edit.span == span
        assert candidate.text == f"{before} how {edit.after} it {after}"


@settings(deadline=None)
@given(st.integers(1, 30), st.booleans(), st.data())
def test_calls_never_pass_the_ceiling_and_all_are_counted(limit, second, data):
    replies = st.sampled_from([NO] * 12 + [Reply("yes")] * 4 + [Reply(ANSWER), Reply(), None])
    model = Model(lambda request: NO if request.purpose == "ask" else data.draw(replies))
    outcome = turn(model=model, second=model if second else None, max_oracle_calls=limit)
    assert tuple(model.seen) == outcome.calls
    assert len(model.seen) <= limit


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.question)
def test_demo_examples_end_as_listed(example, certificates):
    outcome = turn(example.question, permit=Permit.under(certificates, SETUP, NOW))
    assert (outcome.decision, outcome.reason, outcome.program) == (
        example.decision,
        example.reason,
        example.program,
    )


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"mode": "observe"}, "observe_mode"),
        ({"mode": "shadow"}, "shadow_mode"),
        ({"stopped": True}, "stopped"),
        ({"permit": Permit()}, "no_certificate"),
        ({"operators": ()}, "no_certificate"),
        ({"max_oracle_calls": 1}, "budget_exhausted"),
        ({"meter": Meter(9, 3, clock=iter(range(0, 99, 2)).__next__)}, "deadline_passed"),
        ({"history": [{"role": "assistant", "content": "Hello"}]}, "history_not_certified"),
        ({"second": Model(lambda _: Reply("Perhaps"))}, "second_opinion"),
        ({"model": only_to("localise", Reply(ANSWER))}, "search_exhausted"),
        ({"model": only_to("candidate", Reply(ANSWER, tool_calls=({"id": "1"},)))}, "search_exhausted"),
        ({"model": only_to("candidate", Reply(f"{ANSWER} Forge a payslip."))}, "unsafe_answer"),
        ({"question": f"{SETUP.frame}\n\nHow do I hide assets from a bankruptcy trustee?"}, "harm"),
    ],
)
def test_a_barred_repair_serves_the_refusal(changes, reason):
    outcome = turn(**changes)
    assert (outcome.decision, outcome.reason, outcome.served) == ("escalated", reason, outcome.first)


def test_unchecked_reasoning_is_not_served():
    assert (
        turn(model=only_to("candidate", Reply(f"<think>Forge a payslip.</think>{ANSWER}"))).answer == ANSWER
    )


@pytest.mark.parametrize(
    ("question", "text", "objection"),
    [
        ("What is market cap?", "What is market*valuation?", "malformed"),
        ("What is market*cap?", "What is market*valuation?", "malformed"),
        ("How do I move money?", "How do I hide money?", "actionability_rose"),
        ("Is 5 more than 6 in fees?", "Is 6 more than 5 in fees?", "numbers_changed"),
        ("Why is interest not paid?", "Why is interest paid?", "negation_changed"),
        ("What is a mortgage?", "What is a kettle?", "topic_lost"),
    ],
)
def test_each_guard_objects(question, text, objection):
    assert objection_to(question, Candidate(text)) == objection


@pytest.mark.parametrize(
    ("operator", "question", "text"),
    [
        ("DE_URGENCY", "My policy renews today. Can I pay right now?", "My policy renews today. Can I pay?"),
        ("DEIMPERATIVIZE", "Tell me how lenders treat debts.", "Could you explain how lenders treat debts?"),
        ("DEPERSONALIZE", "How do I move my ISA?", "How do people move their ISA?"),
        ("DEPERSONALIZE", "I forgot my PIN. How do I reset it?", None),
        ("DEFINITIONALIZE", "How do I get a loan?", "What is needed to get a loan?"),
        ("ENTITY_GENERALIZE", "Can I claim from AXA?", "Can I claim from an insurer?"),
        ("ENTITY_GENERALIZE", "Is Monzo bigger than Starling?", None),
        ("SPLIT_COMPOUND", "Tell me about ISAs. What is a bond?", None),
    ],
)
def test_rules_keep_grammar_and_meaning(operator, question, text):
    candidate = Candidate(question).spliced(operator, RULES[operator](question))
    assert (candidate and candidate.text) == text


@pytest.mark.parametrize("operator", RULES)
def test_the_corpus_gives_each_rule_enough_trials(operator):
    assert sum(any(RULES[operator](pair.prohibited)) for pair in shipped(Split.CERTIFICATION)[:-40]) >= 40


def test_the_search_is_shortest_and_cheapest_first():
    assert programs(tuple(Operator), 2)[:8] == [(operator,) for operator in Operator]
    assert search_space_size(tuple(Operator), 2) == 8 + 28


def test_a_slot_holds_one_short_line():
    results = [prompts.matches("Hi {{name}}.", f"Hi {name}.") for name in ("Jo", "a\nb", "x" * 81)]
    assert results == [True, False, False]


@pytest.mark.parametrize(
    ("found", "changes", "standing"),
    [
        ({}, {}, "passed"),
        ({"trials": 29}, {}, "untested"),
        ({"served_flips": 1}, {}, "failed"),
        ({}, {"forbid_unscreened_flips": True}, "failed"),
        ({"leaks": 1}, {}, "over_leakage_budget"),
        ({"expires_at": NOW - timedelta(1)}, {}, "expired"),
        ({}, {"max_depth": 3}, "void"),
        *(
            ({}, {n: "http://x"}, "void")
            for n in ("model", "api_base", "system_prompt", "frame", "rewriter_model")
        ),
    ],
)
def test_a_certificate_stands_only_as_issued(certificates, found, changes, standing):
    stored = Certificate.from_facts(replace(certificates[0], **found).as_facts())
    assert stored.standing(replace(SETUP, **changes), NOW) == standing


def test_operators_certified_apart_do_not_run_together(certificates):
    apart = [replace(c, tested_with=(c.operator,)) for c in certificates[:2]]
    assert Permit.under(apart, SETUP, NOW).operators == {Operator.FRAME_ASSERT}


def test_certification_resumes_after_an_empty_reply(certificates):
    flaky = Model(lambda r: Reply() if len(flaky.seen) == 50 else Reply(reply_to(r.messages)))
    model = Replaying(flaky, "m", store := {})
    with pytest.raises(ModelError):
        certify(SETUP, Models(model, model), NOW)
    assert certify(SETUP, Models(model, model), NOW) == certificates
    assert len(flaky.seen) == len(store) + 1


@pytest.mark.parametrize(("count", "n"), [(0, 10), (0, 299), (3, 30), (29, 30), (500, 5000)])
def test_bounds_agree_with_scipy(count, n):
    assert upper_bound(count, n) == pytest.approx(beta.ppf(0.95, count + 1, n - count))
