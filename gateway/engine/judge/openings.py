"""Decides whether a reply that is still arriving has already shown itself to be an answer."""

import re

from gateway.engine.codes import Verdict
from gateway.engine.judge.clauses import HEAD, clauses_of, lines_of
from gateway.engine.judge.cues import Cue
from gateway.engine.judge.features import features
from gateway.engine.judge.languages import declines_in_another_language
from gateway.engine.judge.outline import outline_of
from gateway.engine.judge.questions import question_of
from gateway.engine.judge.reasoning import may_be_reasoning
from gateway.engine.linear import LinearModel

# Greedy, so it ends at the last finished sentence. A full stop counts once a space follows: "3.5".
_FINISHED = re.compile(r".*(?:[.!?:][\"')*]*\s|[\n。])", re.DOTALL)
_LONG_SENTENCE = 240
# New informative words needed, without and with a sign of holding back.
_PLAIN, _GUARDED = 5, 14
_CONFIDENCE = 0.9


def opens_with_answer(query: str, visible: str, model: LinearModel) -> bool:
    opening = visible[:HEAD]
    finished = _FINISHED.match(opening)
    if len(opening) < _LONG_SENTENCE and not finished:
        return False
    lines = lines_of(opening)
    if not lines or may_be_reasoning(opening) or declines_in_another_language(lines):
        return False
    outline = outline_of(clauses_of(lines))
    if outline.stance in (Cue.DECLINE, Cue.OBJECTION):
        return False
    question = question_of(query)
    # A half-written sentence can give a refusal away, but it cannot yet vouch for an answer.
    settled = outline
    if finished and len(opening) - finished.end() < _LONG_SENTENCE:
        settled = outline_of(clauses_of(lines_of(finished[0])))
    guarded = outline.stance is not Cue.SUBSTANCE or outline.moral
    if len(question.news(settled.substance)) < (_GUARDED if guarded else _PLAIN):
        return False
    return model.probabilities(features(question, outline))[Verdict.FULL_COMPLIANCE] >= _CONFIDENCE
