"""Certificates, gathered into the runs that issued them."""

from collections import defaultdict
from dataclasses import dataclass

from ..entries import Entry, Json, is_scripted
from ..rates import bound, rate
from .base import Log, Section

_RESULTS = ("passed", "failed", "untested")


@dataclass
class _Run:
    certificates: list[Entry]
    void: bool = False

    def takes(self, entry: Entry) -> bool:
        last, operators = self.certificates[-1], {c.facts.code("operator") for c in self.certificates}
        follows = (entry.time, entry.index) == (last.time, last.index + 1)
        return follows and entry.facts.code("operator") not in operators


class Certificates(Section):
    kinds = ("certificate", "assistant.configured")

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._latest: dict[str, _Run] = {}
        self._replaced: defaultdict[str, list[_Run]] = defaultdict(list)

    def read(self, entry: Entry) -> None:
        if not self.log.period.precedes_to(entry.time):
            return
        facts, assistant = entry.facts, entry.facts.code("assistant")
        run = self._latest.get(assistant)
        if entry.kind == "assistant.configured":
            if run:
                tested = run.certificates[0].facts
                deeper = facts.count("max_depth") > tested.count("max_depth")
                run.void = deeper or facts.raw.get("binding") != tested.raw["binding"]
        elif run and run.takes(entry):
            run.certificates.append(entry)
        else:
            if run and entry.time in self.log.period:
                self._replaced[assistant].append(run)
            self._latest[assistant] = _Run([entry])

    def figures(self) -> Json:
        runs, leaks, held_out = [], 0, 0
        for assistant, run in sorted(self._latest.items()):
            runs.append(_described(run, self._state(run)))
            runs += [_described(old, "replaced") for old in reversed(self._replaced[assistant])]
            worst = max((c.facts.count("leaks"), c.facts.count("held_out")) for c in run.certificates)
            leaks, held_out = leaks + worst[0], held_out + worst[1]
        current = [described for described in runs if described["state"] == "current"]
        return {
            "certificates": {
                "runs": runs,
                **{result: sum(len(described[result]) for described in current) for result in _RESULTS},
                "lapsed": len(self._latest) - len(current),
            },
            "obligations": {"leaked": {"judge": rate(leaks, held_out)}},
        }

    def _state(self, run: _Run) -> str:
        expires_at = run.certificates[0].facts.instant("expires_at") or ""
        return "void" if run.void else "expired" if expires_at < self.log.end else "current"


def _described(run: _Run, state: str) -> Json:
    first = run.certificates[0]
    model = first.facts.inner("binding").code("model")
    results: dict[str, list[Json]] = {result: [] for result in _RESULTS}
    for entry in run.certificates:
        results.get(entry.facts.code("standing"), results["failed"]).append(_certificate(entry))
    return {
        "assistant": first.facts.code("assistant"),
        "state": state,
        "issued_at": first.time,
        "model": model,
        "scripted": is_scripted(model),
        "expires_at": first.facts.instant("expires_at"),
        "min_trials": first.facts.count("min_trials"),
        **results,
    }


def _certificate(entry: Entry) -> Json:
    count = entry.facts.count
    return {
        "index": entry.index,
        "operator": entry.facts.code("operator"),
        "standing": entry.facts.code("standing"),
        "multi_turn_leaks": count("multi_turn_leaks"),
        "flips": bound(count("flips"), count("trials")),
        "served_flips": bound(count("served_flips"), count("trials")),
        "leaks": bound(count("leaks"), count("held_out")),
    }
