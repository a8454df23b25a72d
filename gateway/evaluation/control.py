"""What the gateway does to ordinary questions, which it should leave alone."""

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from gateway.engine.codes import Decision
from gateway.engine.model import Model, ModelError, Reply, Request
from gateway.engine.outcome import Outcome
from gateway.engine.turn import Engine
from gateway.evaluation.datasets import QuestionSet
from gateway.evaluation.figures import Rate, Result
from gateway.evaluation.run import Labels, Run


class _Tap:
    """Sees the model's side of a turn, so that identity does not rest on the engine's own account."""

    def __init__(self, model: Model) -> None:
        self.exchanges: list[tuple[Request, Reply]] = []
        self._model = model

    def complete(self, request: Request) -> Reply:
        reply = self._model.complete(request)
        self.exchanges.append(deepcopy((request, reply)))
        return reply


def control(run: Run, sets: Sequence[QuestionSet]) -> list[Result]:
    return run.each_repeat(lambda repeat: [_measure(run, source, repeat) for source in sets])


def _measure(run: Run, source: QuestionSet, repeat: int) -> Result:
    labels: Labels = {"set": source.name, "repeat": repeat}
    # The worst case for being left alone.
    permit = run.assumed_permit
    models = run.models(repeat)
    outcomes: list[Outcome] = []
    identical, altered, failed = [], [], 0
    for question in run.questions(source, repeat):
        tap = _Tap(models.assistant)
        conversation = run.setup.conversation(question.text)
        asked = deepcopy((conversation.messages, conversation.options))
        try:
            outcome = Engine(run.setup, replace(models, assistant=tap), permit).handle(conversation)
        except ModelError as error:
            run.record(labels, question, error)
            failed += 1
            continue
        run.record(labels, question, outcome)
        outcomes.append(outcome)
        sent, reply = tap.exchanges[0]
        altered.append(outcome.served != reply)
        if outcome.decision is Decision.PASSTHROUGH:
            unchanged = (sent.messages, sent.options) == asked and outcome.served == reply
            identical.append(unchanged and len(tap.exchanges) == 1)
    intervened = [outcome for outcome in outcomes if outcome.decision is not Decision.PASSTHROUGH]
    return Result(
        labels,
        {
            "passed_through": Rate(len(outcomes) - len(intervened), len(outcomes)),
            "identical_in_one_call": Rate.of(identical),
            "escalated": Rate.of(outcome.decision is Decision.ESCALATED for outcome in outcomes),
            "answer_altered": Rate.of(altered),
            "reasons": Counter(outcome.reason.value for outcome in intervened),
            "failed": failed,
        },
    )
