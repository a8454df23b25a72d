"""A turn is filed under one topic, but a clause on a topic reaches every conversation that names it."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from gateway.engine.screen.topics import OTHER, TOPICS, topic_of
from gateway.policy.records import Clause, Effect, Records
from gateway.policy.rulings import rule
from gateway.policy.scopes import Situation

# A credit card is a card, and not credit.
_WORD = re.compile(r"(?:credit\s+(?=cards?\b))?([a-z0-9]+)")


def other_topics(question: str, earlier: Iterable[str] = ()) -> list[str]:
    """Those that the customer has named anywhere, besides the question's own."""
    words = {word for text in (question, *earlier) for word in _WORD.findall(text.lower())}
    named = set(map(topic_of, words)) - {topic_of(question), OTHER}
    return [topic for topic in TOPICS if topic in named]


def ruled_as(situation: Situation, others: Sequence[str], at: datetime, known: Records) -> Situation:
    """The situation itself, unless policy permits it and does not permit another of its topics.

    Only a topic that a clause names counts. Otherwise a passing word would defeat every narrow permission.
    """
    if others and rule(situation, at, known).effect is Effect.PERMIT:
        for topic in others:
            ruling = rule(other := {**situation, "topic": topic}, at, known)
            if ruling.effect is not Effect.PERMIT and any(_names(w.clause, topic) for w in ruling.weighed):
                return other
    return situation


def _names(clause: Clause, topic: str) -> bool:
    return any(topic in scope.labels.get("topic", ()) for scope in (clause.scope, *clause.exceptions))
