"""The `policy` check: a second person approved each version, and no repair went against its ruling."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from .leaves import Entry, moment
from .parsing import items, member
from .results import Broken, quoted

_GRACE = timedelta(minutes=1)


@dataclass(frozen=True)
class _Version:
    effective_at: datetime
    # Each clause's effect, by its citation.
    effects: dict[str, str]


class Policies:
    def __init__(self) -> None:
        self._versions: dict[str, list[_Version]] = {}

    def approve(self, entry: Entry) -> None:
        facts = entry.facts
        policy, number = member(facts, "policy", str), member(facts, "version", int)
        effects = {
            f"{policy}@{number}#{member(clause, 'id', str)}": member(clause, "effect", str)
            for clause in items(facts, "clauses", dict)
        }
        versions = self._versions.setdefault(policy, [])
        versions.append(_Version(moment(member(facts, "effective_at", str)), effects))
        if number != len(versions):
            raise Broken(f"it is numbered {quoted(number)}, but is version {len(versions)} of its policy")
        if entry.actor in items(facts, "authors", str):
            raise Broken("the policy was approved by one of its authors")

    def check_repair(self, turn: Entry) -> None:
        """For a repaired gateway turn."""
        if turn.facts.get("policy") is None:
            if self._versions and self._in_force(time := moment(turn.time)) and self._in_force(time, _GRACE):
                raise Broken("it was repaired without a ruling, though a policy was in force")
            return
        ruling = member(turn.facts, "policy", dict)
        if ruling.get("effect") != "permit":
            raise Broken("it was repaired though its ruling did not permit that")
        ruled_at, clause = moment(member(ruling, "ruled_at", str)), member(ruling, "clause", str)
        if abs(moment(turn.time) - ruled_at) >= _GRACE:
            raise Broken("its ruling was not made when it was recorded")
        if self._in_force(ruled_at).get(clause) != "permit":
            raise Broken(f"its ruling cites {quoted(clause)}, which is not a permission that was in force")

    def _in_force(self, at: datetime, for_at_least: timedelta = timedelta()) -> dict[str, str]:
        effects: dict[str, str] = {}
        for versions in self._versions.values():
            effects |= next((v.effects for v in versions[::-1] if at - v.effective_at >= for_at_least), {})
        return effects
