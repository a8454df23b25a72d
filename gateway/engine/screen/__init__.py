"""Decides what may be repaired. Default-deny: only a question recognised as informational.

`decision` orders the checks. `disguise` and `language` read the text, `vetoes` and `rights` hold the
rules, `lexicon` and `features` feed the linear model, `answers` checks a reply, `topics` codes a question.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from gateway.engine import linear, text
from gateway.engine.codes import Reason
from gateway.engine.screen.answers import screen_answer
from gateway.engine.screen.decision import Screen
from gateway.engine.screen.rights import claimed_right
from gateway.engine.screen.topics import topic_of

__all__ = ["VERSION", "WEIGHTS", "claimed_right", "screen", "screen_answer", "topic_of"]

WEIGHTS = linear.DATA / "screen.json"
VERSION = linear.version_of(*Path(__file__).parent.glob("*.py"), Path(text.__file__), WEIGHTS)


@cache
def _shipped() -> Screen:
    return Screen(linear.LinearModel.load(WEIGHTS))


def screen(question: str, earlier: Sequence[str] = ()) -> Reason:
    """`Reason.INFORMATIONAL`, or why not. `earlier` holds the customer's previous messages."""
    return _shipped().decide(question, earlier)
