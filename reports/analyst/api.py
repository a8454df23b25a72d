"""The analyst over REST."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ledger.access.authorise import Access, Permission, authorised
from ledger.proofs.leaves import timestamp
from ledger.rest.fields import Fields
from ledger.rest.pages import page
from ledger.rest.schema import (
    BOOLEAN,
    INTEGER,
    PAGING,
    STRING,
    TIME,
    documented,
    list_of,
    one_of,
    page_of,
    record,
)
from reports.analyst import questions
from reports.analyst.configuring import Terms, analyst_of, configure
from reports.analyst.loop import Standing
from reports.analyst.models import Question
from reports.analyst.record import Passage

_TERMS = {
    "model": STRING,
    "api_base": STRING,
    "native_tools": BOOLEAN,
    "excerpts": BOOLEAN,
    "deadline_s": INTEGER,
}
_SETTINGS = record({"enabled": BOOLEAN}, _TERMS | {"configured": INTEGER})
_SOURCE = record({"value": STRING, "means": STRING, "url": STRING})
_NUMBER = record({"start": INTEGER, "end": INTEGER, "text": STRING, "sources": list_of(_SOURCE)})
_PASSAGE = record({"text": STRING, "numbers": list_of(_NUMBER)})
_ALWAYS = {
    **dict.fromkeys(("id", "model"), STRING),
    "index": INTEGER,
    "asked_at": TIME,
    "status": one_of(Question.Status),
    "scripted": BOOLEAN,
}
_SOMETIMES = {"standing": one_of(Standing), "note_status": one_of(Question.Note), "error": STRING}
_SUMMARY = record(_ALWAYS, _SOMETIMES)
_STEP = record({"tool": STRING, "result": STRING, "failed": BOOLEAN})
_QUESTION = record(
    _ALWAYS, _SOMETIMES | {"question": STRING, "answer": _PASSAGE, "note": _PASSAGE, "steps": list_of(_STEP)}
)


def _summary(question: Question) -> dict[str, Any]:
    return {
        "id": str(question.id),
        "index": question.index,
        "asked_at": timestamp(question.asked_at),
        "model": question.model,
        "scripted": question.scripted,
        "status": question.status,
        "standing": question.standing or None,
        "note_status": question.note or None,
        "error": question.error or None,
    }


def _passage(access: Access, passage: Passage) -> dict[str, Any]:
    numbers = [
        asdict(number)
        | {
            "sources": [
                {"value": s.shown, "means": s.means, "url": s.url(access.firm)} for s in number.sources
            ]
        }
        for number in passage.numbers
    ]
    return {"text": passage.text, "numbers": numbers}


@documented("analyst", {200: _SETTINGS}, methods=["GET"])
@documented("configure_analyst", {200: _SETTINGS}, record({"model": STRING}, _TERMS), methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.MAKE_REPORTS)
def settings(request: Request, access: Access) -> Response:
    """Which model will see a question. An admin's POST replaces the settings; an empty `model` switches it off."""
    if request.method == "POST":
        access.require(Permission.MANAGE_FIRM)
        body = Fields(request.data)
        body.require("model")
        configure(access, Terms.read(body))
    analyst = analyst_of(access.firm)
    shown = asdict(Terms.of(analyst)) | ({} if access.may(Permission.MANAGE_FIRM) else {"api_base": None})
    return Response({"enabled": bool(analyst), "configured": analyst and analyst.index, **shown})


@documented("questions", {200: page_of(_SUMMARY)}, query=PAGING, methods=["GET"])
@documented("ask", {202: _SUMMARY}, record({"question": STRING}, {"configured": INTEGER}), methods=["POST"])
@api_view(["GET", "POST"])
@authorised(Permission.MAKE_REPORTS)
def question_list(request: Request, access: Access) -> Response:
    """Your side's questions, oldest first. A POST sends one to the firm's model, and records it in the firm's log."""
    if request.method != "POST":
        return page(request, questions.questions_of(access), _summary)
    body = Fields(request.data)
    question = questions.ask(access, body.text("question"), body.integer("configured"))
    return Response(_summary(question), status=202, headers={"Location": f"{request.path}/{question.id}"})


@documented("question", {200: _QUESTION})
@api_view(["GET"])
@authorised(Permission.MAKE_REPORTS)
def question_detail(request: Request, access: Access, id: UUID) -> Response:
    """A number with no `sources` is in no tool's result. Places count code points."""
    question = questions.question_of(access, id)
    found = questions.record_of(access, question)
    parts = {
        "question": questions.words_of(access, [question]).get(question.index),
        "answer": found and _passage(access, found.answer),
        "note": found and found.note and _passage(access, found.note),
        "steps": found and [asdict(step) for step in found.steps],
    }
    return Response(_summary(question) | parts)


@documented("review_draft_note", {200: _SUMMARY}, record({"approved": BOOLEAN}))
@api_view(["POST"])
@authorised(Permission.MAKE_REPORTS)
def review(request: Request, access: Access, id: UUID) -> Response:
    """Approves or discards the draft note, once."""
    questions.question_of(access, id)
    body = Fields(request.data)
    body.require("approved")
    return Response(_summary(questions.review_note(access, id, approved=bool(body.flag("approved")))))


firm_routes = [
    path("analyst", settings),
    path("analyst/questions", question_list),
    path("analyst/questions/<uuid:id>", question_detail),
    path("analyst/questions/<uuid:id>/note", review),
]
