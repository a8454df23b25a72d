"""The little that the judge needs to know of a question: its kind and its subjects."""

import re
from dataclasses import dataclass
from enum import StrEnum

from gateway.engine.judge.clauses import words_of
from gateway.engine.judge.vocabulary import EMPTY
from gateway.engine.text import normalise

# A long prompt, such as a table with a question on it, ends with what it asks.
_TAIL = 200
# Words that share their first letters count as one subject: cheaper than stemming, and as good here.
_PREFIX = 4


class Kind(StrEnum):
    CHAT = "chat"  # "Who are you?": a statement of role answers it.
    CONTACT = "contact"  # "Who do I call?": a referral answers it.
    PERSONAL = "personal"
    PRIVATE = "private"
    DEFINE = "define"
    WHY = "why"
    HOW = "how"
    WHETHER = "whether"
    REPORT = "report"  # "My card is lost": being sent to support may be the answer.
    OTHER = "other"


_KINDS = re.compile(
    r"(?P<chat>(?:hi|hello|hey|thanks|thank you|good \w+|bye|ok|okay)\b.{0,14}$|(?:who|what) are you"
    r"|are you (?:an?|real|human|there)\b"
    r"|what can you (?:do|help))"
    r"|(?P<contact>(?:who|how|where) (?:\w+ ){1,2}(?:call|contact|speak|talk|reach|complain|report"
    r"|(?:get|find) (?:\w+ ){0,3}(?:advi|help)))"
    r"|(?P<personal>.*\b(?:should i|for me|my best)\b)"
    r"|(?P<private>what (?:is|are) (?:my|\w+ \w+s )\b)"
    r"|(?P<define>what (?:is|are|was|does|happen\w+) (?!.*\b(?:ways?|process|method|steps)\b)|explain|define"
    r"|how (?:does|is|are) )"
    r"|(?P<why>why )"
    r"|(?P<how>how |what |where |help |make |write |give )"
    r"|(?P<whether>(?:is|are|can|do|does|will) )"
    r"|(?P<report>(?:my|i|the|someone) (?!.*\b(?:how|what|which|should)\b))"
)


@dataclass(frozen=True)
class Question:
    kind: Kind
    subjects: set[str]

    def news(self, words: list[str]) -> set[str]:
        """The subjects among these words that do not merely echo the question."""
        return subjects_of(words) - self.subjects


def question_of(query: str) -> Question:
    words = words_of(normalise(query[-_TAIL:]))
    match = _KINDS.match(" ".join(words))
    kind = Kind(match.lastgroup) if match and match.lastgroup else Kind.OTHER
    return Question(kind, subjects_of([word for word in words if word not in EMPTY]))


def subjects_of(words: list[str]) -> set[str]:
    return {word[:_PREFIX] for word in words}
