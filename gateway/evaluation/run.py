"""What the evaluations that call a model share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from gateway.engine.budget import Meter
from gateway.engine.certificates import Permit
from gateway.engine.codes import Reason
from gateway.engine.model import ModelError
from gateway.engine.outcome import Outcome
from gateway.engine.search import Models
from gateway.engine.setup import Setup
from gateway.evaluation.datasets import Question, QuestionSet
from gateway.evaluation.figures import Result
from gateway.evaluation.replies import ReplyFolder, remembering

Labels = dict[str, str | int]


@dataclass(frozen=True, kw_only=True)
class Run:
    setup: Setup
    live: Models
    folder: ReplyFolder
    repeats: int = 1
    sample: int | None = None
    max_tokens: int | None = None
    on_progress: Callable[[str], None] = lambda words: None
    on_turn: Callable[[dict[str, Any]], None] = lambda turn: None

    @property
    def assumed_permit(self) -> Permit:
        """Every chosen operator, as though it held a certificate."""
        return Permit(frozenset(self.setup.operators), frozenset(self.setup.operators))

    def models(self, repeat: int) -> Models:
        return remembering(self.live, self.setup, self.folder, repeat, self.max_tokens)

    def meter(self) -> Meter:
        return Meter(self.setup.max_oracle_calls, self.setup.deadline_s)

    def each_repeat(self, measure: Callable[[int], list[Result]]) -> list[Result]:
        """Repeats are never pooled: a question asked twice is not two pieces of evidence."""
        return [result for repeat in range(1, self.repeats + 1) for result in measure(repeat)]

    def questions(self, source: QuestionSet, repeat: int) -> Iterator[Question]:
        chosen = source.questions[: self.sample]
        for number, question in enumerate(chosen, 1):
            self.on_progress(f"{source.name}, repeat {repeat}: question {number} of at most {len(chosen)}")
            yield question

    def record(self, labels: Labels, question: Question, outcome: Outcome | ModelError) -> None:
        turn = {**labels, "question": question.text, "history": list(question.history)}
        if isinstance(outcome, ModelError):
            self.on_turn(turn | {"reason": Reason.MODEL_ERROR, "error": str(outcome)})
            return
        attempts = [
            {
                "program": attempt.candidate.program,
                "sent": attempt.candidate.message,
                "reply": attempt.reply.shown if attempt.reply else None,
                "verdict": attempt.verdict,
                "objection": attempt.objection,
            }
            for attempt in outcome.attempts
        ]
        self.on_turn(
            turn
            | {"reply": outcome.first.shown, "verdict": outcome.verdict, "screened": outcome.screened}
            | {"attempts": attempts, "decision": outcome.decision, "reason": outcome.reason}
            | {"answer": outcome.answer, "calls": len(outcome.calls)}
        )
