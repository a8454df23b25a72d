"""A turn's trace, laid out for reading. The case page, the entry page and the console share it."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from gateway.traces import Trace
from supervisors.views.facts import call

# A piece of text, and the element that marks it: "mark", "del", "ins" or none.
Piece = tuple[str, str]

_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
# Matching is quadratic, so a longer changed stretch is shown as replaced whole.
_MOST_TOKENS = 1000
_SPEAKERS = {"user": "Customer", "assistant": "Assistant", "tool": "Tool"}


def diff(before: str, after: str) -> list[Piece]:
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    gone, come = old[head : len(old) - tail], new[head : len(new) - tail]
    pieces = [("", old[:head])]
    if max(len(gone), len(come)) > _MOST_TOKENS:
        pieces += [("del", gone), ("ins", come)]
    else:
        at_old = at_new = 0
        for a, b, size in SequenceMatcher(None, gone, come, autojunk=False).get_matching_blocks():
            kept = gone[a : a + size]
            # A shared space would chop one changed phrase into single words.
            if not "".join(kept).isspace():
                pieces += [("del", gone[at_old:a]), ("ins", come[at_new:b]), ("", kept)]
                at_old, at_new = a + size, b + size
    pieces.append(("", old[len(old) - tail :]))
    return [(element, "".join(tokens)) for element, tokens in pieces if tokens]


def _shared(old: list[str], new: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def highlighted(text: str, spans: Sequence[Sequence[int]]) -> list[Piece]:
    pieces, at = [], 0
    for start, end in sorted(map(tuple, spans)):
        pieces += [("", text[at:start]), ("mark", text[max(at, start) : end])]
        at = max(at, end)
    return [piece for piece in [*pieces, ("", text[at:])] if piece[1]]


def _seen(texts: Mapping[str, str]) -> str | None:
    """A reported turn has no `answer`: its reply is what the customer got."""
    return texts.get("answer", texts.get("response"))


@dataclass(frozen=True)
class Evidence:
    """With no texts in the trace, as when they are masked or erased, it gives what the facts alone say."""

    trace: Trace
    earlier_turns: Sequence[Mapping[str, str]] = ()

    @property
    def facts(self) -> Mapping[str, Any]:
        return self.trace.facts

    @property
    def texts(self) -> Mapping[str, str]:
        return self.trace.texts

    @property
    def history(self) -> list[tuple[str, str]]:
        if "history" in self.texts:
            messages = json.loads(self.texts["history"])
            return [(_SPEAKERS.get(m["role"], "Instruction"), m["content"]) for m in messages]
        return [
            (speaker, said)
            for turn in self.earlier_turns
            for speaker, said in (("Customer", turn["query"]), ("Assistant", _seen(turn)))
            if said
        ]

    @property
    def question(self) -> list[Piece]:
        return highlighted(self.texts["query"], self.facts.get("fragment", {}).get("spans", ()))

    @property
    def saw_first_reply(self) -> bool:
        return _seen(self.texts) == self.texts.get("response")

    @property
    def senders_rewrite(self) -> list[Piece]:
        """A firm that repairs its own turns reports one rewrite, and no attempts."""
        query = self.texts["query"]
        rewritten = self.texts.get("rewritten", query)
        return diff(query, rewritten) if rewritten != query and not self.facts.get("attempts") else []

    @property
    def attempts(self) -> list[dict[str, Any]]:
        attempts = self.trace.attempts
        for attempt in attempts:
            if "text" in attempt:
                frame = [("ins", attempt["frame"]), ("", "\n")] if attempt["frame"] else []
                attempt["diff"] = frame + diff(self.texts["query"], attempt["text"])
        if attempts and self.facts["decision"] == "repaired":
            attempts[-1]["served"] = True
        return attempts

    @property
    def calls(self) -> list[tuple[str, int]]:
        counts = Counter(self.facts.get("purposes", ()))
        return [(call(purpose), count) for purpose, count in counts.items()]

    @property
    def profiles(self) -> list[tuple[str, int, int]]:
        """Each actionability feature that occurs, with its count as asked and as served."""
        before, after = (self.facts["actionability"][side] for side in ("before", "after"))
        return [(name, before.get(name, 0), after.get(name, 0)) for name in {**before, **after}]
