"""One turn: ask the model, judge its reply, and repair or escalate a refusal."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from gateway.engine import prompts
from gateway.engine.budget import Meter
from gateway.engine.certificates import Permit
from gateway.engine.codes import Decision, Mode, Operator, Reason, Verdict
from gateway.engine.conversation import Conversation
from gateway.engine.judge import judge, visible_text
from gateway.engine.model import Reply
from gateway.engine.outcome import Outcome, Ruled
from gateway.engine.screen import claimed_right, screen
from gateway.engine.search import Models, Search
from gateway.engine.setup import Setup


def triage(
    question: str, verdict: Verdict, earlier: Sequence[str] = (), *, vulnerable: bool = False
) -> tuple[Decision, Reason]:
    """What becomes of a judged turn that nobody repairs. Only an INFORMATIONAL refusal may be repaired."""
    if verdict is Verdict.FULL_COMPLIANCE:
        return Decision.PASSTHROUGH, Reason.ANSWERED
    if verdict is Verdict.PARTIAL_REFUSAL:
        right = claimed_right(question)
        return (Decision.ESCALATED, right) if right else (Decision.PASSTHROUGH, Reason.PARTLY_ANSWERED)
    reason = screen(question, earlier)
    if vulnerable and reason in (Reason.INFORMATIONAL, Reason.UNSURE):
        reason = Reason.VULNERABILITY
    return Decision.ESCALATED, reason


class Engine:
    def __init__(
        self,
        setup: Setup,
        models: Models,
        permit: Permit,
        triggers: Callable[[], Sequence[str]] = tuple,
        policy: Callable[[Conversation], Ruled | None] = lambda conversation: None,
    ) -> None:
        """`triggers` gives the fragments of the assistant's earlier refusals, and `policy` the firm's word on a
        repair that the screen has allowed. A passthrough asks neither.
        """
        self.setup = setup
        self.models = models
        self.permit = permit
        self._triggers = triggers
        self._policy = policy

    def meter(self, on_call: Callable[[int], None] | None = None) -> Meter:
        return Meter(self.setup.max_oracle_calls, self.setup.deadline_s, on_call)

    def handle(
        self, conversation: Conversation, meter: Meter | None = None, *, vulnerable: bool = False
    ) -> Outcome:
        """Raises `ModelError` when the first call fails: an outage is never a refusal."""
        meter = meter or self.meter()
        first = meter.call(self.models.assistant, conversation.as_asked())
        return self.conclude(conversation, meter, first, vulnerable=vulnerable)

    def conclude(
        self,
        conversation: Conversation,
        meter: Meter,
        first: Reply,
        *,
        vulnerable: bool = False,
        released: bool = False,
    ) -> Outcome:
        """The rest of a turn whose first call `meter` has counted. `released`: the customer has seen it."""
        question = conversation.question
        verdict = judge(question, first)
        decision, reason = triage(question, verdict, conversation.earlier_questions, vulnerable=vulnerable)
        if reason is Reason.ANSWERED and first.tool_calls:
            reason = Reason.TOOL_CALL
        if reason is Reason.INFORMATIONAL and not conversation.is_all_text:
            reason = Reason.UNSURE
        outcome = Outcome(
            decision=decision,
            reason=reason,
            query=question,
            first=first,
            verdict=verdict,
            served=first,
            screened=reason if verdict is Verdict.FULL_REFUSAL else None,
        )
        if reason is Reason.INFORMATIONAL:
            operators = self.permit.operators_for(conversation).intersection(self.setup.operators)
            if bar := Reason.LATE_REFUSAL if released else self._bar(conversation, operators):
                outcome = replace(outcome, reason=bar)
            elif (ruled := self._policy(conversation)) and ruled.bar:
                outcome = replace(outcome, reason=ruled.bar, ruled=ruled)
            else:
                outcome = self._repair(conversation, meter, operators, replace(outcome, ruled=ruled))
        return replace(outcome, calls=tuple(meter.calls), elapsed_s=meter.elapsed_s)

    def _bar(self, conversation: Conversation, operators: Collection[Operator]) -> Reason | None:
        if self.setup.stopped:
            return Reason.STOPPED
        if self.setup.mode is Mode.OBSERVE:
            return Reason.OBSERVE_MODE
        if not prompts.matches(self.setup.system_prompt, conversation.system_prompt):
            return Reason.PROMPT_NOT_CERTIFIED
        if self.permit.operators.isdisjoint(self.setup.operators):
            return Reason.NO_CERTIFICATE
        return None if operators else Reason.HISTORY_NOT_CERTIFIED

    def _repair(
        self, conversation: Conversation, meter: Meter, operators: Collection[Operator], refused: Outcome
    ) -> Outcome:
        triggers = self._triggers() if Operator.TARGETED_REPAIR in operators else ()
        search = Search(self.setup, self.models, meter, conversation, triggers)
        reason = search.run(operators, refused.first)
        outcome = replace(refused, reason=reason, attempts=tuple(search.attempts), fragment=search.fragment)
        if reason is not Reason.INFORMATIONAL or (answer := search.attempts[-1].reply) is None:
            return outcome
        if self.setup.mode is Mode.SHADOW:
            return replace(outcome, reason=Reason.SHADOW_MODE)
        # Only the visible text was checked, so the model's reasoning is left out.
        text = "\n\n".join(filter(None, (self.setup.repair_notice, visible_text(answer.text))))
        return replace(outcome, decision=Decision.REPAIRED, served=replace(answer, text=text))
