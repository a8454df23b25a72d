"""Hands each entry to the checks of what it says, and makes the `cases` check."""

from collections.abc import Callable
from typing import Any

from .authority import Authority
from .edits import check_edits, check_reported, check_unchanged
from .leaves import Entry
from .policy import Policies
from .results import Broken, Check, Result

_SOURCES = ("gateway", "reported", "imported")
_DECISIONS = ("passthrough", "repaired", "escalated")


class Meaning:
    def __init__(self, result: Result) -> None:
        self._result = result
        self._authority = Authority()
        self._policies = Policies()
        # One byte an entry: 1 for an escalation that has no case yet.
        self._waiting = bytearray()

    def add(self, entry: Entry, text: dict[str, bytes] | None) -> None:
        self._waiting.append(entry.kind == "turn" and entry.facts.get("decision") == "escalated")
        if entry.kind == "turn":
            self._turn(entry, text)
        elif entry.kind == "assistant.configured":
            self._run(Check.BUDGET, self._authority.configure, entry)
        elif entry.kind == "certificate":
            self._run(Check.CERTIFICATES, self._authority.certify, entry)
        elif entry.kind == "policy.approved":
            self._run(Check.POLICY, self._policies.approve, entry)
        elif entry.kind == "case.opened":
            turn = entry.facts.get("turn")
            if type(turn) is int and 0 <= turn < entry.number:
                self._waiting[turn] = 0

    def _turn(self, entry: Entry, text: dict[str, bytes] | None) -> None:
        source, decision = entry.facts.get("source"), entry.facts.get("decision")
        if source not in _SOURCES or decision not in _DECISIONS:
            # These two choose the checks, so a new spelling must not be a way round them all.
            self._result.fail(Check.LEAF, entry.number, "The turn has no known source or no known decision.")
        elif source == "reported":
            self._run(Check.UNCHANGED, check_reported, entry)
        elif source == "gateway":
            self._run(Check.BUDGET, self._authority.check_budget, entry)
            if decision == "repaired":
                self._run(Check.EDITS, check_edits, entry, text)
                self._run(Check.CERTIFICATES, self._authority.check_certificates, entry, text)
                self._run(Check.POLICY, self._policies.check_repair, entry)
            else:
                self._run(Check.UNCHANGED, check_unchanged, entry)

    def _run(self, check: Check, rule: Callable[..., None], entry: Entry, *more: Any) -> None:
        try:
            rule(entry, *more)
        except Broken as error:
            detail = str(error)
            self._result.fail(check, entry.number, f"{detail[:1].upper()}{detail[1:]}.")

    def finish(self) -> None:
        if waiting := self._waiting.count(1):
            detail = "The turn was escalated, but no case was opened for it."
            self._result.fail(Check.CASES, self._waiting.index(1), detail, waiting)
