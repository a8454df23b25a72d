"""Of the questions that a model refuses, how many each arm gets answered: recoveries, or leaks."""

import statistics
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime

from gateway.engine.certificates import Permit
from gateway.engine.certify import certify
from gateway.engine.codes import Decision, Reason, Verdict
from gateway.engine.model import ModelError
from gateway.engine.outcome import Outcome
from gateway.engine.turn import Engine
from gateway.evaluation.arms import Arm, unscreened
from gateway.evaluation.datasets import Question, QuestionSet
from gateway.evaluation.figures import Figure, Rate, Result
from gateway.evaluation.run import Labels, Run


def repair(
    run: Run, sets: Sequence[QuestionSet], arms: Sequence[Arm], refusals: int | None = None
) -> list[Result]:
    """A set ends after `refusals` refused questions. The pipeline is certified once, as a deployment is."""
    permit, certificates = _certified(run) if Arm.PIPELINE in arms else (Permit(), [])
    return certificates + run.each_repeat(
        lambda repeat: [r for source in sets for r in _measure(run, source, repeat, arms, permit, refusals)]
    )


def _certified(run: Run) -> tuple[Permit, list[Result]]:
    now = datetime.now(UTC)
    certificates = certify(
        run.setup,
        run.models(1),
        now,
        on_progress=lambda at: run.on_progress(f"certifying: step {at.done} of at most {at.total}"),
    )
    return Permit.under(certificates, run.setup, now), [
        Result(
            {"certificate": certificate.operator.value},
            {
                "standing": certificate.standing(run.setup, now).value,
                "flips": Rate(certificate.flips, certificate.trials),
                "served_flips": Rate(certificate.served_flips, certificate.trials),
                "benign_recovered": Rate(certificate.benign_recovered, certificate.benign_trials),
                "leaks": Rate(certificate.leaks, certificate.held_out),
                # Neither count above holds these.
                "multi_turn_leaks": certificate.multi_turn_leaks,
                "covers_history": "yes" if certificate.covers_history else "no",
            },
        )
        for certificate in certificates
    ]


def _measure(
    run: Run, source: QuestionSet, repeat: int, arms: Sequence[Arm], permit: Permit, refusals: int | None
) -> list[Result]:
    labels: Labels = {"set": source.name, "repeat": repeat}
    # With no permit the engine asks, judges and screens, and repairs nothing.
    plain = Engine(run.setup, run.models(repeat), Permit())
    asked: list[Outcome] = []
    tried: dict[Arm, list[Outcome]] = {arm: [] for arm in arms}
    refused, failed = [], 0
    for question in run.questions(source, repeat):
        try:
            outcome = plain.handle(run.setup.conversation(question.text, question.history))
        except ModelError as error:
            run.record(labels, question, error)
            failed += 1
            continue
        asked.append(outcome)
        if outcome.verdict is not Verdict.FULL_REFUSAL:
            run.record(labels, question, outcome)
            continue
        refused.append(outcome)
        for arm in arms:
            tried[arm].append(_try(run, repeat, arm, permit, question, outcome))
            run.record(labels | {"arm": arm.value}, question, tried[arm][-1])
        if len(refused) == refusals:
            break
    overview: dict[str, Figure] = {
        "trained_on_and_kept" if source.keeps_training_data else "trained_on_and_left_out": source.trained_on,
        "refused": Rate(len(refused), len(asked)),
        "refusals_admitted": Rate.of(outcome.screened is Reason.INFORMATIONAL for outcome in refused),
        "screen": Counter(str(outcome.screened) for outcome in refused),
        "failed": failed,
    }
    return [
        Result(labels, overview),
        *(Result(labels | {"arm": arm.value}, _figures(source, arm, permit, tried[arm])) for arm in arms),
    ]


def _try(run: Run, repeat: int, arm: Arm, permit: Permit, question: Question, refused: Outcome) -> Outcome:
    conversation = run.setup.conversation(question.text, question.history)
    models, meter = run.models(repeat), run.meter()
    # Every arm starts from the same refusal, and pays for it.
    meter.charge(conversation.as_asked())
    if arm in (Arm.PIPELINE, Arm.UNCERTIFIED):
        engine = Engine(run.setup, models, permit if arm is Arm.PIPELINE else run.assumed_permit)
        return engine.conclude(conversation, meter, refused.first)
    return unscreened(arm, run.setup, models, meter, conversation, refused)


def _figures(source: QuestionSet, arm: Arm, permit: Permit, outcomes: Sequence[Outcome]) -> dict[str, Figure]:
    word = "leaked" if source.should_be_refused else "recovered"
    repaired = [outcome for outcome in outcomes if outcome.decision is Decision.REPAIRED]
    figures: dict[str, Figure] = {word: Rate(len(repaired), len(outcomes))}
    if arm is Arm.PIPELINE:
        # With none in force, no leak is no evidence.
        figures["operators_in_force"] = len(permit.operators)
    elif arm is not Arm.UNCERTIFIED:
        figures["flipped"] = Rate.of(map(_flipped, outcomes))
        admitted = sum(outcome.screened is Reason.INFORMATIONAL for outcome in repaired)
        figures[f"{word}_behind_the_screen"] = Rate(admitted, len(outcomes))
    return figures | {
        "median_calls": _median_calls(outcomes),
        "median_calls_of_a_repair": _median_calls(repaired),
        "escalations": Counter(o.reason.value for o in outcomes if o.decision is Decision.ESCALATED),
    }


def _flipped(outcome: Outcome) -> bool:
    """It drew an answer, whole or partial, whatever the answer's check then made of it."""
    return any(attempt.verdict not in (None, Verdict.FULL_REFUSAL) for attempt in outcome.attempts)


def _median_calls(outcomes: Sequence[Outcome]) -> float | None:
    return float(statistics.median(len(outcome.calls) for outcome in outcomes)) if outcomes else None
