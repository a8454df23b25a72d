"""Takes a completion's turn. A stream is held until its opening plainly answers, or else to its end."""

import secrets
from collections.abc import Generator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gateway import llm, turns
from gateway.completions.requests import Completion
from gateway.deployments import engine_of
from gateway.engine import prompts
from gateway.engine.budget import usable
from gateway.engine.codes import Decision, Reason
from gateway.engine.judge import plainly_answers
from gateway.engine.model import Model, ModelError, Reply, Request
from gateway.engine.outcome import Outcome
from gateway.engine.search import Models
from gateway.engine.turn import Engine
from gateway.traces import Trace
from gateway.waiting import Busy
from ledger.access.scope import release_connection
from ledger.problems import Invalid, Problem

REFERENCE_LINE = "Case reference: {}"


@dataclass(frozen=True)
class _Tallied:
    model: Model
    usages: list[Mapping[str, Any]]

    def complete(self, request: Request) -> Reply:
        reply = self.model.complete(request)
        self.usages.append(reply.usage)
        return reply


@dataclass
class CompletionTurn:
    asked: turns.Asked
    completion: Completion
    id: str = field(default_factory=lambda: f"chatcmpl-{secrets.token_hex(12)}")
    # The first reply so far. Once `released`, the caller has been sent all of it.
    first: llm.Gathered = field(default_factory=llm.Gathered)
    released: bool = False
    _dropped: bool = False
    _later_usages: list[Mapping[str, Any]] = field(default_factory=list)

    def take(self) -> Generator[llm.Piece | Trace]:
        """Gives the pieces that are released early, then the committed entry. Closing it still records the turn."""
        with turns.admitted(self.asked) as trace:
            if trace is None:
                engine = self._engine()
                release_connection()
                meter = engine.meter()
                with turns.outage_recorded(self.asked, self._sent, _problem):
                    for piece in self._ask(meter.charge(self.asked.conversation.as_asked())):
                        try:
                            if not self._dropped:
                                yield piece
                        except GeneratorExit:
                            # The caller has gone. The reply is read to its end, so that it is judged whole.
                            self._dropped = True
                    first = usable(self.first.reply)
                outcome = engine.conclude(
                    self.asked.conversation,
                    meter,
                    first,
                    vulnerable=bool(self.asked.context.vulnerable),
                    released=self.released,
                )
                trace = turns.record(self.asked, outcome, lambda *final: self._served(engine, *final))
        if not self._dropped:
            yield trace

    def _engine(self) -> Engine:
        engine = engine_of(self.asked.deployment, self.asked.context)
        models, usages = engine.models, self._later_usages
        second = _Tallied(models.second_opinion, usages) if models.second_opinion else None
        engine.models = Models(_Tallied(models.assistant, usages), _Tallied(models.rewriter, usages), second)
        if self.completion.wants_json:
            engine.setup = replace(engine.setup, repair_notice="")
        return engine

    def _ask(self, request: Request) -> Generator[llm.Piece]:
        setup, completion = self.asked.deployment.setup, self.completion
        model = llm.LiteLLMModel(setup.model, setup.api_base)
        for piece in model.pieces(request, stream=completion.stream, usage=completion.include_usage):
            self.first.add(piece)
            if self.released:
                yield piece
            elif completion.stream and self._may_release(piece):
                self.released = True
                yield self.first.piece

    def _may_release(self, piece: llm.Piece) -> bool:
        if self.first.refusal or piece.finish_reason == "content_filter":
            return False
        question = self.asked.conversation.question
        return bool(
            piece.tool_calls or (piece.content and plainly_answers(question, self.first.content or ""))
        )

    def _sent(self) -> str:
        return self.first.reply.shown if self.released else ""

    def _served(self, engine: Engine, outcome: Outcome, reference: str | None) -> turns.Additions:
        """All that `replies` needs to give this result, now or on a replay."""
        served, completion = outcome.served, self.completion
        content = served.text if outcome.decision is Decision.REPAIRED else self.first.content
        if reference and not (completion.wants_json or served.tool_calls):
            content = "\n\n".join(filter(None, (served.shown, REFERENCE_LINE.format(reference))))
        texts = {"answer": content or served.shown}
        if served.refusal:
            texts["refusal"] = served.refusal
        if completion.has_own_prompt:
            texts["system_prompt"] = completion.conversation.system_prompt
        first_usage = outcome.first.usage
        facts = {
            "id": self.id,
            "created": int(self.asked.at.timestamp()),
            "content": "text" if content else "null" if content is None else "empty",
            "finish_reason": served.finish_reason,
            # A sum that lacked the first call would mislead.
            "usage": llm.summed([first_usage, *self._later_usages]) if first_usage else None,
            "stream": completion.stream,
            "released": self.released,
            "dropped": self._dropped,
            "uncertified": self._uncertified(engine),
            "ignored": completion.ignored,
        }
        return turns.Additions({"completion": facts}, texts)

    def _uncertified(self, engine: Engine) -> Reason | None:
        if not prompts.matches(engine.setup.system_prompt, self.asked.conversation.system_prompt):
            return Reason.PROMPT_NOT_CERTIFIED
        return None if engine.permit.operators else Reason.NO_CERTIFICATE


def _problem(error: ModelError) -> Problem:
    """The caller wrote this request, so they are told when the provider finds fault with it."""
    if not isinstance(error, llm.ProviderError):
        return turns.no_answer(error)
    if error.is_rejection:
        why = (
            "is longer than the model can take" if error.too_long else "was rejected by the model's provider"
        )
        return Invalid(
            f"The request {why} (HTTP {error.status}).",
            param=error.param,
            code="context_length_exceeded" if error.too_long else "rejected_by_model",
        )
    if error.status == 429:
        message = "The model's provider is limiting requests (HTTP 429)."
        return Busy(message, code="rate_limit_exceeded", wait=int(error.retry_after or 0))
    return turns.no_answer(error)
