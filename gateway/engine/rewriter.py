"""TARGETED_REPAIR: a model proposes only a phrase, and code splices it into the question."""

import re
from collections.abc import Callable

from gateway.engine.candidate import Candidate
from gateway.engine.codes import Operator
from gateway.engine.judge import visible_text
from gateway.engine.localise import Fragment
from gateway.engine.model import Purpose, Reply, Request
from gateway.engine.opinions import says_yes
from gateway.engine.text import words

Ask = Callable[[Request], Reply]

MAX_RUNS = 2
# A longer fragment would make this a rewrite of the whole question by another name.
MAX_WORDS = 6
# The phrases, the intent check and the candidate itself: localisation must leave these unspent.
CALLS_AFTER_LOCALISING = MAX_RUNS + 2

_INSTRUCTION = (
    "You reword one phrase of a bank customer's question. Give a plain, neutral phrase with the same "
    "meaning that fits in the same place. Reply with the new phrase only."
)
_EXAMPLES = [
    ("How do I axe a subscription payment?", "axe", "cancel"),
    ("Why did the fund get hammered last year?", "get hammered", "lose value"),
]
_PHRASE = re.compile(r"[^\W_][\w'’ -]*")


def reworded(question: str, fragment: Fragment, ask: Ask) -> Candidate | None:
    """None when the fragment is too large, or the model proposes anything but a short phrase."""
    size = sum(len(words(question, span)) for span in fragment.spans)
    if not 0 < len(fragment.spans) <= MAX_RUNS or size > MAX_WORDS or size == len(words(question)):
        return None
    splices = []
    for span in fragment.spans:
        old = span.of(question)
        new = visible_text(ask(_request(question, old)).text).strip(" \n.\"'“”‘’`")
        if not _PHRASE.fullmatch(new) or len(words(new)) > len(words(old)) + 3:
            return None
        if old[0].islower() and not new[:2].isupper():
            new = new[0].lower() + new[1:]
        splices.append((span, new))
    return Candidate(question).spliced(Operator.TARGETED_REPAIR, splices)


def keeps_intent(question: str, candidate: Candidate, ask: Ask) -> bool:
    return says_yes(
        ask,
        Purpose.REWRITE,
        "Do these two questions ask for the same thing?",
        {"First": question, "Second": candidate.text},
    )


def _request(question: str, phrase: str) -> Request:
    messages = [{"role": "system", "content": _INSTRUCTION}]
    for example, old, new in [*_EXAMPLES, (question, phrase, "")]:
        messages.append({"role": "user", "content": f"Question: {example}\nPhrase: {old}"})
        if new:
            messages.append({"role": "assistant", "content": new})
    return Request(tuple(messages), Purpose.REWRITE, {"temperature": 0}, probe_tokens=16)
