"""The job that answers a question. It is never run twice, since that would double the calls that it may make."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gateway import llm
from gateway.engine.budget import Meter, Spent
from gateway.engine.model import Model, ModelError, Reply, Request
from ledger import clock, jobs
from ledger.access.authorise import Access, Permission, authorise
from ledger.access.scope import firm_scope, release_connection
from ledger.append import Draft, append, lock_head
from ledger.models import Content, Job
from ledger.problems import Conflict, Forbidden, NotFound, Problem, Unavailable
from ledger.queues import Queue
from ledger.reading import entries, reveal, texts_of
from reports.analyst import loop
from reports.analyst.configuring import Terms, analyst_of, check_allowed
from reports.analyst.evidence import Evidence
from reports.analyst.models import Analyst, Question
from reports.analyst.record import texts_for
from reports.analyst.scripted import ScriptedAnalyst


class _Sitting:
    """One question's reads. The asker's rights and the firm's settings are checked again before each."""

    def __init__(self, job: Job) -> None:
        self.job, self.firm = job, job.firm
        self.quoted: set[int] = set()

    def permitted(self) -> tuple[Question, Access, Analyst]:
        with firm_scope(self.firm):
            question = Question.objects.select_related("asker").get(id=self.job.id)
            analyst = analyst_of(self.firm)
        try:
            if not question.asker.is_active:
                raise Forbidden("The account is closed.")
            access = authorise(question.asker, self.firm.slug, Permission.MAKE_REPORTS)
        except (Forbidden, NotFound):
            raise Forbidden("The asker may no longer read this firm's reports.") from None
        if not analyst or analyst.index != question.configured:
            raise Conflict("The analyst's settings changed after this was asked.", code="analyst_changed")
        return question, access, analyst

    def leaves(self) -> Iterator[tuple[int, bytes]]:
        """The log as it stood at the question, so that two calls cannot disagree."""
        size = self.permitted()[0].index + 1
        return ((entry.index, bytes(entry.leaf)) for chunk in entries(self.firm, 0, size) for entry in chunk)

    def questions(self, indexes: Sequence[int]) -> dict[int, str]:
        found = reveal(self.permitted()[1], indexes, "analyst")
        self.quoted.update(found)
        return {index: found[index].get("query", "") for index in sorted(found)}


@dataclass(frozen=True)
class _Guarded:
    model: Model
    sitting: _Sitting

    def complete(self, request: Request) -> Reply:
        self.sitting.permitted()
        release_connection()
        return self.model.complete(request)


def _run(job: Job) -> None:
    sitting = _Sitting(job)
    try:
        _answer(sitting)
    except Spent:
        _fail(job, Unavailable("The model did not finish within the time allowed.", code="deadline_passed"))
    except ModelError as error:
        _fail(job, Unavailable(f"No answer came: {error}.", code="model_error"))
    except Problem as problem:
        _fail(job, problem)


def _answer(sitting: _Sitting) -> None:
    firm, (question, _, analyst) = sitting.firm, sitting.permitted()
    check_allowed(firm, Terms.of(analyst))
    if not (words := texts_of(firm, [question.index]).get(question.index, {}).get("query")):
        raise Conflict("The question's text was erased before it was answered.", code="erased")
    model: Model = ScriptedAnalyst()
    if not analyst.scripted:
        release_connection()
        llm.load()
        model = llm.LiteLLMModel(analyst.model, analyst.api_base)
    may_quote = analyst.excerpts and question.authority_id is None
    evidence = Evidence(sitting.leaves, firm.time_zone, sitting.questions if may_quote else None)
    meter, today = Meter(loop.MAX_CALLS, analyst.deadline_s), clock.now().astimezone(firm.zone).date()
    answer = loop.answer(
        words, _Guarded(model, sitting), evidence, meter, today, native_tools=analyst.native_tools
    )
    _commit(sitting, answer, len(meter.calls))


def _commit(sitting: _Sitting, answer: loop.Answer, calls: int) -> None:
    firm, job, quoted = sitting.firm, sitting.job, sorted(sitting.quoted)
    with firm_scope(firm):
        lock_head(firm)
        question = sitting.permitted()[0]
        if Content.objects.filter(firm=firm, index__in=quoted).count() < len(quoted):
            raise Conflict("Text that the model had read was erased meanwhile.", code="erased")
        facts = {
            "question": str(question.id),
            "model": question.model,
            "standing": answer.standing.value,
            "numbers": len(answer.checked.marks),
            "ungrounded": len(answer.checked.ungrounded),
            "calls": calls,
            "retried": answer.retried,
            "drafted": answer.note is not None,
            "entries": quoted,
        }
        question.outcome = append(firm, job.actor, Draft("analyst.answered", facts, texts_for(answer))).index
        question.status, question.standing, question.quoted = (
            Question.Status.ANSWERED,
            answer.standing,
            quoted,
        )
        question.note = Question.Note.DRAFT if answer.note else ""
        question.save()
        jobs.finish(job, {})


def _fail(job: Job, problem: Problem) -> None:
    with firm_scope(job.firm):
        draft = Draft("analyst.failed", {"question": str(job.id), "cause": problem.code})
        entry = append(job.firm, job.actor, draft)
        failed = {"status": Question.Status.FAILED, "outcome": entry.index, "error": str(problem)}
        Question.objects.filter(id=job.id).update(**failed)
        jobs.fail(job, problem)


def _settle(job: Job) -> None:
    _fail(job, Unavailable("The work was interrupted.", code="interrupted"))


ANSWER = jobs.register(jobs.Kind("analyst", _run, _settle, queue=Queue.BULK))
