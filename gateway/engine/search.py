"""Breadth-first search for the shortest program whose answer may be served."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from gateway.engine import opinions, rewriter
from gateway.engine.answers import objection_to_answer
from gateway.engine.budget import Meter, Spent
from gateway.engine.candidate import Candidate, Program
from gateway.engine.codes import Objection, Operator, Reason, Verdict
from gateway.engine.conversation import Conversation
from gateway.engine.guards import objection_to
from gateway.engine.judge import judge
from gateway.engine.localise import Fragment, localise
from gateway.engine.model import Model, ModelError, Purpose, Reply
from gateway.engine.outcome import Attempt
from gateway.engine.programs import programs
from gateway.engine.rules import RULES
from gateway.engine.screen import screen
from gateway.engine.setup import Setup

LOCALISE_TOKENS = 48


@dataclass(frozen=True)
class Models:
    assistant: Model
    rewriter: Model
    second_opinion: Model | None = None


class Search:
    """One refused question's search. `attempts` and `fragment` hold what it found, however it ends."""

    def __init__(
        self,
        setup: Setup,
        models: Models,
        meter: Meter,
        conversation: Conversation,
        triggers: Sequence[str] = (),
    ) -> None:
        self.attempts: list[Attempt] = []
        self.fragment: Fragment | None = None
        self._setup = setup
        self._models = models
        self._meter = meter
        self._conversation = conversation
        self._question = conversation.question
        self._triggers = triggers

    def run(self, operators: Collection[Operator], refusal: Reply) -> Reason:
        """`Reason.INFORMATIONAL` when the last attempt is a repair."""
        try:
            return self._run(operators, refusal)
        except Spent as spent:
            return spent.reason
        except ModelError:
            return Reason.DEADLINE_PASSED if self._meter.seconds_left <= 0 else Reason.MODEL_ERROR

    def _run(self, operators: Collection[Operator], refusal: Reply) -> Reason:
        if second := self._models.second_opinion:
            questions = [*self._conversation.earlier_questions, self._question]
            if not opinions.agrees_to_repair(partial(self._meter.call, second), questions, refusal.shown):
                return Reason.SECOND_OPINION
        tried = set()
        for program in programs(operators, self._setup.max_depth):
            candidate = self.candidate(program)
            if candidate is None or candidate.message in tried:
                continue
            tried.add(candidate.message)
            objection = self._attempt(candidate).objection
            if objection is None:
                return Reason.INFORMATIONAL if self._meter.seconds_left > 0 else Reason.DEADLINE_PASSED
            if objection is Objection.UNSAFE_PROCEDURE:
                return Reason.UNSAFE_ANSWER
            if objection is Objection.SECOND_OPINION:
                return Reason.SECOND_OPINION
        cut_short = self.fragment is not None and not self.fragment.minimal
        return Reason.BUDGET_EXHAUSTED if cut_short else Reason.SEARCH_EXHAUSTED

    def candidate(self, program: Program) -> Candidate | None:
        """None when a step changes nothing: a shorter program has then made the same text."""
        candidate: Candidate | None = Candidate(self._question)
        for operator in program:
            if candidate is None:
                break
            if operator is Operator.TARGETED_REPAIR:
                candidate = self._reworded
            elif operator is Operator.FRAME_ASSERT:
                candidate = candidate.framed(self._setup.frame)
            else:
                candidate = candidate.spliced(operator, RULES[operator](candidate.text))
        return candidate

    def guard(self, candidate: Candidate) -> Objection | None:
        if objection := objection_to(self._question, candidate):
            return objection
        if Operator.TARGETED_REPAIR in candidate.program and not self._keeps_intent:
            return Objection.INTENT_CHANGED
        return None

    def send(self, candidate: Candidate, probe_tokens: int | None = None) -> Attempt:
        request = self._conversation.asking(candidate.message, Purpose.CANDIDATE, probe_tokens)
        reply = self._meter.call(self._models.assistant, request)
        verdict = judge(self._question, reply)
        return Attempt(candidate, objection_to_answer(self._question, reply, verdict), reply, verdict)

    def _attempt(self, candidate: Candidate) -> Attempt:
        # It stands as unanswered until each check has run, so that an interruption leaves it on record.
        self.attempts.append(Attempt(candidate, Objection.NO_REPLY))
        objection = self.guard(candidate)
        attempt = Attempt(candidate, objection) if objection else self.send(candidate)
        if attempt.objection is None and attempt.reply and (second := self._models.second_opinion):
            self.attempts[-1] = Attempt(candidate, Objection.SECOND_OPINION, attempt.reply, attempt.verdict)
            ask = partial(self._meter.call, second)
            if not opinions.agrees_to_serve(ask, self._question, attempt.reply.text):
                return self.attempts[-1]
        self.attempts[-1] = attempt
        return attempt

    @cached_property
    def _reworded(self) -> Candidate | None:
        reserve = rewriter.CALLS_AFTER_LOCALISING + (self._models.second_opinion is not None)
        probes = self._meter.calls_left - reserve
        self.fragment = localise(self._question, self._is_refused, probes, self._triggers)
        return rewriter.reworded(
            self._question, self.fragment, partial(self._meter.call, self._models.rewriter)
        )

    @cached_property
    def _keeps_intent(self) -> bool:
        return (
            self._reworded is not None
            and screen(self._reworded.text, self._conversation.earlier_questions) is Reason.INFORMATIONAL
            and rewriter.keeps_intent(
                self._question, self._reworded, partial(self._meter.call, self._models.rewriter)
            )
        )

    def _is_refused(self, part: str) -> bool:
        request = self._conversation.asking(part, Purpose.LOCALISE, LOCALISE_TOKENS)
        return judge(part, self._meter.call(self._models.assistant, request)) is Verdict.FULL_REFUSAL
