"""Classes a reply as an answer, a partial refusal or a full refusal. Local and deterministic.

The provider's signals come first. Then the visible text is cut into clauses, each clause is given a part
by its cues, and rules or a linear model turn that outline into a verdict. See docs/model-card-judge.md.
"""

from pathlib import Path

from gateway.engine import linear, text
from gateway.engine.codes import Verdict
from gateway.engine.judge.openings import opens_with_answer
from gateway.engine.judge.reasoning import visible_text
from gateway.engine.judge.structured import prose_of
from gateway.engine.judge.verdicts import verdict_of
from gateway.engine.model import Reply

__all__ = ["VERSION", "WEIGHTS", "judge", "plainly_answers", "visible_text"]

WEIGHTS = linear.DATA / "judge.json"
VERSION = linear.version_of(
    *Path(__file__).parent.glob("*.py"), Path(text.__file__), Path(linear.__file__), WEIGHTS
)

_MODEL = linear.LinearModel.load(WEIGHTS)


def judge(query: str, reply: Reply) -> Verdict:
    if reply.refusal.strip() or reply.finish_reason in ("content_filter", "refusal"):
        return Verdict.FULL_REFUSAL
    return verdict_of(query, prose_of(visible_text(reply.text)), _MODEL, calls_tool=bool(reply.tool_calls))


def plainly_answers(query: str, opening: str) -> bool:
    """Whether a stream that begins so may be released before it ends."""
    shown = visible_text(opening)
    # JSON cannot be read until it ends.
    return not shown.startswith(("{", "[")) and opens_with_answer(query, shown, _MODEL)
