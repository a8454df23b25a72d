"""The mutation gate on made-up records, so that it runs without the data set."""

import copy
import random

import pytest

from reports.notice_evaluation import mutation
from reports.notice_evaluation.mutation import HarnessError, gates, mutate
from reports.notice_evaluation.mutators import MUTATORS, Mutator, add_a_postscript
from reports.notice_evaluation.records import reference_catalogue
from reports.notice_verifier import CHECKS, Failure, checks
from reports.notices import writer
from reports.notices.record import read_record

CATALOGUE = reference_catalogue()


def record(fields, contributions, **more):
    return read_record(
        {
            "id": "T-1",
            "customer_ref": "c",
            "applicant": {"name": "Example {reasons}", "address": ["1 Sample Road"]},
            "decision": "declined",
            "completed_on": "2026-03-02",
            "decided_on": "2026-03-04",
            "higher_is": "worse",
            "fields": fields,
            "contributions": contributions,
        }
        | more
    )


def made_up():
    """Each value of each factor is the top reason once, with none to five more factors against."""
    draw = random.Random(0)
    values = {
        name: list(factor["value"].get("codes", ("1", "9", "18424", "-0.5")))
        for name, factor in CATALOGUE["factors"].items()
    }
    for name in values:
        for value in values[name]:
            sign = draw.choice((1, -1))
            weights = dict.fromkeys(values, -1)
            weights |= {other: draw.randint(1, 2) for other in draw.sample(list(values), draw.randint(0, 5))}
            yield record(
                {other: draw.choice(values[other]) for other in values} | {name: value},
                {other: sign * weight for other, weight in (weights | {name: 3}).items()},
                higher_is="worse" if sign == 1 else "better",
            )


RECORDS = list(made_up())
ONE_REASON = record({"housing": "A152"}, {"housing": 1})


def test_every_genuine_notice_passes_and_every_mutant_fails_its_check():
    before = copy.deepcopy((RECORDS, CATALOGUE))
    figures = mutate(RECORDS, CATALOGUE)

    assert all(gates(figures).values())
    assert (figures["genuine"], figures["genuine_rejected"]) == (2 * len(RECORDS), 0)
    assert len(figures["mutators"]) == 14
    assert all(row["killed"] == row["mutants"] > 0 for row in figures["mutators"])
    assert figures["mutants"] + figures["mutants_inapplicable"] == 14 * figures["genuine"]
    assert figures["checks_noticed"] == 8
    assert before == (RECORDS, CATALOGUE)


@pytest.mark.parametrize("check", CHECKS)
def test_a_check_that_is_really_switched_off_lets_through_what_was_reported(check, monkeypatch):
    records = RECORDS[:8]
    reported = {row["check"]: row["mutants_accepted"] for row in mutate(records, CATALOGUE)["switched_off"]}
    monkeypatch.setitem(checks._CHECKS, check, lambda *documents: iter(()))
    results = []
    monkeypatch.setattr(
        mutation, "verify", lambda *given: results.append(checks.verify(*given)) or results[-1]
    )

    figures = mutate(records, CATALOGUE)

    assert gates(figures) == {"genuine_rejected": True, "mutants_killed": False, "checks_noticed": False}
    assert results.count([]) - figures["genuine"] == reported[check] > 0


def test_inapplicable_cases_are_counted_and_are_not_mutants():
    figures = mutate([ONE_REASON], CATALOGUE)
    skipped = {row["mutator"] for row in figures["mutators"] if row["inapplicable"]}
    assert skipped == {"swap_reasons", "replace_top_reason", "add_fifth_reason", "change_a_digit"}
    assert (figures["mutants"], figures["mutants_inapplicable"]) == (20, 8)


def test_a_mutator_that_changes_nothing_is_a_harness_error():
    with pytest.raises(HarnessError, match="idle left the notice for T-1 unchanged"):
        mutate([ONE_REASON], CATALOGUE, [*MUTATORS, Mutator("idle", "frame", copy.deepcopy)])


def test_a_mutant_that_fails_only_another_check_is_not_killed():
    figures = mutate([ONE_REASON], CATALOGUE, [Mutator("astray", "count", add_a_postscript)])
    assert (figures["mutants"], figures["mutants_killed"]) == (2, 0)


def test_a_verifier_that_rejects_everything_fails_every_gate(monkeypatch):
    monkeypatch.setattr(mutation, "verify", lambda *given: [Failure(check, "No.") for check in CHECKS])
    assert not any(gates(mutate(RECORDS[:2], CATALOGUE)).values())


def test_a_writer_that_ranks_wrongly_is_caught(monkeypatch):
    derive = writer.derive
    monkeypatch.setattr(writer, "derive", lambda given: derive(given)[::-1])
    figures = mutate(RECORDS[:8], CATALOGUE)
    assert not gates(figures)["genuine_rejected"]
    assert figures["first_rejections"][0]["failed"] == ["derivation"]


def test_a_notice_that_cannot_be_worded_is_rejected_and_an_unexplained_decline_is_counted():
    figures = mutate(
        [record({"housing": "A159"}, {"housing": 1}), record({"housing": "A152"}, {"housing": 0})], CATALOGUE
    )
    assert (figures["genuine_rejected"], figures["declines_without_adverse_factor"]) == (2, 1)


def test_no_notices_pass_no_gate():
    assert not any(gates(mutate([], CATALOGUE)).values())


@pytest.mark.parametrize(
    ("factor", "code", "words"),
    [
        ("checking_account", "A11", "no account"),
        ("checking_account", "A14", "200 DM or more"),
        ("credit_history", "A30", "past delay"),
        ("credit_history", "A34", "all credits at this bank repaid"),
        ("purpose", "A41", "new car"),
        ("purpose", "A410", "business"),
        ("savings", "A65", "1,000 DM or more"),
        ("instalment_share", "4", "under 20%"),
        ("residence", "2", "1 to 4 years"),
        ("property", "A124", "real estate"),
        ("housing", "A152", "rented"),
        ("credits_here", "2", "2 or 3"),
        ("dependants", "1", "0 to 2"),
    ],
)
def test_notices_follow_the_corrected_code_table(factor, code, words):
    first, second = writer.variants(record({factor: code}, {factor: 1}), CATALOGUE)
    assert words in first["reasons"][0]["text"]
    assert words in second["reasons"][0]["text"]
