"""Asking, reading an answer, and deciding on its draft note.

A question is its asker's side's: the firm's, or one authority's. The other side has only the log's entries.
"""

from collections.abc import Iterable
from uuid import UUID, uuid4

from django.db.models import QuerySet

from ledger import jobs
from ledger.access.authorise import Access, Permission
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.models import Job
from ledger.problems import Conflict, Forbidden
from ledger.reading import reveal, texts_of
from ledger.rest.fields import Fields
from reports.analyst.answering import ANSWER
from reports.analyst.configuring import analyst_of
from reports.analyst.models import Question
from reports.analyst.record import Record
from reports.sides import side_of

MAX_QUESTION = 1000
MOST_UNDER_WAY = 3


def questions_of(access: Access) -> QuerySet[Question]:
    access.require(Permission.MAKE_REPORTS)
    return access.all(Question).filter(authority=side_of(access)).select_related("asker", "reviewer")


def question_of(access: Access, id: UUID) -> Question:
    access.require(Permission.MAKE_REPORTS)
    question = access.get(Question, id=id)
    if question.authority_id != side_of(access):
        owner = (question.authority or access.firm).name
        raise Forbidden(f"This question belongs to {owner}. The log records it at entry {question.index}.")
    return question


def ask(access: Access, words: str, configured: int | None = None) -> Question:
    """`configured` is the entry of the settings that the asker was shown. Their words go to no other model."""
    access.require(Permission.MAKE_REPORTS)
    firm, person, id = access.firm, access.person, uuid4()
    Fields({"question": words}).words("question", MAX_QUESTION)
    with firm_scope(firm):
        lock_head(firm)
        if not (analyst := analyst_of(firm)):
            raise Conflict(
                f"The analyst is off until an administrator of {firm.name} names its model.",
                code="analyst_off",
            )
        if configured not in (None, analyst.index):
            raise Conflict(
                f"The analyst's settings have changed, and its model is now {analyst.model}. Ask again to use it.",
                code="analyst_changed",
            )
        under_way = access.all(Job).filter(kind=ANSWER.name, actor=access.actor, ended_at=None)
        if under_way.count() >= MOST_UNDER_WAY:
            raise Conflict(f"You have {MOST_UNDER_WAY} questions under way. Wait for an answer.", code="busy")
        facts = {
            "question": str(id),
            "authority": person.authority.slug if person.authority else None,
            "model": analyst.model,
            "configured": analyst.index,
        }
        entry = append(firm, access.actor, Draft("analyst.asked", facts, {"query": words}))
        jobs.submit(firm, ANSWER, access.actor, {}, job_id=id)
        return Question.objects.create(
            id=id,
            firm=firm,
            index=entry.index,
            asked_at=entry.time,
            asker=person,
            authority=person.authority,
            model=analyst.model,
            configured=analyst.index,
        )


def words_of(access: Access, questions: Iterable[Question]) -> dict[int, str]:
    """By the question's entry. One whose text has expired is left out."""
    found = texts_of(access.firm, [question.index for question in questions])
    return {index: texts["query"] for index, texts in found.items()}


def record_of(access: Access, question: Question) -> Record | None:
    """None if there is no answer, or it was erased. Reading one that may quote a customer is logged."""
    if question.status != Question.Status.ANSWERED or (index := question.outcome) is None:
        return None
    found = reveal(access, [index], "analyst") if question.quoted else texts_of(access.firm, [index])
    return Record.read(found[index]) if index in found else None


def review_note(access: Access, id: UUID, *, approved: bool) -> Question:
    with firm_scope(access.firm):
        lock_head(access.firm)
        question = question_of(access, id)
        if question.note != Question.Note.DRAFT or question.outcome is None:
            raise Conflict(
                f"This note was already {question.note}." if question.note else "There is no draft note."
            )
        if approved and not texts_of(access.firm, [question.outcome]):
            raise Conflict("The draft's text has been erased, so it cannot be approved.")
        draft = Draft("analyst.reviewed", {"question": str(id), "approved": approved})
        question.reviewed_at = append(access.firm, access.actor, draft).time
        question.note = Question.Note.APPROVED if approved else Question.Note.DISCARDED
        question.reviewer = access.person
        question.save()
        return question
