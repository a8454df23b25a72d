"""The chat console: a person's own questions to an assistant, and its certificates."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone

from gateway import llm
from gateway.assistants import begin_certification
from gateway.certification import CERTIFY
from gateway.chat import CHAT, start_chat
from gateway.context import Context
from gateway.deployments import certificate_summaries, deployments, find_deployment, permit_of
from gateway.engine.codes import Decision
from gateway.models import Deployment
from gateway.scripted import EXAMPLES, Example
from gateway.traces import Trace
from ledger.access.authorise import Access, Permission, authorised
from ledger.jobs import texts_of as texts_of_job
from ledger.models import Entry, Job
from ledger.problems import Invalid
from ledger.reading import texts_of
from ledger.rest.fields import Fields
from supervisors.models import Case
from supervisors.views.evidence import Evidence
from supervisors.views.facts import leaf_of
from supervisors.views.pages import address, latest_job, page, typed

ROUTE = "console"
TURNS_SHOWN = 20
MAX_QUESTION = 20_000
_SUGGESTED = {
    Decision.REPAIRED: "Wrongly refused",
    Decision.ESCALATED: "For a person",
    Decision.PASSTHROUGH: "Answered at once",
}


@dataclass(frozen=True)
class ConsoleTurn:
    job: Job
    evidence: Evidence | None
    case: Case | None

    @property
    def question(self) -> str | None:
        return (self.evidence.texts if self.evidence else texts_of_job(self.job)).get("query")

    @property
    def elapsed_s(self) -> float:
        return ((self.job.ended_at or timezone.now()) - self.job.created_at).total_seconds()

    @property
    def calls(self) -> int:
        return int((self.evidence.facts if self.evidence else self.job.progress).get("calls", 0))


@authorised(Permission.USE_CONSOLE)
def show(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _page(request, access)


@authorised(Permission.USE_CONSOLE)
def ask(request: HttpRequest, access: Access) -> HttpResponseBase:
    deployment, question = _posted_to(request, access), typed(request, "query")
    if not question.strip() or len(question) > MAX_QUESTION:
        problem = Invalid(f"Type a question, of at most {MAX_QUESTION:,} characters.", param="query")
        return _page(request, access, problem)
    start_chat(deployment, access.actor, question, Context(), route=ROUTE)
    return redirect(address("console", access, assistant=deployment.assistant.slug))


@authorised(Permission.MANAGE_ASSISTANTS)
def certify(request: HttpRequest, access: Access) -> HttpResponseBase:
    deployment = _posted_to(request, access)
    begin_certification(access, deployment)
    return redirect(address("console", access, assistant=deployment.assistant.slug))


@authorised(Permission.USE_CONSOLE)
def turn(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    [found] = _turns(access, [access.get(Job, id=id, **_own(access))])
    name = "parts/answer" if request.headers.get("HX-Target") == f"answer-{id}" else "console_turn"
    context = {"turn": found, "evidence": found.evidence, "reads_log": access.may(Permission.READ_LOG)}
    return page(request, name, context)


def _own(access: Access) -> dict[str, object]:
    """Text is shown here with no logged reveal, so it must be what this person typed here."""
    return {"kind": CHAT.name, "actor": access.actor, "arguments__route": ROUTE}


def _posted_to(request: HttpRequest, access: Access) -> Deployment:
    return find_deployment(access.firm, Fields(request.POST).words("assistant", 50))


def _page(request: HttpRequest, access: Access, problem: Invalid | None = None) -> HttpResponseBase:
    every = deployments(access.firm)
    if slug := Fields(request.POST or request.GET).text("assistant", 50):
        chosen = find_deployment(access.firm, slug)
    elif every:
        chosen = min(every, key=lambda held: (not held.setup.model, not permit_of(held).operators))
    else:
        return page(request, "console", {})
    slug = chosen.assistant.slug
    job = latest_job(access, CERTIFY.name, arguments__assistant=slug)
    # Read again after the job: if that has ended, these are the certificates that it issued.
    chosen = find_deployment(access.firm, slug)
    asked = access.all(Job).filter(arguments__assistant=slug, **_own(access)).order_by("-created_at")
    context = {
        "assistants": [held.assistant.slug for held in every],
        "assistant": slug,
        "setup": chosen.setup,
        "in_force": permit_of(chosen).operators,
        "certificates": (summaries := certificate_summaries(chosen)),
        "lapsing": next((held for held in summaries if held["expires_soon"]), None),
        "job": job,
        "turns": _turns(access, list(asked[:TURNS_SHOWN])),
        "suggestions": _suggestions() if llm.is_scripted(chosen.setup.model) else {},
        "reads_log": access.may(Permission.READ_LOG),
        "max_question": MAX_QUESTION,
        "problem": problem,
        "draft": typed(request, "query"),
    }
    return page(request, "console", context, problem.status if problem else 200)


def _turns(access: Access, asked: Sequence[Job]) -> list[ConsoleTurn]:
    indexes = [job.result["index"] for job in asked if "index" in job.result]
    texts = texts_of(access.firm, indexes)
    evidence = {
        entry.index: Evidence(Trace(entry.index, leaf.facts, texts.get(entry.index, {})))
        for entry in access.all(Entry).filter(index__in=indexes)
        if (leaf := leaf_of(entry))
    }
    cases = {case.index: case for case in access.all(Case).filter(index__in=indexes)}
    placed = [(job, job.result.get("index")) for job in asked]
    return [ConsoleTurn(job, evidence.get(index), cases.get(index)) for job, index in placed]


def _suggestions() -> dict[str, list[str]]:
    """A few for each decision, no two of which go the same way."""
    firsts: dict[object, Example] = {}
    for example in EXAMPLES:
        firsts.setdefault((example.reason, example.program), example)
    return {
        heading: [example.question for example in firsts.values() if example.decision is decision][:3]
        for decision, heading in _SUGGESTED.items()
    }
