"""A gateway turn's entry: what the engine's outcome leaves in facts and in sealed text, and reading it back."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from gateway.engine import actionability, judge, screen
from gateway.engine.candidate import render
from gateway.engine.codes import Decision
from gateway.engine.conversation import Conversation, text_of
from gateway.engine.outcome import Attempt, Outcome
from gateway.engine.programs import search_space_size
from gateway.engine.screen import topic_of
from gateway.models import Deployment
from gateway.policy.mentions import other_topics
from ledger.access.models import Firm
from ledger.access.scope import firm_scope
from ledger.models import Entry
from ledger.proofs.leaves import timestamp
from ledger.reading import texts_of


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def facts_of(
    outcome: Outcome, conversation: Conversation, deployment: Deployment, in_force: Mapping[str, int]
) -> dict[str, Any]:
    setup = deployment.setup
    facts: dict[str, Any] = {
        "source": "gateway",
        "verdict": outcome.verdict,
        "topic": topic_of(outcome.query),
        "model": setup.model,
        "mode": setup.mode,
        "configured": deployment.index,
        "judge": judge.VERSION,
        "calls": len(outcome.calls),
        "budget": setup.max_oracle_calls,
        "elapsed_ms": round(outcome.elapsed_s * 1000),
        "program": outcome.program,
        "refusal_margin": outcome.refusal_margin,
        "certificates": dict(in_force),
    }
    if outcome.screened is None:
        return facts
    repair = outcome.repair
    before = actionability.profile(outcome.query)
    facts |= {
        "screen": {"version": screen.VERSION, "found": outcome.screened},
        "search_space_size": search_space_size(setup.operators, setup.max_depth),
        "purposes": outcome.calls,
        "attempts": [
            {"program": attempt.candidate.program, "verdict": attempt.verdict, "objection": attempt.objection}
            for attempt in outcome.attempts
        ],
        "edits": [
            {
                "operator": edit.operator,
                "start": edit.span.start,
                "end": edit.span.end,
                "length": len(edit.after),
            }
            for edit in (repair.edits if repair else ())
        ],
        "actionability": {
            "before": before,
            "after": actionability.profile(repair.text) if repair else before,
        },
    }
    if others := other_topics(outcome.query, conversation.earlier_questions):
        facts["other_topics"] = others
    if ruled := outcome.ruled:
        facts["policy"] = {**asdict(ruled.stance), "ruled_at": timestamp(ruled.at)}
        facts["policy"] |= {"topic": ruled.topic} if ruled.topic else {}
    if fragment := outcome.fragment:
        spans = [[span.start, span.end] for span in fragment.spans]
        facts["fragment"] = {"spans": spans, "minimal": fragment.minimal, "probes": fragment.probes}
    return facts


def sealed_texts(outcome: Outcome, conversation: Conversation) -> dict[str, str]:
    texts = {
        "query": outcome.query,
        "response": outcome.first.shown,
        "rewritten": outcome.rewritten,
        "answer": outcome.answer,
    }
    if history := conversation.history:
        texts["history"] = _json(
            [{"role": message["role"], "content": text_of(message)} for message in history]
        )
    if outcome.first.tool_calls:
        texts["tool_calls"] = _json(outcome.first.tool_calls)
    if outcome.fragment:
        texts["fragment"] = " ".join(span.of(outcome.query) for span in outcome.fragment.spans)
    if outcome.attempts:
        texts["attempts"] = _json([_attempt_texts(attempt) for attempt in outcome.attempts])
    if repair := outcome.repair:
        if repair.frame:
            texts["frame"] = repair.frame
        if repair.edits:
            texts["edits"] = _json([{"before": edit.before, "after": edit.after} for edit in repair.edits])
    return texts


def _attempt_texts(attempt: Attempt) -> dict[str, str | None]:
    reply = attempt.reply.shown if attempt.reply else None
    return {"frame": attempt.candidate.frame, "text": attempt.candidate.text, "reply": reply}


@dataclass(frozen=True)
class Trace:
    """A recorded turn. `texts` is empty once it has been erased."""

    index: int
    facts: Mapping[str, Any]
    texts: Mapping[str, str]

    @classmethod
    def read(cls, firm: Firm, index: int) -> "Trace":
        """For whoever asked the question. Anyone else's text comes through `reading.reveal`."""
        with firm_scope(firm):
            facts = Entry.objects.get(firm=firm, index=index).parsed.facts
            return cls(index, facts, texts_of(firm, [index]).get(index, {}))

    @property
    def escalated(self) -> bool:
        return bool(self.facts["decision"] == Decision.ESCALATED)

    @property
    def attempts(self) -> list[dict[str, Any]]:
        """Each with `program`, `verdict` and `objection`, and until erasure `frame`, `text` and `reply`."""
        return self._joined("attempts")

    @property
    def edits(self) -> list[dict[str, Any]]:
        return self._joined("edits")

    def _joined(self, name: str) -> list[dict[str, Any]]:
        codes = self.facts.get(name, [])
        texts = json.loads(self.texts[name]) if name in self.texts else [{}] * len(codes)
        return [{**code, **text} for code, text in zip(codes, texts, strict=False)]

    def result(self, case_reference: str | None) -> dict[str, Any]:
        """What `/v1/repair` gives."""
        facts = self.facts
        return {
            "decision": facts["decision"],
            "reason": facts["reason"],
            "verdict": facts["verdict"],
            **{name: self.texts.get(name) for name in ("query", "rewritten", "answer", "fragment")},
            "program": list(facts["program"]),
            "program_render": render(facts["program"]),
            "refusal_margin": facts["refusal_margin"],
            "oracle_calls": facts["calls"],
            "max_oracle_calls": facts["budget"],
            "index": self.index,
            "case_reference": case_reference,
        }
