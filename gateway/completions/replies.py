"""A recorded turn in OpenAI's shapes. Built from the entry alone, so a replay is the first result again."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gateway.engine.codes import Decision, Reason
from gateway.llm import Piece
from gateway.recording import desk
from gateway.traces import Trace
from ledger.access.models import Firm
from ledger.problems import Problem

_UNCERTIFIED = {
    Reason.PROMPT_NOT_CERTIFIED: "Your system prompt matches no certified template, so refusals are escalated "
    "and never repaired. Set it as the assistant's prompt, with {{slots}} for what varies, and certify.",
    Reason.NO_CERTIFICATE: "This assistant's prompt has no certificate in force, so refusals are escalated and "
    "never repaired. Run `aaramse certify`.",
}


class Erased(Problem):
    status, code = 410, "erased"


@dataclass(frozen=True)
class Served:
    id: str
    created: int
    model: str
    said: Piece
    aaramse: Mapping[str, Any]

    @classmethod
    def of(cls, firm: Firm, trace: Trace) -> "Served":
        facts, texts, completion = trace.facts, trace.texts, trace.facts["completion"]
        if not texts:
            raise Erased("The turn that was sent under this key has been erased.", param="Idempotency-Key")
        # The sealed calls are the first reply's, which a repair replaces.
        calls = [] if facts["decision"] == Decision.REPAIRED else json.loads(texts.get("tool_calls", "[]"))
        said = Piece(
            content={"text": texts["answer"], "empty": "", "null": None}[completion["content"]],
            refusal=texts.get("refusal", ""),
            tool_calls=tuple(calls),
            finish_reason=completion["finish_reason"],
            usage=completion["usage"] or {},
        )
        aaramse = {
            "decision": facts["decision"],
            "reason": facts["reason"],
            "index": trace.index,
            "case_reference": desk().reference(firm, trace.index) if trace.escalated else None,
            "oracle_calls": facts["calls"],
            "warnings": _warnings(completion),
        }
        return cls(completion["id"], completion["created"], facts["model"], said, aaramse)

    def as_json(self) -> dict[str, Any]:
        said = self.said
        message = {"role": "assistant", "content": said.content, "refusal": said.refusal or None}
        calls = {"tool_calls": said.tool_calls} if said.tool_calls else {}
        choice = {
            "index": 0,
            "message": message | calls,
            "finish_reason": said.finish_reason,
            "logprobs": None,
        }
        return {
            "id": self.id,
            "object": "chat.completion",
            "created": self.created,
            "model": self.model,
            "choices": [choice],
            "usage": said.usage or None,
            "aaramse": self.aaramse,
        }


def _warnings(completion: Mapping[str, Any]) -> list[dict[str, str | None]]:
    warnings: list[dict[str, str | None]] = [
        {"code": "parameter_ignored", "message": f"{name} was not sent to the model.", "param": name}
        for name in completion["ignored"]
    ]
    if code := completion["uncertified"]:
        warnings.insert(0, {"code": code, "message": _UNCERTIFIED[code], "param": "messages"})
    return warnings
