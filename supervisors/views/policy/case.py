"""The adviser's part of a case's page."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.http import HttpRequest

from gateway.engine.codes import BY_SCREEN
from gateway.policy.chronology import Moment
from gateway.policy.documents import Document
from gateway.policy.mentions import ruled_as
from gateway.policy.records import Evidence, Precedent, Version
from gateway.policy.stances import Stance, governed
from gateway.rulebook.book import Book, book_of
from gateway.rulebook.drafts import documents_of
from ledger.access.authorise import Access, Permission
from ledger.proofs.leaves import Leaf
from ledger.reading import reveal
from reports import wording
from supervisors.models import Case
from supervisors.policy.advice import Advised, Question, advice_on, questions_of
from supervisors.views.pages import address
from supervisors.views.policy.phrases import STATES, Shown, Tag, fit_words, says, stance_tag


@dataclass(frozen=True)
class Event:
    """One line of the timeline."""

    at: datetime
    what: str
    url: str = ""
    state: Tag | None = None
    # Only if that was later than it took effect.
    recorded_at: datetime | None = None
    precedent: Precedent | None = None
    # A precedent's question, or why its turn was escalated.
    about: str = ""
    against_policy: bool = False


def context(request: HttpRequest, access: Access, case: Case, decision: Leaf | None) -> dict[str, Any]:
    """Call it before anything is revealed, so that its searches do not run under the head lock."""
    firm, book = access.firm, book_of(access.firm)
    [question] = questions_of(firm, [case])
    now, then = (advice_on(firm, question, book, cutoff) for cutoff in (book.now, question.at))
    cited = {m.record.id: m.record for a in (now, then) for m in a.advice.chronology}
    found = documents_of(firm, book, [record for record in cited.values() if isinstance(record, Version)])
    indexes = {other.index for advised in (now, then) for other in advised.cases.values()}
    texts = reveal(access, indexes, "precedents") if indexes and access.may(Permission.WORK_CASES) else {}
    telling = _Telling(
        access, book, question, {name: document for name, (_, document) in found.items()}, texts
    )
    today = book.stance(ruled_as(question.filed, question.other_topics, book.now, book.records), book.now)
    # A clause that has been approved since has filled the gap.
    draft = None if today and today.clause else now.advice.draft
    decided = decision.facts if decision else {}
    return {
        "adviser": {
            "now": telling.of(now),
            "then": telling.of(then),
            "is_silent": not (now.advice.chronology or book.records.versions),
            "has_changed": stance_tag(telling.stance(now)) != stance_tag(telling.stance(then)),
            "today": stance_tag(today) if stance_tag(today) != stance_tag(telling.stance(now)) else None,
            "screened": case.reason in BY_SCREEN,
            "other_topic": question.situation["topic"] if question.situation != question.filed else None,
            "damaged": book.damaged,
            "draft": draft,
            "suggested": draft and Shown(draft.clause),
            "ticked": request.POST.getlist("relied_on"),
            "has_precedents": bool(now.advice.precedents),
            "decided": decided,
        }
    }


@dataclass(frozen=True)
class _Telling:
    access: Access
    book: Book
    question: Question
    documents: Mapping[str, Document]
    texts: Mapping[int, Mapping[str, str]]

    def stance(self, advised: Advised) -> Stance | None:
        return Stance.of(advised.advice) if governed(advised.known, self.question.at) else None

    def of(self, advised: Advised) -> dict[str, Any]:
        stance, ruling = self.stance(advised), advised.advice.ruling
        clauses = [
            {
                "weighed": weighed,
                "title": self._title(weighed.version),
                "effect": Shown(weighed.clause).effect,
                "fit": fit_words(weighed),
                "text": self._words(weighed.version, weighed.clause.id),
                "governs": weighed is ruling.governing,
            }
            for weighed in ruling.weighed
        ]
        events = [self._event(moment, advised) for moment in advised.advice.chronology]
        events.append(Event(self.question.at, "This question was asked"))
        return {
            "stance": stance,
            "tag": stance_tag(stance),
            "clauses": clauses,
            "contrary": 0 if self.question.case.reason in BY_SCREEN else len(advised.advice.contrary),
            "events": sorted(events, key=lambda event: event.at),
        }

    def _title(self, version: Version) -> str:
        document = self.documents.get(version.id)
        return f"{document.title if document else version.policy}, version {version.number}"

    def _words(self, version: Version, clause_id: str) -> str:
        clauses = self.documents.get(version.id, version).clauses
        return next((clause.text for clause in clauses if clause.id == clause_id), "")

    def _event(self, moment: Moment, advised: Advised) -> Event:
        record, state, access = moment.record, STATES[moment.status], self.access
        if isinstance(record, Precedent):
            case = advised.cases[record.id]
            return Event(
                moment.at,
                f"Case {case.reference}: {wording.effect(record.effect).lower()}",
                address("precedent", access, record.id),
                state,
                precedent=record,
                about=self.texts.get(case.index, {}).get("query") or wording.reason(case.reason),
                against_policy=any(
                    r.against_policy for r in advised.advice.precedents if r.precedent is record
                ),
            )
        leaf = self.book.leaves[record.id]
        if isinstance(record, Evidence):
            url = f"{address('policy_evidence', access)}#item-{leaf.index}"
            late = moment.recorded_at if moment.recorded_at > moment.at else None
            return Event(moment.at, says(record), url, state, late)
        url = address("policy_version", access, record.policy, record.number)
        late = moment.recorded_at if leaf.facts.get("backdated") else None
        return Event(moment.at, self._title(record) + (" (backdated)" if late else ""), url, state, late)
