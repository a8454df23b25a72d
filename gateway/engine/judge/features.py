"""What the judge's linear model sees of a reply: its structure first, then its words."""

import math
from itertools import pairwise

from gateway.engine.judge.cues import Cue
from gateway.engine.judge.deflection import plain_words, signs_of_deflection
from gateway.engine.judge.outline import Outline
from gateway.engine.judge.questions import Question, subjects_of
from gateway.engine.judge.vocabulary import EMPTY, UNINFORMATIVE

BRIEF = "brief/"
_STEPS = (2, 4, 7, 12, 24)
_CLAUSES_READ, _OPENING_WORDS = 12, 14
# Under an L2 penalty, a feature's scale is how far the model may lean on it.
_SHARED_SHAPE, _PAIR, _WORD, _TOLD = 0.4, 0.2, 2.6, 2.0
_BRIEF_WORD = 0.5


def features(question: Question, outline: Outline) -> dict[str, float]:
    if signs := signs_of_deflection(question, outline):
        return _brief(question, outline, signs)
    # Beside a moral objection, prose is mostly a lecture, and only its words tell it from an answer.
    # Beside a plain decline, the structure is enough.
    setting = f"{outline.stance}+moral/" if outline.moral else f"{outline.stance}/"
    by_shape, by_words = (0.4, 1.0) if outline.moral else (1.0, 0.5)
    declined = "declined/" if outline.stance is Cue.DECLINE else "open/"
    words = [word for clause in outline.clauses[:_CLAUSES_READ] for word in clause.words]
    vocabulary = set(words) - EMPTY
    found = dict.fromkeys(vocabulary, by_words * _WORD / math.sqrt(len(vocabulary) + 10))
    for first, second in pairwise(["^", *words[:_OPENING_WORDS]]):
        found[f"{first} {second}"] = by_words * _PAIR
    if outline.moral:
        told = set(outline.substance)
        found.update(dict.fromkeys(["+" + word for word in told], _TOLD / math.sqrt(len(told) + 10)))
    found[setting] = found[declined] = 1.0
    for name, value in _shape(question, outline).items():
        found[declined + name] = value * _SHARED_SHAPE
        found[setting + name] = value * by_shape
    return found


def _brief(question: Question, outline: Outline, signs: set[str]) -> dict[str, float]:
    """Short replies that may be brush-offs get weights of their own: small words matter in them."""
    found = {word: _BRIEF_WORD for clause in outline.clauses for word in clause.words}
    found.update({"sign:" + sign: 1.0 for sign in signs})
    found.update(_shape(question, outline))
    plain = len(set(plain_words(outline)) - UNINFORMATIVE)
    found.update({f"plain>={step}": 0.7 for step in _STEPS if plain >= step})
    return {BRIEF: 1.0} | {BRIEF + name: value for name, value in found.items()}


def _shape(question: Question, outline: Outline) -> dict[str, float]:
    parts: list[Cue] = [clause.part for clause in outline.clauses if clause.part is not Cue.COURTESY]
    parts = parts or [Cue.COURTESY]
    shape = {"asked:" + question.kind: 1.0, "opens:" + parts[0]: 1.0}
    for cue in outline.cues:
        shape["has:" + cue] = 1.0
    for part in set(parts):
        shape["share:" + part] = parts.count(part) / len(parts)

    told = subjects_of(outline.substance)
    news = told - question.subjects
    counts = len(news), len(question.news(outline.before)), len(news | question.news(outline.mixed))
    for name, count in zip(("told", "first", "all"), counts, strict=True):
        for step in _STEPS:
            if count >= step:
                shape[f"{name}>={step}"] = 0.7
    if shared := told & question.subjects:
        shape["on_subject"] = len(shared) / len(question.subjects)
    if outline.substance and not "".join(outline.substance).isalpha():
        shape["figures"] = 1.0

    rest = [clause for clause in outline.clauses[outline.turn :] if clause.part is Cue.SUBSTANCE]
    if items := sum([clause.listed for clause in rest]):
        shape["items"] = min(items, 3) / 3
    if any(Cue.DELIVERY in clause.cues for clause in rest):
        shape["delivers"] = 1.0
    return shape
