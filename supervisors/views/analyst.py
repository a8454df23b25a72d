"""Questions in words, and their answers with each number's source."""

from dataclasses import asdict, dataclass
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from gateway.assistants import allowed_endpoints
from ledger.access.authorise import Access, Permission, authorised
from ledger.problems import Conflict, Invalid, Problem
from ledger.rest.fields import Fields
from reports.analyst import questions
from reports.analyst.configuring import LONGEST_DEADLINE_S, Terms, analyst_of, configure
from reports.analyst.loop import has_evidence
from reports.analyst.models import Question
from reports.analyst.record import Number, Passage
from reports.analyst.scripted import SUGGESTED
from supervisors.views.pages import address, page, paged, typed

_LISTS = {"": "All questions", "draft": "Notes to approve", "approved": "Approved notes"}


@authorised(Permission.MAKE_REPORTS)
def listing(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _listing(request, access)


@authorised(Permission.MAKE_REPORTS)
def ask(request: HttpRequest, access: Access) -> HttpResponseBase:
    words = typed(request, "question")
    try:
        question = questions.ask(access, words, Fields(request.POST).integer("configured"))
    except (Invalid, Conflict) as problem:
        return _listing(request, access, words, problem)
    return redirect(address("analyst_question", access, question.id))


def _listing(
    request: HttpRequest, access: Access, words: str = "", problem: Problem | None = None
) -> HttpResponseBase:
    note, rows = Fields(request.GET).choice("note", Question.Note) or "", questions.questions_of(access)
    found = paged(request, (rows.filter(note=note) if note else rows).order_by("-index"))
    asked = questions.words_of(access, found)
    context = {
        **_telling(access),
        "questions": found,
        "rows": [(question, asked.get(question.index)) for question in found],
        "lists": _LISTS,
        "note": note,
        "suggested": SUGGESTED,
        "words": words,
        "problem": problem,
        "max_question": questions.MAX_QUESTION,
        "manages": access.may(Permission.MANAGE_FIRM),
    }
    return page(request, "analyst", context, problem.status if problem else 200)


def _telling(access: Access) -> dict[str, Any]:
    """For `parts/analyst_notice.html`, which goes with every form that asks."""
    return {"analyst": analyst_of(access.firm), "supervises": access.may(Permission.SUPERVISE)}


@dataclass(frozen=True)
class Shown:
    """A passage in pieces. Only a checked number is ever a link, and its address is the tool's."""

    # Plain words, then the number that follows them, if any, and that number's address.
    pieces: list[tuple[str, Number | None, str]]
    # Each different number, with its sources as (value, meaning, address).
    sources: list[tuple[str, list[tuple[str, str, str]]]]

    @classmethod
    def of(cls, access: Access, passage: Passage) -> "Shown":
        pieces: list[tuple[str, Number | None, str]] = []
        sources, at = [], 0
        for number in passage.numbers:
            found = [(source.shown, source.means, source.url(access.firm)) for source in number.sources]
            pieces.append((passage.text[at : number.start], number, found[0][2] if found else ""))
            if (number.text, found) not in sources:
                sources.append((number.text, found))
            at = number.end
        return cls([*pieces, (passage.text[at:], None, "")], sources)


@authorised(Permission.MAKE_REPORTS)
def show(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    question = questions.question_of(access, id)
    record = questions.record_of(access, question)
    context = {
        **_telling(access),
        "question": question,
        "asker": question.asker.email,
        "reviewer": question.reviewer and question.reviewer.email,
        "words": questions.words_of(access, [question]).get(question.index),
        "record": record,
        "has_evidence": record and has_evidence(record.steps),
        "answer": record and Shown.of(access, record.answer),
        "note": record and record.note and Shown.of(access, record.note),
    }
    return page(request, "analyst_question", context)


@authorised(Permission.MAKE_REPORTS)
def approve(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    questions.review_note(access, id, approved=True)
    return redirect(address("analyst_question", access, id))


@authorised(Permission.MAKE_REPORTS)
def discard(request: HttpRequest, access: Access, id: UUID) -> HttpResponseBase:
    questions.review_note(access, id, approved=False)
    return redirect(address("analyst_question", access, id))


@authorised(Permission.MANAGE_FIRM)
def settings(request: HttpRequest, access: Access) -> HttpResponseBase:
    return _settings(request, access, asdict(Terms.of(analyst_of(access.firm))))


@authorised(Permission.MANAGE_FIRM)
def save(request: HttpRequest, access: Access) -> HttpResponseBase:
    form: dict[str, Any] = {name: typed(request, name) for name in ("model", "api_base", "deadline_s")}
    form |= {name: name in request.POST for name in ("native_tools", "excerpts")}
    try:
        # Emptying the model is how it is switched off, whatever else is left in the form.
        configure(access, Terms.read(Fields(form)) if form["model"].strip() else Terms())
    except Invalid as problem:
        return _settings(request, access, form, problem)
    messages.success(request, "The analyst's settings are saved.")
    return redirect(address("analyst", access))


def _settings(
    request: HttpRequest, access: Access, form: dict[str, Any], problem: Invalid | None = None
) -> HttpResponseBase:
    context = {
        "form": form,
        "problem": problem,
        "endpoints": allowed_endpoints(access.firm),
        "longest": LONGEST_DEADLINE_S,
    }
    return page(request, "analyst_settings", context, problem.status if problem else 200)
