"""What must hold after any fault. Each check is a function of the evidence, and gives what it finds wrong."""

import hashlib
import json
from base64 import b64decode
from collections import Counter, defaultdict
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from gateway.scripted.assistant import reply
from tests.faults import load
from tests.faults.model import REFERENCE
from tests.faults.rig import BUDGET, PERIOD, ROUTES
from tests.ledger.verifier.forgery import members_of, verified

# All that a caller may meet. Each says "try again".
OUTCOMES = {
    *("ok", "cut", "409 in_progress", "429 rate_limit_exceeded", "503 page"),
    *(f"{how} {what}_unavailable" for how in ("503", "stream") for what in ("database", "model")),
    "job model_unavailable",
}


@dataclass
class Entry:
    index: int
    leaf_hash: str
    kind: str
    facts: dict
    texts: dict


@dataclass(kw_only=True)
class Evidence:
    """What the callers and the provider saw, and what the service now gives out."""

    items: list
    calls: dict
    pack: Path
    entries: list
    pinned_key: str
    kept_checkpoint: str
    periods: list
    reports: list
    mail: str
    logs: dict

    @classmethod
    def of(cls, rig):
        pack = rig.scratch / "pack.zip"
        pack.write_bytes(rig.get(f"{ROUTES}/log/pack", text="true", purpose="Fault suite").content)
        return cls(
            items=list(rig.load.items),
            calls=dict(rig.model.calls),
            pack=pack,
            entries=_entries(members_of(pack)),
            pinned_key=rig.pinned_key,
            kept_checkpoint=rig.kept_checkpoint,
            periods=list(rig.periods),
            reports=rig.reports(),
            mail="".join(path.read_text() for path in (rig.disk.view / "mail").glob("*")).replace("=\n", ""),
            logs=rig.logs(),
        )

    def copy(self):
        return deepcopy(self)

    def turns_by(self, field):
        found = defaultdict(list)
        for entry in self.entries:
            if entry.kind == "turn":
                found[entry.texts.get(field)].append(entry)
        return found


def _entries(members):
    texts = {
        row["index"]: {name: b64decode(text).decode() for name, text in row["texts"].items()}
        for row in map(json.loads, members["texts.jsonl"].splitlines())
    }
    entries = []
    for row in map(json.loads, members["entries.jsonl"].splitlines()):
        raw = b64decode(row["leaf"])
        leaf, digest = json.loads(raw), hashlib.sha256(b"\0" + raw).hexdigest()
        entries.append(Entry(row["index"], digest, leaf["kind"], leaf["facts"], texts.get(row["index"], {})))
    return entries


def events_are_there_once(evidence):
    recorded = evidence.turns_by("event_id")
    for item in evidence.items:
        for event, receipt in zip(item.events, item.receipt if item.events else [], strict=True):
            found = [(e.index, e.leaf_hash, e.texts["response"]) for e in recorded[event["id"]]]
            if found != [(receipt.get("index"), receipt.get("leaf_hash"), event["response"])]:
                yield f"event {event['id']} was acknowledged as {receipt}, and the log has {found}"


def turns_are_there_once(evidence):
    recorded = evidence.turns_by("query")
    for item in evidence.items:
        if item.question:
            found = [(e.index, e.facts["decision"], e.texts["answer"]) for e in recorded[item.question]]
            if found != [tuple(item.receipt[name] for name in ("index", "decision", "answer"))]:
                yield f"turn {item.reference} was served as {item.receipt}, and the log has {found}"


def no_repair_is_unrecorded(evidence):
    """It counts the attempts that broke off too. The model refuses these questions, so any answer is a repair."""
    recorded = evidence.turns_by("query")
    for item in evidence.items:
        if item.question.startswith(load.REPAIRABLE):
            repairs = [
                e.texts["answer"] for e in recorded[item.question] if e.facts["decision"] == "repaired"
            ]
            for shown in (attempt.shown for attempt in item.attempts):
                is_refusal = reply(item.question).startswith(shown.partition("\n\nCase")[0])
                if not (is_refusal or any(answer.startswith(shown) for answer in repairs)):
                    yield f"turn {item.reference} showed a repair that is not in the log"


def no_budget_is_passed(evidence):
    """As the provider counted. A turn that was taken once has no more calls than its entry admits."""
    recorded = evidence.turns_by("query")
    for item in evidence.items:
        calls = evidence.calls.get(item.reference, 0)
        admitted = [entry.facts["calls"] for entry in recorded[item.question] if item.turns == 1]
        if calls > min([BUDGET * item.turns, *admitted]):
            yield f"{item.reference} made {calls} calls in {item.turns} turns, and its entry admits {admitted}"


def the_log_verifies(evidence):
    result = verified(evidence.pack, evidence.pinned_key, evidence.kept_checkpoint)
    yield from (finding.worded for finding in result.findings)


def each_report_is_issued_once(evidence):
    def period(found):
        return datetime.fromisoformat(found["from"]), datetime.fromisoformat(found["to"])

    due = [(end - PERIOD, end) for end in evidence.periods]
    rows = sorted((period(report), report["status"]) for report in evidence.reports)
    if rows != [(each, "issued") for each in due]:
        yield f"{len(due)} reports fell due, and there are {rows}"
    if (issued := sorted(period(e.facts) for e in evidence.entries if e.kind == "report.issued")) != due:
        yield f"{len(due)} reports fell due, and the log has {issued}"


def each_report_is_delivered(evidence):
    """Mail goes at least once, since its sender can die before recording it. The log has the delivery once."""
    recorded = Counter(e.facts["report"] for e in evidence.entries if e.kind == "report.delivered")
    for id in (report["id"] for report in evidence.reports):
        if recorded[id] != 1 or id not in evidence.mail:
            yield f"report {id} has {recorded[id]} deliveries on record, and {evidence.mail.count(id)} mails"


def no_text_is_logged(evidence):
    answers = {reply(f"educational\n\n{question}")[:40] for question in (*load.ANSWERED, *load.REPAIRABLE)}
    texts = (load.CUSTOMER, *load.ANSWERED, *load.REFUSED, *load.RESPONSES, *answers)
    for name, log in evidence.logs.items():
        if REFERENCE.search(log) or any(text in log or text.encode().hex() in log for text in texts):
            yield f"the log of {name} holds a customer's text"


def every_error_says_try_again(evidence):
    for item in evidence.items:
        for outcome in set(item.outcomes) - OUTCOMES:
            yield f"{item.sender} {item.reference} met {outcome!r}"


CHECKS = (
    events_are_there_once,
    turns_are_there_once,
    no_repair_is_unrecorded,
    no_budget_is_passed,
    the_log_verifies,
    each_report_is_issued_once,
    each_report_is_delivered,
    no_text_is_logged,
    every_error_says_try_again,
)
