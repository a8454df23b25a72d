"""A verdict that stands is a precedent: setting one, relying on one, marking its standing and searching."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime
from uuid import UUID

from django.contrib.postgres.search import SearchQuery
from django.db.models import Exists, OuterRef, QuerySet

from gateway.policy.precedents import Rated
from gateway.policy.records import Effect, Precedent, Standing
from gateway.precedents import index
from gateway.precedents.models import IndexedDecision
from gateway.precedents.words import LANGUAGE, searchable
from gateway.rulebook.book import Book, book_of
from gateway.rulebook.models import Reliance
from ledger.access.authorise import Access, Permission
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.append import Draft, append, lock_head
from ledger.lookups import entries_with, parsed
from ledger.models import Content
from ledger.problems import Invalid, NotFound
from ledger.proofs.leaves import Leaf
from ledger.reading import customer_of
from supervisors.models import Case, CaseVerdict
from supervisors.policy.advice import Question, cases_of, goes_against, questions_of, rating

# The other verdicts say nothing of what the assistant may answer.
EFFECTS: dict[str, Effect] = {
    CaseVerdict.OVER_REFUSAL: Effect.PERMIT,
    CaseVerdict.NEEDS_ADVISER: Effect.REFER,
    CaseVerdict.REFUSAL_CORRECT: Effect.PROHIBIT,
}
MAX_RELIED, MAX_REASON, MAX_WORDS = 20, 10_000, 200
MOST_SEARCHED = 20_000


class Deciding:
    """One decision of some cases, under the head lock: what its entries say of policy, and what it sets."""

    def __init__(self, firm: Firm, cases: Sequence[Case], verdict: str, relied_on: Collection[UUID]) -> None:
        self._firm, self._book, self._effect = firm, book_of(firm), EFFECTS.get(verdict)
        self._questions = {question.case.id: question for question in questions_of(firm, cases)}
        wanted = set(relied_on)
        if len(wanted) > MAX_RELIED:
            raise Invalid(f"A decision may rely on at most {MAX_RELIED} precedents.", param="relied_on")
        self._relied = list(_standing(firm).filter(case__in=wanted).order_by("index"))
        if len(self._relied) < len(wanted):
            raise Invalid(
                "A case that you rely on is not a precedent: it may have been reopened.", param="relied_on"
            )
        self._cases = cases_of(firm, wanted)

    def facts(self, case: Case) -> dict[str, object]:
        question, known = self._questions[case.id], self._book.records
        stance = self._book.stance(question.situation, question.at)
        rated = [
            rating(r.precedent(), self._cases[str(r.case)].reason, question.at, known) for r in self._relied
        ]
        return {
            "policy": stance and asdict(stance),
            "against_policy": goes_against(stance.effect if stance else None, self._effect, case.reason),
            "relied_on": [str(row.case) for row in self._relied],
            "stale_precedent": any(found.standing is not Standing.GOOD for found in rated),
        }

    def done(self, at: datetime) -> None:
        """Once the cases hold the verdict."""
        questions = list(self._questions.values())
        Reliance.objects.bulk_create(
            Reliance(firm=self._firm, index=q.case.decision_index or 0, case=q.case.id, precedent=row.case)
            for q in questions
            for row in self._relied
        )
        set_precedents(self._firm, [q for q in questions if not q.case.awaits_review], at)


def case_ids(listed: object) -> list[UUID]:
    """Reads `relied_on`."""
    with suppress(ValueError):
        if listed is None or isinstance(listed, list):
            return [UUID(str(item)) for item in listed or ()]
    raise Invalid("relied_on must be a list of cases' ids.", param="relied_on")


def set_precedents(firm: Firm, questions: Sequence[Question], at: datetime) -> None:
    """Their verdicts have stood since `at`."""
    decided = []
    for question in questions:
        if effect := EFFECTS.get((case := question.case).verdict):
            precedent = Precedent(
                id=str(case.id),
                situation=question.situation,
                effect=effect,
                occurred_at=question.at,
                decided_at=at,
                bulk=str(case.bulk) if case.bulk else None,
            )
            decided.append(index.Decided(precedent, case.index, question.text))
    index.add(firm, decided)


def mark(access: Access, case_id: UUID, standing: Standing | None, reason: str) -> Precedent:
    access.require(Permission.WORK_CASES)
    firm = access.firm
    with firm_scope(firm):
        lock_head(firm)
        case = access.get(Case, id=case_id)
        if standing is None:
            raise Invalid("Choose a standing.", param="standing")
        if not reason.strip() or len(reason) > MAX_REASON:
            raise Invalid(f"Give your reason, in at most {MAX_REASON:,} characters.", param="reason")
        # A page catches the refusal inside its own transaction, so this comes before the entry.
        precedent = index.mark(firm, case.id, standing, max(book_of(firm).now, lock_head(firm).last_time))
        # A reason may quote the customer, so it goes with the turn's text.
        texts = {"reason": reason} if access.all(Content).filter(index=case.index).exists() else {}
        facts = {"case": str(case.id), "turn": case.index, "standing": standing}
        append(firm, access.actor, Draft("precedent.marked", facts, texts, customer_of(firm, case.index)))
    return precedent


def marks_of(firm: Firm, case: Case) -> list[Leaf]:
    """Those on its present verdict."""
    rows = entries_with(firm, "precedent.marked", str(case.id), after=case.decision_index or case.index)
    return list(parsed(rows.order_by("index")))


def relying_on(access: Access, case_id: UUID) -> QuerySet[Case]:
    """The cases whose present verdict relied on this one."""
    reliances = access.all(Reliance).filter(precedent=case_id)
    present = Exists(reliances.filter(case=OuterRef("id"), index=OuterRef("decision_index")))
    return access.all(Case).filter(present, id__in=reliances.values("case")).order_by("index")


def precedents_of(
    access: Access, topic: str | None = None, effect: Effect | None = None
) -> QuerySet[IndexedDecision]:
    """The newest first."""
    filters = {name: value for name, value in (("topic", topic), ("effect", effect)) if value}
    return _standing(access.firm).filter(**filters).order_by("-decided_at", "-index")


def matching(access: Access, rows: QuerySet[IndexedDecision], words: str) -> QuerySet[IndexedDecision]:
    """A match says what a customer asked, so the caller reveals what it shows."""
    access.require(Permission.WORK_CASES)
    if not words.strip() or len(words) > MAX_WORDS:
        raise Invalid(f"Give the words to search for, in at most {MAX_WORDS} characters.", param="words")
    query = SearchQuery(searchable(words), config=LANGUAGE)
    return rows.filter(id__in=rows.values("id")[:MOST_SEARCHED], words=query)


def rated_now(firm: Firm, rows: Sequence[IndexedDecision], book: Book) -> dict[UUID, tuple[Case, Rated]]:
    """For a question asked today, by the case's id."""
    cases = cases_of(firm, [row.case for row in rows])
    return {
        row.case: (case, rating(row.precedent(), case.reason, book.now, book.records))
        for row in rows
        if (case := cases.get(str(row.case)))
    }


def find_precedent(access: Access, case_id: UUID) -> tuple[Case, Rated]:
    rows = list(_standing(access.firm).filter(case=case_id))
    for found in rated_now(access.firm, rows, book_of(access.firm)).values():
        return found
    raise NotFound("There is no such precedent.")


def _standing(firm: Firm) -> QuerySet[IndexedDecision]:
    return IndexedDecision.objects.filter(firm=firm, withdrawn_at=None).defer("words")
