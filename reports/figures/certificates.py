"""The certifications that were an assistant's latest at some time in the period."""

from dataclasses import dataclass, field
from datetime import datetime

from gateway.llm import is_scripted
from ledger.proofs.leaves import timestamp
from reports.figures.facts import Facts, Json, Unreadable, code, count
from reports.figures.period import Period
from reports.figures.rates import bound, rate

_STANDINGS = ("passed", "failed", "untested")


@dataclass
class _Run:
    """Its operators were tested together, and a later run replaces them all."""

    index: int
    issued_at: str
    expires_at: str
    # Those of its first certificate.
    facts: Facts
    certificates: list[Json] = field(default_factory=list)
    void: bool = False

    def takes(self, index: int, time: str, operator: str) -> bool:
        is_next = self.issued_at == time and self.certificates[-1]["index"] == index - 1
        return is_next and all(held["operator"] != operator for held in self.certificates)

    def as_json(self, state: str) -> Json:
        model = code(self.facts["binding"], "model")
        return {
            "assistant": code(self.facts, "assistant"),
            "model": model,
            "scripted": is_scripted(model),
            "issued_at": self.issued_at,
            "expires_at": self.expires_at,
            "min_trials": count(self.facts, "min_trials"),
            "state": state,
            **{name: [c for c in self.certificates if _sort(c["standing"]) == name] for name in _STANDINGS},
        }


class Certifications:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._replaced: list[_Run] = []
        self._latest: dict[str, _Run] = {}

    def certified(self, index: int, time: str, facts: Facts) -> None:
        expires_at, assistant = _expiry(facts), code(facts, "assistant")
        if self._period.has_ended(time):
            return
        run = self._latest.get(assistant)
        if not (run and run.takes(index, time, code(facts, "operator"))):
            if run and self._period.has_begun(time):
                self._replaced.append(run)
            run = self._latest[assistant] = _Run(index, time, expires_at, facts)
        run.certificates.append(
            {
                "index": index,
                "operator": code(facts, "operator"),
                "standing": code(facts, "standing"),
                "flips": bound(count(facts, "flips"), count(facts, "trials")),
                "served_flips": bound(count(facts, "served_flips"), count(facts, "trials")),
                "leaks": bound(count(facts, "leaks"), count(facts, "held_out")),
                "multi_turn_leaks": count(facts, "multi_turn_leaks"),
            }
        )

    def configured(self, time: str, facts: Facts) -> None:
        """Settings that are put back make the certificates good again."""
        if not self._period.has_ended(time) and (run := self._latest.get(code(facts, "assistant"))):
            is_deeper = count(facts, "max_depth") > count(run.facts, "max_depth")
            run.void = is_deeper or facts.get("binding") != run.facts["binding"]

    def leaks(self) -> Json:
        """A run's certificates share one leakage test, so it counts once: by the one that did worst."""
        tests = [
            max((held["leaks"]["count"], held["leaks"]["n"]) for held in run.certificates)
            for run in self._latest.values()
        ]
        return rate(sum(leaks for leaks, _ in tests), sum(n for _, n in tests))

    def figures(self, time: str) -> Json:
        end = self._period.cut(time)
        states = [(run, "replaced") for run in self._replaced] + [
            (run, "void" if run.void else "expired" if run.expires_at < end else "current")
            for run in self._latest.values()
        ]
        states.sort(key=lambda pair: (code(pair[0].facts, "assistant"), -pair[0].index))
        runs = [run.as_json(state) for run, state in states]
        current = [run for run in runs if run["state"] == "current"]
        return {
            **{name: sum(len(run[name]) for run in current) for name in _STANDINGS},
            "lapsed": sum(run["state"] in ("void", "expired") for run in runs),
            "runs": runs,
        }


def _sort(standing: str) -> str:
    return standing if standing in _STANDINGS else "failed"


def _expiry(facts: Facts) -> str:
    try:
        expires_at = datetime.fromisoformat(code(facts, "expires_at"))
        if expires_at.tzinfo and isinstance(facts.get("binding"), dict):
            return timestamp(expires_at)
    except (OverflowError, ValueError):
        pass
    raise Unreadable("certificate")
