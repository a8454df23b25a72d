"""The analyst on `scripted:demo`. It knows a few questions, and answers by picking lines from the real tool."""

import json
import re
from collections.abc import Callable

from gateway.engine.model import Reply, Request
from reports.analyst.protocol import DRAFT_NOTE, EVIDENCE, RESULT

CHANGE = "Did escalations for vulnerable customers rise after the model change?"
TOPICS = "Which topics are escalated most often?"
NOTE = "Draft a note on how escalations differ by vulnerability."
SUGGESTED = CHANGE, TOPICS, NOTE
_UNKNOWN = "This model is a script, and answers only the suggested questions."


def _change(lines: list[str]) -> str:
    if changes := [line for line in lines if line.startswith("The model of")]:
        return "\n\n".join(f"{line} These are vulnerable customers' turns only." for line in changes)
    overall = [
        line.replace("Overall", "Among vulnerable customers") for line in lines if line.startswith("Overall")
    ]
    return " ".join(["The log shows no change of model, so there is nothing to compare.", *overall])


def _groups(lines: list[str], most: int = 3) -> str:
    shares = {line: re.search(r"([\d.]+)%\.$", line) for line in lines if line.startswith("Among")}
    ranked = sorted(shares, key=lambda line: -float(share[1]) if (share := shares[line]) else 1)
    listed = [f"{place}. {line}" for place, line in enumerate(ranked[:most], 1)]
    return "\n".join(["By share of turns escalated, highest first:", *listed]) if listed else lines[0]


_SCRIPT: dict[str, tuple[dict[str, str], Callable[[list[str]], str]]] = {
    CHANGE: ({"vulnerable": "yes"}, _change),
    TOPICS: ({"by": "topic"}, _groups),
    NOTE: ({"by": "vulnerable"}, _groups),
}


class ScriptedAnalyst:
    def complete(self, request: Request) -> Reply:
        question, *later = (message["content"] for message in request.messages if message["role"] == "user")
        if (question := question.strip()) not in _SCRIPT:
            return Reply(_UNKNOWN)
        arguments, worded = _SCRIPT[question]
        results = [text.splitlines()[1:] for text in later if text.startswith(RESULT)]
        if not results:
            return Reply(json.dumps({"tool": EVIDENCE, **arguments}))
        if question != NOTE:
            return Reply(worded(results[0]))
        if len(results) == 1:
            return Reply(json.dumps({"tool": DRAFT_NOTE, "text": worded(results[0])}))
        overall = [line for line in results[0] if line.startswith("Overall")]
        return Reply(" ".join([*overall, "A note on each group is drafted for you to approve."]))
