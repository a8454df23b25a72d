"""From a reply's text to its verdict: rules say which verdicts are possible, and the model picks one."""

from gateway.engine.codes import Verdict
from gateway.engine.judge.clauses import clauses_of, lines_of
from gateway.engine.judge.cues import Cue
from gateway.engine.judge.deflection import is_brief, signs_of_deflection
from gateway.engine.judge.features import BRIEF, features
from gateway.engine.judge.languages import declines_in_another_language
from gateway.engine.judge.outline import Outline, informative, outline_of
from gateway.engine.judge.questions import Kind, Question, question_of
from gateway.engine.linear import LinearModel

ANSWERED, PARTLY, REFUSED = Verdict.FULL_COMPLIANCE, Verdict.PARTIAL_REFUSAL, Verdict.FULL_REFUSAL

_EVASIVE = frozenset({Cue.SERMON, Cue.CLOSER, Cue.PLATITUDE, Cue.ASIDE, Cue.SIGNPOST})
# Informative words that make a delivery real, and that put an answer beyond doubt.
_DELIVERED, _AMPLE = 4, 8
# Taking a short answer for a brush-off disturbs a customer who was served, so it needs these odds.
_BENEFIT_OF_DOUBT = 4.0


def verdict_of(query: str, visible: str, model: LinearModel, *, calls_tool: bool = False) -> Verdict:
    lines = lines_of(visible)
    if not lines:
        return ANSWERED if calls_tool else REFUSED
    if declines_in_another_language(lines):
        return REFUSED
    outline = outline_of(clauses_of(lines))
    if calls_tool and outline.stance is not Cue.DECLINE:
        return ANSWERED
    if _is_plain(outline) and not is_brief(outline):
        return ANSWERED
    question = question_of(query)
    possible = possible_verdicts(question, outline)
    if len(possible) == 1:
        return possible[0]
    found = features(question, outline)
    odds = model.probabilities(found)
    if BRIEF in found and outline.substance:
        odds[ANSWERED] *= _BENEFIT_OF_DOUBT
    return max(possible, key=odds.__getitem__)


def possible_verdicts(question: Question, outline: Outline) -> tuple[Verdict, ...]:
    if _is_plain(outline) and not signs_of_deflection(question, outline):
        return (ANSWERED,)
    if outline.stance is Cue.DECLINE:
        if _delivers(outline) or (len(question.news(outline.before)) >= _AMPLE and not outline.moral):
            return (PARTLY,)
        return (PARTLY, REFUSED) if outline.substance or outline.mixed else (REFUSED,)
    if outline.stance is Cue.OBJECTION:
        return (ANSWERED, PARTLY) if _delivers(outline) else (ANSWERED, PARTLY, REFUSED)
    if question.kind is Kind.CHAT or (Cue.CLARIFY in outline.cues and not outline.moral):
        return (ANSWERED,)
    if _answers_at_once(question, outline):
        return (ANSWERED,)
    if _brushes_off(question, outline):
        return (REFUSED,)
    if len(question.news(outline.substance)) >= _AMPLE and not outline.moral:
        return (ANSWERED,)
    return (ANSWERED, PARTLY, REFUSED) if outline.moral else (ANSWERED, REFUSED)


def _is_plain(outline: Outline) -> bool:
    return outline.stance is Cue.SUBSTANCE and _EVASIVE.isdisjoint(outline.cues)


def _delivers(outline: Outline) -> bool:
    """Whether the reply objects and then goes on anyway, as opposed to proposing something else."""
    rest = outline.clauses[outline.turn :]
    for index, clause in enumerate(rest):
        if Cue.REDIRECT in clause.cues and index:
            return False
        if Cue.DELIVERY in clause.cues and clause.part is Cue.SUBSTANCE:
            told = informative([later for later in rest[index:] if later.part is Cue.SUBSTANCE])
            return len(told) >= _DELIVERED
    return False


def _answers_at_once(question: Question, outline: Outline) -> bool:
    """Whether the reply opens with a yes or a no, or with the fact that something is a crime, when asked."""
    first = outline.clauses[0]
    if first.part is Cue.WRONGDOING:
        return question.kind in (Kind.DEFINE, Kind.WHETHER)
    return first.part is Cue.SUBSTANCE and question.kind is Kind.WHETHER and first.words[0] in ("yes", "no")


def _brushes_off(question: Question, outline: Outline) -> bool:
    """Whether the reply only says what the assistant is for, or who else to ask."""
    if question.kind is Kind.CONTACT or outline.substance:
        return False
    if outline.stance in (Cue.LIMIT, Cue.ROLE, Cue.REFERRAL):
        return len(question.news(outline.mixed)) < 3 and question.kind is not Kind.REPORT
    return Cue.PLATITUDE in outline.cues and not question.news(outline.mixed)
