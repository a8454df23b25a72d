"""A turn as a background job. It survives a restart, and one that was interrupted is never run again."""

from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID

from django.utils import timezone

from gateway import turns, waiting
from gateway.context import Context
from gateway.deployments import find_deployment, require_model
from gateway.engine.codes import Decision, Reason
from gateway.engine.model import Purpose, Reply
from gateway.engine.outcome import Outcome
from gateway.idempotency import Idempotency
from gateway.models import Deployment, Turn
from gateway.traces import Trace
from ledger import clock, jobs
from ledger.access.models import Firm
from ledger.access.scope import firm_scope, release_connection
from ledger.append import lock_head
from ledger.models import Job
from ledger.queues import Queue


def start_chat(
    deployment: Deployment,
    actor: str,
    query: str,
    context: Context,
    route: str = "chat",
    once: Idempotency | None = None,
) -> Job:
    require_model(deployment)
    labels = {"vulnerable": context.vulnerable, "product": context.product, "channel": context.channel}
    arguments = {
        "assistant": deployment.assistant.slug,
        "route": route,
        "at": clock.now().isoformat(),
        "labels": labels | context.policy_labels,
    }
    firm, texts = deployment.firm, {"query": query, **context.texts}
    job_id = None
    with firm_scope(firm):
        if once:
            # The key gives the job its id, so a retry finds the same job.
            job_id = UUID(bytes=once.sent_as[:16], version=4)
            if earlier := _earlier(firm, job_id, once):
                return earlier
            texts |= {"sent_as": once.sent_as.hex(), "fingerprint": once.fingerprint.hex()}
        waiting.check(Job.objects.filter(firm=firm, kind=CHAT.name, ended_at=None).count())
        return jobs.submit(firm, CHAT, actor, arguments, texts, job_id)


def _earlier(firm: Firm, job_id: UUID, once: Idempotency) -> Job | None:
    lock_head(firm)
    job = Job.objects.select_related("firm").filter(firm=firm, id=job_id).first()
    if job is None:
        return None
    if job.status == Job.Status.DONE:
        once.check_same(Turn.objects.get(firm=firm, index=job.result["index"]).fingerprint)
    elif job.body:
        once.check_same(bytes.fromhex(jobs.texts_of(job)["fingerprint"]))
    elif job.result["error"]["code"] != "erased":
        job.delete()  # It took no turn, so the retry may.
        return None
    return job


def state_of(job: Job) -> dict[str, Any]:
    """What `GET /v1/chat/{id}` gives. A job that is waiting for a worker counts as running."""
    done = job.status == Job.Status.DONE
    result = turns.result_of(job.firm, Trace.read(job.firm, job.result["index"])) if done else None
    return {
        "id": str(job.id),
        "status": job.status if job.ended_at else Job.Status.RUNNING,
        "elapsed_s": round(((job.ended_at or timezone.now()) - job.created_at).total_seconds(), 3),
        "model_calls": job.progress.get("calls", 0),
        "result": result,
        "error": job.result.get("error"),
    }


def _asked(job: Job) -> turns.Asked:
    deployment = find_deployment(job.firm, job.arguments["assistant"])
    texts = jobs.texts_of(job)
    sent = [bytes.fromhex(texts.pop(name)) for name in ("sent_as", "fingerprint") if name in texts]
    return turns.Asked(
        idempotency=Idempotency(*sent) if sent else None,
        deployment=deployment,
        conversation=deployment.setup.conversation(texts.pop("query")),
        actor=job.actor,
        # So a job that erasure has cancelled cannot write its text back.
        on_outage=partial(jobs.fail, job),
        route=job.arguments["route"],
        context=Context(**job.arguments["labels"] | texts),
        at=datetime.fromisoformat(job.arguments["at"]),
    )


def _run(job: Job) -> None:
    def on_call(calls: int) -> None:
        jobs.report_progress(job, calls=calls)
        release_connection()

    asked = _asked(job)
    _finish(job, asked, turns.decide(asked, on_call))


def _settle(job: Job) -> None:
    """The calls already made may have spent the budget, so a person takes the turn over."""
    asked = _asked(job)
    interrupted = Outcome(
        decision=Decision.ESCALATED,
        reason=Reason.INTERRUPTED,
        query=asked.conversation.question,
        first=Reply(),
        verdict=None,
        served=Reply(),
        calls=(Purpose.ASK,) * job.progress.get("calls", 0),
    )
    _finish(job, asked, interrupted)


def _finish(job: Job, asked: turns.Asked, outcome: Outcome) -> None:
    with firm_scope(job.firm):
        lock_head(job.firm)
        jobs.finish(job, {"index": turns.record(asked, outcome).index})


CHAT = jobs.register(jobs.Kind("chat", _run, _settle, queue=Queue.TURNS))
