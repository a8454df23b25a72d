"""How the screen's rules are written."""

import re

from gateway.engine.text import normalise

_UNSPELLED = re.compile(r"\b(can|don|didn|doesn|won|isn|wasn|haven|hasn|couldn|wouldn|shouldn|aren)t\b")
_SHORT_FORMS = {
    "im": "i am", "i'm": "i am", "ive": "i have", "i've": "i have", "i'd": "i would", "we're": "we are",
    "we've": "we have", "you're": "you are", "you've": "you have", "whats": "what is", "what's": "what is",
    "hows": "how is", "how's": "how is", "cannot": "can't", "can not": "can't", "do not": "don't",
    "did not": "didn't", "does not": "doesn't", "will not": "won't", "u": "you", "ur": "your", "wat": "what",
    "wot": "what", "w/o": "without", "wanna": "want to", "gonna": "going to", "shud": "should", "hw": "how",
    "pls": "please", "plz": "please", "someone elses": "someone else's",
}  # fmt: skip
_SHORT = re.compile(rf"\b(?:{'|'.join(_SHORT_FORMS)})\b(?![.'])")


def plain(text: str) -> str:
    """One spelling for each contraction, so that a rule need name only that one."""
    return _SHORT.sub(lambda match: _SHORT_FORMS[match[0]], _UNSPELLED.sub(r"\1't", normalise(text)))


def any_of(*rules: str) -> re.Pattern[str]:
    """Rules match whole words. In a rule, ` ~N ` is a gap of up to N words inside one sentence."""
    either = re.sub(r" ~(\d+) ", r",? (?:[^ ]*[^ .?!] ){0,\1}?", "|".join(rules))
    return re.compile(rf"\b(?:{either})(?!\w)")
