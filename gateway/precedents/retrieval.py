"""Finds the decided cases that are closest to a question, by scope and then by their words."""

from datetime import datetime
from uuid import UUID

from gateway.policy.records import Precedent
from gateway.policy.scopes import DIMENSIONS, Situation
from gateway.precedents.models import IndexedDecision
from gateway.precedents.words import LANGUAGE, searchable
from ledger.access.models import Firm
from ledger.access.scope import firm_scope

LIMIT = 12
# Ranking is the costly part, so it takes the newest in scope, and the newest that have all the question's words.
WINDOW = 1000

_EVERY_WORD = f"(SELECT plainto_tsquery('{LANGUAGE}', %(question)s))"
_ANY_WORD = f"(SELECT replace(plainto_tsquery('{LANGUAGE}', %(question)s)::text, ' & ', ' | ')::tsquery)"
_NEWEST = """
    SELECT * FROM precedents_indexeddecision
    WHERE firm_id = %(firm)s AND decided_at <= %(cutoff)s AND (withdrawn_at IS NULL OR withdrawn_at > %(cutoff)s)
      AND "case" IS DISTINCT FROM %(without)s AND {conditions}
    ORDER BY decided_at DESC, index DESC LIMIT %(window)s
"""
_RANKED = """
    SELECT * FROM (SELECT DISTINCT ON (id) * FROM (({in_scope}) UNION ALL ({in_the_same_words})) AS two) AS found
    WHERE {related}
    ORDER BY coalesce(words @@ {every_word}, false) DESC, coalesce(ts_rank(words, {any_word}, 1), 0) DESC,
        {shared_labels} DESC, decided_at DESC, index DESC
    LIMIT %(limit)s
"""
# This one may read every row of the topic. Past 32 words that is slow, and only a copy would match.
_SAME_WORDS = f"numnode({_EVERY_WORD}) BETWEEN 1 AND 63 AND words @@ {_EVERY_WORD}"


def find(
    firm: Firm,
    question: str,
    situation: Situation,
    cutoff: datetime,
    *,
    without: UUID | str | None = None,
    limit: int = LIMIT,
) -> tuple[Precedent, ...]:
    """As they stood at the cutoff, the closest first. `without` is the case that is being asked about.

    A precedent differs in no label that is known of both, and has the same topic. If the topic is not known, it
    shares a word instead.
    """
    labels = {name: situation[name] for name in DIMENSIONS if situation.get(name)}
    scope = [f"{name} = %({name})s" if name == "topic" else f"{name} IN (%({name})s, '')" for name in labels]
    query = _RANKED.format(
        in_scope=_NEWEST.format(conditions=" AND ".join([*scope, "true"])),
        in_the_same_words=_NEWEST.format(conditions=" AND ".join([*scope, _SAME_WORDS])),
        related="true" if "topic" in labels else f"words @@ {_ANY_WORD}",
        every_word=_EVERY_WORD,
        any_word=_ANY_WORD,
        shared_labels=" + ".join(["0::int", *(f"({name} <> '')::int" for name in labels)]),
    )
    terms = {"firm": firm.id, "question": searchable(question), "cutoff": cutoff, "without": without}
    with firm_scope(firm):
        rows = IndexedDecision.objects.raw(query, labels | terms | {"window": WINDOW, "limit": limit})
        return tuple(row.precedent(cutoff) for row in rows)
