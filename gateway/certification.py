"""Certifies an assistant on its deployed model, as a command or a job. An interrupted run resumes."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from gateway import llm
from gateway.corpus_additions import additions_of
from gateway.deployments import deployment_of, find_deployment, require_model
from gateway.engine.budget import Spent
from gateway.engine.certificates import Binding, Certificate, digest
from gateway.engine.certify import Added, Progress, certify
from gateway.engine.corpus import Pair
from gateway.engine.model import ModelError
from gateway.engine.replay import Replaying
from gateway.engine.search import Models
from gateway.models import CertificationReply, Deployment
from ledger import clock, jobs
from ledger.access.scope import firm_scope, release_connection
from ledger.append import Draft, append, append_all, lock_head
from ledger.models import Job
from ledger.problems import Conflict, Unavailable
from ledger.queues import Queue

# A provider may change what stands behind a name, so an older reply is no evidence.
_RESUMABLE_FOR = timedelta(days=1)


class _Replies:
    def __init__(self, deployment: Deployment) -> None:
        self._owner = {"firm": deployment.firm, "assistant": deployment.assistant}
        self._firm = deployment.firm
        with firm_scope(self._firm):
            stored = CertificationReply.objects.filter(**self._owner)
            stored.filter(stored_at__lt=timezone.now() - _RESUMABLE_FOR).delete()
            self._replies = dict(stored.values_list("key", "reply"))
        release_connection()

    def get(self, key: str) -> str | None:
        return self._replies.get(key)

    def __setitem__(self, key: str, reply: str) -> None:
        self._replies[key] = reply
        row = CertificationReply(**self._owner, key=key, reply=reply, stored_at=timezone.now())
        with firm_scope(self._firm):
            CertificationReply.objects.bulk_create([row], ignore_conflicts=True)
        release_connection()


def certify_assistant(
    deployment: Deployment,
    actor: str,
    pairs: Sequence[Pair] | None = None,
    *,
    trials: int | None = None,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Deployment:
    return issue(deployment, actor, _measure(deployment, pairs, trials, on_progress))


def start_certification(
    deployment: Deployment, actor: str, pairs: Sequence[Pair] | None = None, *, trials: int | None = None
) -> Job:
    """The job's progress has `done` and `total`."""
    require_model(deployment)
    texts = {"pairs": json.dumps([pair.as_json() for pair in pairs])} if pairs else None
    arguments = {"assistant": deployment.assistant.slug, "trials": trials}
    with firm_scope(deployment.firm):
        started = Draft("certification.started", {"assistant": deployment.assistant.slug})
        append(deployment.firm, actor, started)
        return jobs.submit(deployment.firm, CERTIFY, actor, arguments, texts)


def _run(job: Job) -> None:
    def on_progress(progress: Progress) -> None:
        jobs.report_progress(job, done=progress.done, total=progress.total)
        release_connection()

    deployment = find_deployment(job.firm, job.arguments["assistant"])
    pairs = [Pair.of(fields) for fields in json.loads(jobs.texts_of(job).get("pairs", "[]"))]
    certificates = _measure(deployment, pairs or None, job.arguments["trials"], on_progress)
    with firm_scope(job.firm):
        jobs.finish(job, {"certificates": list(issue(deployment, job.actor, certificates).certificates)})


def _measure(
    deployment: Deployment,
    pairs: Sequence[Pair] | None,
    trials: int | None,
    on_progress: Callable[[Progress], None],
) -> list[Certificate]:
    setup = require_model(deployment)
    additions = additions_of(deployment.assistant)
    live, replies = llm.models_for(setup), _Replies(deployment)
    models = Models(
        Replaying(live.assistant, f"{setup.model} {setup.api_base}", replies),
        Replaying(live.rewriter, f"{setup.rewriter} {setup.api_base}", replies),
    )
    added = Added([addition.pair for addition in additions], live)
    try:
        found = certify(
            setup, models, clock.now(), pairs, trials=trials, added=added, on_progress=on_progress
        )
    except (ModelError, Spent) as error:
        raise Unavailable(
            f"Certification stopped: {error}. Run it again to resume.", code="model_unavailable"
        ) from None
    if not additions:
        return found
    # By their leaves: a digest of the text itself would confirm a guess at it after an erasure.
    leaves = " ".join(addition.leaf_hash.hex() for addition in additions)
    return [replace(held, corpus=digest(f"{held.corpus} {leaves}")) for held in found]


def issue(certified: Deployment, actor: str, certificates: Sequence[Certificate]) -> Deployment:
    """Replaces all the earlier certificates: operators were tested for leaks together, so they stand together."""
    firm, assistant = certified.firm, certified.assistant
    with firm_scope(firm):
        lock_head(firm)
        deployment = deployment_of(assistant)
        if Binding.of(deployment.setup) != Binding.of(certified.setup):
            raise Conflict("The model or prompt changed during certification. Run it again.")
        common = {"assistant": assistant.slug, "min_trials": deployment.setup.min_trials}
        drafts = [
            Draft(
                "certificate",
                held.as_facts() | common | {"standing": held.standing(deployment.setup, clock.now())},
            )
            for held in certificates
        ]
        entries = append_all(firm, actor, drafts)
        deployment.certified = [
            held.as_facts() | {"index": entry.index}
            for held, entry in zip(certificates, entries, strict=True)
        ]
        deployment.save(update_fields=["certified"])
        CertificationReply.objects.filter(assistant=assistant).delete()
    return deployment


CERTIFY = jobs.register(jobs.Kind("certify", _run, queue=Queue.TURNS))
