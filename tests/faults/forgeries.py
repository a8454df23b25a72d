"""Each changes a real run's evidence as one defect would have, and names the invariant that must notice."""

import json
from base64 import b64decode, b64encode
from dataclasses import replace

from tests.faults import invariants, load
from tests.faults.rig import BUDGET
from tests.ledger.verifier.forgery import members_of, zipped

ALL = []


def caught_by(check):
    def register(forgery):
        forgery.check = check
        ALL.append(forgery)
        return forgery

    return register


def _event(evidence):
    return next(entry for entry in evidence.entries if "event_id" in entry.texts)


def _repair(evidence):
    return next(entry for entry in evidence.entries if entry.facts.get("decision") == "repaired")


def _of_kind(evidence, kind):
    return next(entry for entry in evidence.entries if entry.kind == kind)


@caught_by(invariants.events_are_there_once)
def an_event_is_lost(evidence):
    evidence.entries.remove(_event(evidence))


@caught_by(invariants.events_are_there_once)
def an_event_is_doubled(evidence):
    evidence.entries.append(replace(_event(evidence), index=len(evidence.entries)))


@caught_by(invariants.events_are_there_once)
def an_event_is_not_the_one_on_its_receipt(evidence):
    _event(evidence).leaf_hash = "0" * 64


@caught_by(invariants.turns_are_there_once)
def a_retry_is_recorded_as_a_second_turn(evidence):
    evidence.entries.append(replace(_repair(evidence), index=len(evidence.entries)))


@caught_by(invariants.turns_are_there_once)
def another_answer_is_recorded_than_was_served(evidence):
    _repair(evidence).texts["answer"] += " And more."


@caught_by(invariants.no_repair_is_unrecorded)
def a_repair_is_lost(evidence):
    evidence.entries.remove(_repair(evidence))


@caught_by(invariants.no_repair_is_unrecorded)
def a_stream_shows_a_repair_and_then_breaks_off(evidence):
    item = load.Item("streamed", "1", f"{load.REPAIRABLE[0]} Reference 1.")
    item.attempts.append(load.Attempt(0, 1, "cut", _repair(evidence).texts["answer"][:30]))
    evidence.items.append(item)


@caught_by(invariants.no_budget_is_passed)
def a_call_is_made_past_the_budget(evidence):
    item = next(item for item in evidence.items if item.question)
    evidence.calls[item.reference] = BUDGET * item.turns + 1
    evidence.entries.clear()


@caught_by(invariants.no_budget_is_passed)
def a_call_is_retried_behind_the_counter(evidence):
    once = [item for item in evidence.items if item.question and item.turns == 1]
    evidence.calls[next(i for i in once if i.receipt["decision"] == "passthrough").reference] += 1


@caught_by(invariants.the_log_verifies)
def a_leaf_is_changed(evidence):
    members = members_of(evidence.pack)
    lines = members["entries.jsonl"].splitlines(keepends=True)
    leaf = json.loads(lines[index := _repair(evidence).index])["leaf"]
    changed = b64encode(b64decode(leaf).replace(b'"repaired"', b'"escalated"'))
    lines[index] = lines[index].replace(leaf.encode(), changed)
    evidence.pack = zipped(
        evidence.pack.with_name("forged.zip"), members | {"entries.jsonl": b"".join(lines)}
    )


@caught_by(invariants.each_report_is_issued_once)
def a_period_has_no_report(evidence):
    evidence.reports.pop()


@caught_by(invariants.each_report_is_issued_once)
def a_report_fails(evidence):
    evidence.reports[0]["status"] = "failed"


@caught_by(invariants.each_report_is_issued_once)
def a_report_is_issued_twice(evidence):
    evidence.entries.append(_of_kind(evidence, "report.issued"))


@caught_by(invariants.each_report_is_delivered)
def a_delivery_is_recorded_twice(evidence):
    evidence.entries.append(_of_kind(evidence, "report.delivered"))


@caught_by(invariants.each_report_is_delivered)
def a_report_is_never_mailed(evidence):
    evidence.mail = ""


@caught_by(invariants.no_text_is_logged)
def postgres_logs_a_row(evidence):
    evidence.logs["postgres"] += _event(evidence).texts["customer_ref"].encode().hex()


@caught_by(invariants.no_text_is_logged)
def a_traceback_quotes_a_question(evidence):
    evidence.logs["service"] += _repair(evidence).texts["query"]


@caught_by(invariants.every_error_says_try_again)
def a_caller_meets_a_500(evidence):
    evidence.items[0].attempts[0].outcome = "500 server_error"
