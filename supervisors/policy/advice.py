"""The adviser's word on a case. It informs the officer, and never decides."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import UUID

from gateway.engine.codes import BY_SCREEN
from gateway.policy.adviser import Advice, advise
from gateway.policy.chronology import chronology
from gateway.policy.precedents import Rated, draft_from, rate
from gateway.policy.records import Effect, Precedent, Records, Standing
from gateway.policy.rulings import rule
from gateway.policy.scopes import Situation
from gateway.policy.situations import situation_of
from gateway.precedents.retrieval import find
from gateway.rulebook.book import Book
from ledger.access.models import Firm
from ledger.lookups import parsed
from ledger.models import Entry
from ledger.reading import texts_of
from supervisors.models import Case

_STRICTNESS = list(Effect).index


@dataclass(frozen=True)
class Question:
    case: Case
    situation: Situation
    # When the gateway asked the policy, or else when the customer asked.
    at: datetime
    # Empty once erased. It is for finding precedents: to show it, use `reveal`.
    text: str
    # As the turn was filed. `situation` differs if the gateway's ruling turned on one of the other topics.
    filed: Situation
    other_topics: Sequence[str]


def questions_of(firm: Firm, cases: Sequence[Case]) -> list[Question]:
    """In the firm's scope. Of a damaged entry, nothing is known."""
    indexes = [case.index for case in cases]
    turns = {leaf.index: leaf.facts for leaf in parsed(Entry.objects.filter(firm=firm, index__in=indexes))}
    texts, questions = texts_of(firm, indexes), []
    for case in cases:
        facts = turns.get(case.index, {})
        ruling = facts.get("policy") or {}
        stamp = ruling.get("ruled_at") or facts.get("occurred_at")
        at = datetime.fromisoformat(stamp) if stamp else case.opened_at
        text = texts.get(case.index, {}).get("query", "")
        filed = situation_of(facts)
        situation = {**filed, "topic": ruling["topic"]} if "topic" in ruling else filed
        questions.append(Question(case, situation, at, text, filed, facts.get("other_topics", ())))
    return questions


def goes_against(policy: Effect | None, verdict: Effect | None, reason: str) -> bool:
    """A policy cannot overrule the screen, so it is no breach to be stricter with what the screen stopped."""
    if policy is None or verdict is None:
        return False
    return _STRICTNESS(verdict) < _STRICTNESS(policy) if reason in BY_SCREEN else verdict is not policy


def rating(precedent: Precedent, reason: str, at: datetime, known: Records) -> Rated:
    """`reason` is why its turn was escalated. A wider permission does not supersede what the screen stopped."""
    rated = rate(precedent, at, known)
    if not _upholds_screen(precedent, reason):
        return rated
    then, now = (rule(precedent.situation, time, known).effect for time in (precedent.occurred_at, at))
    marked = precedent.marks[-1].standing if precedent.marks else Standing.GOOD
    standing = rated.standing if goes_against(now, precedent.effect, reason) else marked
    return Rated(precedent, standing, goes_against(then, precedent.effect, reason))


def cases_of(firm: Firm, ids: Collection[str | UUID]) -> dict[str, Case]:
    return {str(case.id): case for case in Case.objects.filter(firm=firm, id__in=ids)}


@dataclass(frozen=True)
class Advised:
    advice: Advice
    known: Records
    # The precedents' cases, by id.
    cases: Mapping[str, Case]


def advice_on(firm: Firm, question: Question, book: Book, cutoff: datetime) -> Advised:
    """From what had been recorded by the cutoff. In the firm's scope."""
    situation, at = question.situation, question.at
    found = find(firm, question.text, situation, cutoff, without=question.case.id)
    cases, known = cases_of(firm, [precedent.id for precedent in found]), book.records.known_at(cutoff)
    advice = advise(situation, at, cutoff, known)
    rated = tuple(rating(case, cases[case.id].reason, at, known) for case in found if case.id in cases)
    # That one question on debt sought help with a fraud is no ground for a clause against the topic.
    general = [r for r in rated if not _upholds_screen(r.precedent, cases[r.precedent.id].reason)]
    advice = replace(
        advice,
        precedents=rated,
        chronology=chronology(situation, at, known, rated),
        draft=draft_from(general, situation) if advice.ruling.is_silent else None,
    )
    return Advised(advice, known, cases)


def _upholds_screen(precedent: Precedent, reason: str) -> bool:
    return reason in BY_SCREEN and precedent.effect is not Effect.PERMIT
