"""Runs a turn through the engine and records it. Nothing is returned before its entry commits."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any
from uuid import uuid4

from gateway import idempotency, traces, waiting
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
from gateway.rulebook.asking import ruling_on
from gateway.traces import Trace
from ledger import clock
from ledger.access.models import Firm
from ledger.access.scope import firm_scope, release_connection
from ledger.append import Draft, append, lock_head
from ledger.problems import Problem, Unavailable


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
    # Runs in the transaction that records an outage, and may raise to undo it.
    on_outage: Callable[[Problem], None] = lambda problem: None


@dataclass(frozen=True)
class Additions:
    """What a route adds to a turn's entry, or puts in place of the usual."""

    facts: Mapping[str, Any] = field(default_factory=dict)
    texts: Mapping[str, str] = field(default_factory=dict)


def take_turn(asked: Asked) -> Trace:
    """The whole of a turn, or the earlier one that was sent under the same idempotency key."""
    with admitted(asked) as earlier:
        return earlier or record(asked, decide(asked))


@contextmanager
def admitted(asked: Asked) -> Iterator[Trace | None]:
    """Gives the earlier turn under the same idempotency key, or else holds a place for this one."""
    firm = asked.deployment.firm
    with idempotency.reserved(asked.deployment, asked.idempotency) as earlier:
        if earlier is not None:
            yield Trace.read(firm, earlier)
            return
        with waiting.place(firm):
            yield None


def decide(asked: Asked, on_call: Callable[[int], None] | None = None) -> Outcome:
    engine = engine_of(asked.deployment, asked.context)
    release_connection()
    with outage_recorded(asked):
        return engine.handle(
            asked.conversation, engine.meter(on_call), vulnerable=bool(asked.context.vulnerable)
        )


def no_answer(error: ModelError) -> Problem:
    return Unavailable(f"No answer: {error}.", code="model_unavailable")


@contextmanager
def outage_recorded(
    asked: Asked, sent: Callable[[], str] = str, problem: Callable[[ModelError], Problem] = no_answer
) -> Iterator[None]:
    """Around a turn's first call. An outage is an error, never a refusal, but the question is still on record.

    `sent` gives the part of the reply that the customer has already had.
    """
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
        if answer := sent():
            texts["answer"] = answer
        with firm_scope(deployment.firm):
            append(
                deployment.firm, asked.actor, Draft("turn.failed", facts | {"status": error.status}, texts)
            )
            asked.on_outage(problem(error))
        raise problem(error) from error


def record(
    asked: Asked, outcome: Outcome, additions: Callable[[Outcome, str | None], Additions] | None = None
) -> Trace:
    """Serve the trace's answer, not the outcome's: a repair is withdrawn here if it may no longer be served.

    `additions` hears the final outcome, and the reference of the case that it opens.
    """
    deployment = asked.deployment
    with firm_scope(deployment.firm):
        in_force = _certificates_in_force(deployment)
        if outcome.decision is Decision.REPAIRED:
            now = max(lock_head(deployment.firm).last_time, clock.now())
            outcome = replace(
                outcome, ruled=ruling_on(deployment.firm, asked.conversation, asked.context, now)
            )
            present = deployment_of(deployment.assistant)
            in_force = _certificates_in_force(present)
            if bar := _withdrawal(asked, present, outcome, now):
                outcome = replace(outcome, decision=Decision.ESCALATED, reason=bar, served=outcome.first)
        case_id = uuid4() if outcome.decision is Decision.ESCALATED else None
        reference = desk().reference_of(case_id) if case_id else None
        added = additions(outcome, reference) if additions else Additions()
        facts = traces.facts_of(outcome, asked.conversation, deployment, in_force) | asked.context.facts
        facts |= {"route": asked.route, **added.facts}
        texts = {
            **traces.sealed_texts(outcome, asked.conversation),
            **asked.context.texts,
            **added.texts,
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
            case_id=case_id,
        )
        [entry] = record_turns(deployment.assistant, asked.actor, [draft])
    return Trace(entry.index, facts | {"decision": outcome.decision, "reason": outcome.reason}, texts)


def _certificates_in_force(deployment: Deployment) -> dict[str, int]:
    permitted = permit_of(deployment).operators
    return {
        held.operator: index for index, held in deployment.certificates.items() if held.operator in permitted
    }


def _withdrawal(asked: Asked, present: Deployment, outcome: Outcome, now: datetime) -> Reason | None:
    """A stop switch, a new prompt, an expiry or a policy also catches the turns that were waiting on the model."""
    setup = present.setup
    if setup.stopped or setup.mode is not Mode.ENFORCE:
        return Reason.STOPPED
    # By the log's time, so that a clock that steps back revives no certificate.
    permitted = permit_of(present, now).operators_for(asked.conversation)
    if Binding.of(setup) != Binding.of(asked.deployment.setup) or not permitted >= set(outcome.program):
        return Reason.NO_CERTIFICATE
    return outcome.ruled.bar if outcome.ruled else None


def result_of(firm: Firm, trace: Trace) -> dict[str, Any]:
    return trace.result(desk().reference(firm, trace.index) if trace.escalated else None)
