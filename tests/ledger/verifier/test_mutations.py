"""The gates: no honest pack is rejected, every mutant is, and every check is needed."""

import pytest

from ledger.verifier import Check, Result
from tests.ledger.verifier import conduct_mutators, record_mutators  # noqa: F401
from tests.ledger.verifier.forgery import MUTATORS, Forgery, failures, limits, verified

MUTANTS = [
    pytest.param(change, with_text, id=f"{change.__name__}-{'with' if with_text else 'without'}_text")
    for change in MUTATORS
    for with_text in ([True] if change.needs_text else [True, False])
]


@pytest.fixture
def mutate(request, keyless):
    def mutated(change, with_text=True):
        pack = Forgery(request.getfixturevalue(change.log), with_text=with_text, other=keyless)
        before = pack.members()
        index = change(pack)
        if change.resign:
            pack.resign()
        if pack.members() == before:
            raise RuntimeError(f"harness error: {change.__name__} changed nothing")
        return pack, index

    return mutated


@pytest.mark.parametrize(("change", "with_text"), MUTANTS)
def test_a_mutant_fails_the_check_meant_for_it_at_the_right_entry(mutate, change, with_text, tmp_path):
    pack, index = mutate(change, with_text)
    found = failures(pack.verify(tmp_path))
    assert found[:1] == [(change.check, index)]
    if change.resign:
        assert found[1:] == []


@pytest.mark.parametrize("check", Check)
def test_with_any_one_check_off_some_mutant_survives(mutate, check, tmp_path, monkeypatch):
    fail = Result.fail
    monkeypatch.setattr(Result, "fail", lambda self, which, *rest: which is check or fail(self, which, *rest))
    assert any(mutate(change)[0].verify(tmp_path).ok for change in MUTATORS if change.check == check)


def test_a_mutation_that_changes_nothing_is_a_harness_error(mutate):
    def idle(pack):
        pack.leaves[5]["v"] = 1

    idle.log, idle.resign = "busy", True
    with pytest.raises(RuntimeError, match="changed nothing"):
        mutate(idle)


@pytest.mark.parametrize("with_text", [True, False])
def test_taking_a_pack_apart_and_signing_it_again_does_not_by_itself_fail_it(busy, with_text, tmp_path):
    pack = Forgery(busy, with_text=with_text)
    pack.resign()
    pack.since = busy.earlier
    assert failures(pack.verify(tmp_path)) == []


def test_the_honest_log_holds_what_the_checks_are_about(busy):
    pack = Forgery(busy)
    turns = [leaf["facts"] for leaf in pack.leaves if leaf["kind"] == "turn"]
    assert {(turn["source"], turn["decision"]) for turn in turns} == {
        (source, decision)
        for source in ("gateway", "reported")
        for decision in ("passthrough", "repaired", "escalated")
    }
    programs = {tuple(turn.get("program", ())) for turn in turns}
    assert programs >= {("FRAME_ASSERT",), ("DEPERSONALIZE",), ("TARGETED_REPAIR",)}
    assert any(len(program) > 1 for program in programs)
    assert pack.find("case.decided")
    assert len(pack.find("text.erased")["facts"]["entries"]) == 2
    assert pack.find("log.key", last=True)["facts"]["endorsement"]


def test_an_honest_pack_passes_under_its_first_key_its_present_key_or_none(busy):
    for path in (busy.with_text, busy.without_text):
        for key in (busy.first_key, busy.keys[-1].verifier, None):
            assert failures(verified(path, key, busy.earlier)) == []


def test_a_pass_says_what_it_has_not_proved(busy):
    sealed = sum(bool(leaf["sealed"]) for leaf in Forgery(busy, with_text=False).leaves)
    assert limits(verified(busy.without_text)) == {
        "no_pinned_key": None,
        "no_earlier_checkpoint": None,
        "withheld": sealed - 2,
        "erased": 2,
        "completeness": None,
    }
    own = Forgery(busy).files["checkpoint"].decode()
    assert limits(verified(busy.with_text, busy.first_key, own)) == {"erased": 2, "completeness": None}
    result = verified(busy.with_text, since=busy.earlier)
    assert limits(result)["after_earlier_checkpoint"] == result.size - int(busy.earlier.split("\n")[1])


def test_a_resumed_log_passes_under_the_old_key_and_discloses_its_loss(restored):
    result = verified(restored.with_text, restored.first_key)
    assert failures(result) == []
    [loss] = [limit.detail for limit in result.not_proved if limit.code == "loss"]
    assert f"checkpoint of {restored.earlier.splitlines()[1]} entries" in loss


def test_a_disclosed_loss_still_fails_against_the_checkpoint_that_covered_it(restored):
    assert failures(verified(restored.with_text, restored.first_key, restored.earlier)) == [("since", None)]


def test_after_a_lost_key_only_the_new_key_vouches(keyless):
    assert failures(verified(keyless.with_text, keyless.keys[-1].verifier, keyless.earlier)) == []
    resumed = Forgery(keyless).find("log.resumed")["index"]
    assert failures(verified(keyless.with_text, keyless.first_key)) == [("signature", resumed)]


def test_a_certificate_has_under_a_minute_of_grace_and_an_interrupted_turn_any_calls(busy, tmp_path):
    pack = Forgery(busy)
    last = pack.find("turn", last=True, program=["FRAME_ASSERT"])
    pack.find("certificate", operator="FRAME_ASSERT")["facts"]["expires_at"] = last["time"]
    pack.find("turn", decision="escalated")["facts"] |= {"reason": "interrupted", "calls": 99}
    pack.resign()
    assert failures(pack.verify(tmp_path)) == []


def test_unknown_kinds_facts_and_text_are_accepted_and_listed_as_unchecked(busy, tmp_path):
    pack = Forgery(busy)
    pack.append("weather.noted", sky="grey")
    turn = pack.find("turn")
    turn["facts"]["mood"] = 3
    pack.rewrite(turn, "aside", "Hello")
    pack.resign()
    result = pack.verify(tmp_path)
    assert failures(result) == []
    [unchecked] = [limit for limit in result.not_proved if limit.code == "unchecked"]
    assert unchecked.count == 2
    assert "fact 'mood' of turn, kind 'weather.noted', text 'aside' of turn" in unchecked.detail
