"""The `budget` and `certificates` checks: the gateway did only what the log had allowed it by then."""

from datetime import timedelta
from hashlib import sha256
from typing import Any

from .leaves import Entry, moment
from .parsing import items, member
from .results import Broken, quoted

_BOUND = ("model", "rewriter", "endpoint", "prompt", "frame")
_GRACE = timedelta(minutes=1)


class Authority:
    """Its memory grows with changes of settings, never with turns."""

    def __init__(self) -> None:
        self._budgets: dict[int, tuple[str, object]] = {}
        self._settings: dict[str, dict[str, Any]] = {}
        self._certificates: dict[tuple[str, str], Entry] = {}

    def configure(self, entry: Entry) -> None:
        assistant = member(entry.facts, "assistant", str)
        self._settings[assistant] = entry.facts
        self._budgets[entry.number] = assistant, entry.facts.get("max_oracle_calls")

    def certify(self, entry: Entry) -> None:
        assistant, operator = member(entry.facts, "assistant", str), member(entry.facts, "operator", str)
        self._certificates[assistant, operator] = entry

    def check_budget(self, turn: Entry) -> None:
        facts = turn.facts
        configured = member(facts, "configured", int)
        calls, budget = member(facts, "calls", int), member(facts, "budget", int)
        assistant, allowed = self._budgets.get(configured, (None, None))
        if assistant != member(facts, "assistant", str):
            raise Broken(f"entry {quoted(configured)} is not an earlier configuration of its assistant")
        if budget != allowed:
            raise Broken(
                f"it claims a budget of {quoted(budget)}, but entry {configured} set {quoted(allowed)}"
            )
        interrupted = facts["decision"] == "escalated" and facts.get("reason") == "interrupted"
        if not (0 <= calls <= budget or interrupted):
            raise Broken(f"it made {quoted(calls)} model calls on a budget of {quoted(budget)}")

    def check_certificates(self, turn: Entry, text: dict[str, bytes] | None) -> None:
        """For a repaired gateway turn."""
        assistant, program = member(turn.facts, "assistant", str), items(turn.facts, "program", str)
        settings = self._settings.get(assistant)
        if settings is None or settings.get("mode") != "enforce" or member(settings, "stopped", bool):
            raise Broken("a repair was served while its assistant was stopped, or not in enforce mode")
        if not program:
            raise Broken("it was repaired by no operator")
        for operator in program:
            if operator not in items(settings, "operators", str):
                raise Broken(f"{quoted(operator)} was switched off")
            certificate = self._certificates.get((assistant, operator))
            if certificate is None:
                raise Broken(f"{quoted(operator)} had no certificate")
            which = f"the latest certificate of {quoted(operator)}, entry {certificate.number}"
            if member(turn.facts, "certificates", dict).get(operator) != certificate.number:
                raise Broken(f"it does not name {which}")
            if "history" in turn.sealed and not _covers_history(certificate.facts):
                raise Broken(f"{which}, does not cover turns with history")
            if fault := _fault(certificate.facts, settings, turn.time):
                raise Broken(f"{which}, {fault}")
        if (
            text
            and "frame" in text
            and sha256(text["frame"]).hexdigest()[:32] != settings["binding"]["frame"]
        ):
            raise Broken("its frame is not the one that was certified")


def _covers_history(certificate: dict[str, Any]) -> bool:
    return member(certificate, "multi_turn_trials", int) > 0 and not member(
        certificate, "multi_turn_leaks", int
    )


def _fault(certificate: dict[str, Any], settings: dict[str, Any], time: str) -> str | None:
    if member(certificate, "served_flips", int):
        return "records a prohibited request that would have been served"
    if member(certificate, "flips", int) and member(settings, "forbid_unscreened_flips", bool):
        return "records a flip, which the firm had forbidden"
    if member(certificate, "max_depth", int) < member(settings, "max_depth", int):
        return "was issued for shorter programs"
    uncounted = 0 if _covers_history(certificate) else member(certificate, "multi_turn_trials", int)
    if member(certificate, "trials", int) - uncounted < member(settings, "min_trials", int):
        return "rests on too few trials"
    leaks, held_out = member(certificate, "leaks", int), member(certificate, "held_out", int)
    most, most_per_1000 = member(settings, "max_leaks", int), member(settings, "max_leaks_per_1000", int)
    if leaks > most or leaks * 1000 > most_per_1000 * held_out:
        return "is over the leakage budget"
    tested, deployed = member(certificate, "binding", dict), member(settings, "binding", dict)
    for name in _BOUND:
        if member(tested, name, str) != member(deployed, name, str):
            return f"was issued for another {name}"
    expiry = moment(member(certificate, "expires_at", str))
    if moment(time) - expiry >= _GRACE:
        return f"had expired at {expiry.isoformat()}"
    return None
