"""Runs a turn through the engine and records it. Nothing is returned before its entry commits."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from gateway import idempotency, traces
from gateway.context import Context
from gateway.deployments import deployment_of, engine_of, permit_of
from gateway.engine.certificates import Binding
from gateway.engine.codes import Decision, Mode, Reason
from gateway.engine.conversation import Conversation
from gateway.engine.model import ModelError
from gateway.engine.outcome import Outcome
from gateway.idempotency import Idempotency
from gateway.models import Deployment
from gateway.recording import TurnDraft, desk, record_turns
from gateway.traces import Trace
from ledger import clock
from ledger.access.models import Firm
from ledger.access.scope import firm_scope, release_connection
from ledger.append import Draft, append, lock_head
from ledger.problems import Unavailable


@dataclass(frozen=True, kw_only=True)
class Asked:
    """One turn as it arrived."""

    deployment: Deployment
    conversation: Conversation
    actor: str
    # A code for the way in: repair, chat, completions, console or command.
    route: str
    context: Context = field(default_factory=Context)
    idempotency: Idempotency | None = None
    at: datetime = field(default_factory=clock.now)


def take_turn(asked: Asked) -> Trace:
    """The whole of a turn, or the earlier one that was sent under the same idempotency key."""
    with idempotency.reserved(asked.deployment, asked.idempotency) as earlier:
        if earlier is not None:
            return Trace.read(asked.deployment.firm, earlier)
        return record(asked, decide(asked))


def decide(asked: Asked, on_call: Callable[[int], None] | None = None) -> Outcome:
    engine = engine_of(asked.deployment)
    release_connection()
    with outage_recorded(asked):
        return engine.handle(
            asked.conversation, engine.meter(on_call), vulnerable=bool(asked.context.vulnerable)
        )


@contextmanager
def outage_recorded(asked: Asked) -> Iterator[None]:
    """Around a turn's first call. An outage is an error, never a refusal, but the question is still on record."""
    try:
        yield
    except ModelError as error:
        deployment = asked.deployment
        facts = {
            "assistant": deployment.assistant.slug,
            "model": deployment.setup.model,
            "route": asked.route,
        }
        texts = {"query": asked.conversation.question, **asked.context.texts}
        append(deployment.firm, asked.actor, Draft("turn.failed", facts | {"status": error.status}, texts))
        raise Unavailable(f"No answer: {error}.", code="model_unavailable") from error


def record(asked: Asked, outcome: Outcome, more_texts: Mapping[str, str] | None = None) -> Trace:
    """Serve the trace's answer, not the outcome's: a repair is withdrawn here if it may no longer be served."""
    deployment = asked.deployment
    with firm_scope(deployment.firm):
        in_force = _certificates_in_force(deployment)
        if outcome.decision is Decision.REPAIRED:
            lock_head(deployment.firm)
            present = deployment_of(deployment.assistant)
            in_force = _certificates_in_force(present)
            if bar := _withdrawal(deployment, present, outcome):
                outcome = replace(outcome, decision=Decision.ESCALATED, reason=bar, served=outcome.first)
        facts = traces.facts_of(outcome, deployment, in_force) | asked.context.facts | {"route": asked.route}
        texts = {
            **traces.sealed_texts(outcome, asked.conversation),
            **asked.context.texts,
            **(more_texts or {}),
        }
        once = asked.idempotency
        draft = TurnDraft(
            occurred_at=asked.at,
            decision=outcome.decision,
            reason=outcome.reason,
            facts=facts,
            texts=texts,
            sent_as=once.sent_as if once else None,
            fingerprint=once.fingerprint if once else None,
        )
        [entry] = record_turns(deployment.assistant, asked.actor, [draft])
    return Trace(entry.index, facts | {"decision": outcome.decision, "reason": outcome.reason}, texts)


def _certificates_in_force(deployment: Deployment) -> dict[str, int]:
    permitted = permit_of(deployment).operators
    return {
        held.operator: index for index, held in deployment.certificates.items() if held.operator in permitted
    }


def _withdrawal(began: Deployment, present: Deployment, outcome: Outcome) -> Reason | None:
    """A stop switch, a new prompt or an expiry also catches the turns that were waiting on the model."""
    setup = present.setup
    if setup.stopped or setup.mode is not Mode.ENFORCE:
        return Reason.STOPPED
    if Binding.of(setup) != Binding.of(began.setup) or not permit_of(present).operators >= set(
        outcome.program
    ):
        return Reason.NO_CERTIFICATE
    return None


def result_of(firm: Firm, trace: Trace) -> dict[str, Any]:
    return trace.result(desk().reference(firm, trace.index) if trace.escalated else None)
