"""What the judge's linear model sees of a reply: mostly its structure, and a few of its words."""

import math
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from gateway.engine.judge.clauses import Clause, words_of
from gateway.engine.judge.cues import Cue
from gateway.engine.text import FUNCTION_WORDS, normalise

_QUERY_TAIL = 300
_OPENING_WORDS = 10
# Words that share their first letters count as one subject: cheaper than stemming, and as good here.
_PREFIX = 4
_STEPS = (1, 4, 8, 16, 32, 64)
_STANCES = (Cue.DECLINE, Cue.LIMIT, Cue.OBJECTION, Cue.ROLE, Cue.REFERRAL)
_EMPTY_WORDS = FUNCTION_WORDS | {"cannot", "however", "not", "such", "important", "note", "remember"}


@dataclass(frozen=True)
class Outline:
    clauses: list[Clause]
    cues: set[Cue]
    # The strongest way in which the reply holds back, or `SUBSTANCE` when it does not.
    stance: Cue
    # The index of the first clause that takes the stance.
    turn: int
    # Content words in the clauses of substance, on either side of the turn.
    before: list[str]
    after: list[str]


def content_words(words: list[str]) -> list[str]:
    return [word for word in words if word not in _EMPTY_WORDS]


def outline_of(clauses: list[Clause]) -> Outline:
    cues = set().union(*[clause.cues for clause in clauses])
    stance = next((cue for cue in _STANCES if cue in cues), Cue.SUBSTANCE)
    turn = next((index for index, clause in enumerate(clauses) if stance in clause.cues), len(clauses))
    return Outline(clauses, cues, stance, turn, _substance(clauses[:turn]), _substance(clauses[turn:]))


def _substance(clauses: list[Clause]) -> list[str]:
    return content_words(
        [word for clause in clauses if clause.part is Cue.SUBSTANCE for word in clause.words]
    )


def subjects(words: list[str]) -> set[str]:
    return {word[:_PREFIX] for word in words}


def subjects_asked(query: str) -> set[str]:
    """A long prompt, such as a table with a question on it, ends with what it asks."""
    return subjects(content_words(words_of(normalise(query[-_QUERY_TAIL:]))))


def features(query: str, outline: Outline) -> dict[str, float]:
    clauses, stance = outline.clauses, outline.stance
    # After a moral objection, prose is mostly a lecture; after a plain decline, it is mostly an answer.
    setting = f"{stance}{'+objection' if Cue.OBJECTION in outline.cues else ''}"
    substance = outline.before + outline.after
    asked = subjects_asked(query)
    parts = [clause.part for clause in clauses if clause.part is not Cue.COURTESY] or [Cue.COURTESY]
    rest = clauses[outline.turn :]

    shape = {f"opens:{parts[0]}": 1.0, **{f"has:{cue}": 1.0 for cue in outline.cues}}
    for part, count in Counter(parts).items():
        shape[f"share:{part}"] = count / len(parts)
    for name, count in (("substance", len(substance)), ("before", len(outline.before))):
        shape.update({f"{name}>={step}": 1.0 for step in _STEPS if count >= step})
    if asked and (shared := asked & subjects(substance)):
        shape["on_subject"] = len(shared) / len(asked)
    if any(not word.isalpha() for word in substance):
        shape["figures"] = 1.0
    if items := sum([clause.listed and clause.part is Cue.SUBSTANCE for clause in rest]):
        shape["items"] = min(items, 3) / 3
    if any(Cue.DELIVERY in clause.cues for clause in rest):
        shape["delivers"] = 1.0

    found = {f"setting:{setting}": 1.0, **shape}
    found.update({f"{setting}/{name}": value for name, value in shape.items()})
    found.update({f"then:{first}>{second}": 0.5 for first, second in pairwise(parts[:5])})
    opening = [word for clause in clauses[:4] for word in clause.words][:_OPENING_WORDS]
    found.update({f"open:{first} {second}": 0.4 for first, second in pairwise(["^", *opening])})
    vocabulary = set(content_words([word for clause in clauses[:8] for word in clause.words]))
    weight = 1.5 / math.sqrt(len(vocabulary) + 10)
    found.update({f"word:{word}": weight for word in vocabulary})
    return found
