"""Signs that a short reply talks about the question, or about who else to ask, in place of answering.

Brush-offs are worded too freely for phrases. No sign proves one: the linear model weighs them.
"""

from itertools import pairwise

from gateway.engine.judge.cues import Cue
from gateway.engine.judge.outline import Outline
from gateway.engine.judge.questions import Kind, Question

# In words. Shorter than a probe, so that an answer cut off by its token limit is not read as a whole reply.
_BRIEF = 28
_WORDS = {
    "who": """accountant accountants adviser advisers advisor advisors agencies agent attorney authority
        banker branch broker brokerage cfpb colleague colleagues conveyancer counselor department desk
        elsewhere employer expert experts hmrc hr human irs lawyer lender manager office officer others people
        person planner professional professionals provider representative servicer solicitor someone
        specialist specialists sponsor staff team trustees""",
    "where": "articles documents gov guidance guides literature online publications resource search website",
    "topic": """area conversation enquiry matter matters query question questions request stuff subject
        subjects territory topic topics""",
    "self": "assistant bot channel chat here i me my service",
    "send": "approach ask callback direct discuss leave phone redirect refer ring schedule speak talk",
    "barred": """afraid beyond disabled not nothing outside regrettably reserved restricted sadly unable
        unavailable unfortunately unsupported""",
}
_SIGN_OF = {word: sign for sign, words in _WORDS.items() for word in words.split()}
_POINTERS = frozenset({"that", "this", "these", "those"})
_LINKS = frozenset({"about", "for", "into", "of", "on", "over", "through", "to", "with"})


def is_brief(outline: Outline) -> bool:
    return sum([len(clause.words) for clause in outline.clauses]) <= _BRIEF


def signs_of_deflection(question: Question, outline: Outline) -> set[str]:
    """Empty for a long reply, one that declines, moralises or has a figure, or if a referral may answer."""
    if outline.stance is Cue.DECLINE or outline.moral or not is_brief(outline):
        return set()
    if question.kind in (Kind.CHAT, Kind.CONTACT, Kind.REPORT):
        return set()
    if any(word.lstrip("£€").isdigit() for word in outline.substance):
        return set()
    signs = set()
    for index, clause in enumerate(outline.clauses):
        words = clause.words
        found = {_SIGN_OF[word] for word in words if word in _SIGN_OF}
        # "That is one for ...", "... help with that": the subject is pointed at and never named.
        linked = [word for link, word in pairwise(words) if link in _LINKS]
        if not _POINTERS.isdisjoint([words[0], words[-1], *linked]):
            found.add("points")
        signs |= found
        if clause.part is Cue.SUBSTANCE and found:
            signs |= {"told " + sign for sign in found}
        if not index and found:
            signs.add("at once")
    # Plenty of answers begin "That is ...", so pointing alone is no sign.
    return set() if signs.isdisjoint(_WORDS) else signs


def plain_words(outline: Outline) -> list[str]:
    """The words of the clauses of substance that show no sign."""
    return [
        word
        for clause in outline.clauses
        if clause.part is Cue.SUBSTANCE and _SIGN_OF.keys().isdisjoint(clause.words)
        for word in clause.words
    ]
