"""The assistants' settings and their changes, the call budget, and the other acts that a report counts."""

from collections import Counter

from reports.figures.facts import Facts, Json, code, codes, count, flag, items
from reports.figures.period import Period
from reports.figures.turns import Turn

# Kinds that are only counted. Add one here, in the form and in docs/report-format.md.
_ACTS = (
    *("log.cosigned", "log.resumed", "text.erased", "text.revealed", "pack.exported", "hold.placed"),
    *("hold.released", "retention.set", "deadlines.set", "key.issued", "key.revoked", "role.added"),
    *(
        "role.removed",
        "grant.added",
        "grant.ended",
        "report.issued",
        "report.delivered",
        "report.undelivered",
    ),
)
_LIMITS = ("max_oracle_calls", "max_depth", "min_trials", "max_leaks", "max_leaks_per_1000")
_BOUND = ("model", "rewriter", "endpoint", "prompt", "frame")


class Controls:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._settings: dict[str, Json] = {}
        self._changes: list[Json] = []
        self._acts: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()

    def turn(self, turn: Turn) -> None:
        """One of the period's."""
        if turn.source == "gateway" and turn.calls is not None and turn.budget is not None:
            counts = self._counts
            counts["turns"] += 1
            counts["calls"] += turn.calls
            counts["most_calls"] = max(counts["most_calls"], turn.calls)
            counts["spent"] += turn.reason == "budget_exhausted"
            counts["exceeded"] += turn.calls > turn.budget and turn.reason != "interrupted"

    def add(self, kind: str, time: str, facts: Facts) -> None:
        if kind == "log.verified" and time in self._period:
            self._counts["failed_verifications"] += not flag(facts, "ok")
        elif kind in _ACTS and time in self._period:
            self._acts[kind] += 1
            if kind == "text.erased":
                self._counts["erased_entries"] += len(items(facts, "entries"))

    def configured(self, index: int, time: str, facts: Facts) -> None:
        if self._period.has_ended(time):
            return
        assistant, now = code(facts, "assistant"), _settings(facts)
        before, self._settings[assistant] = self._settings.get(assistant), now
        if before and time in self._period:
            self._counts["stops"] += now["stopped"] and not before["stopped"]
            self._changes += [
                {"index": index, "time": time, "assistant": assistant, "setting": name}
                | {"before": before[name], "after": after}
                for name, after in now.items()
                if after != before[name]
            ]

    def figures(self) -> Json:
        shown = ("model", "mode", "stopped", "max_oracle_calls", "max_depth")
        return {
            "assistants": [
                {"assistant": name, **{field: settings[field] for field in shown}}
                for name, settings in sorted(self._settings.items())
            ],
            "changes": self._changes,
            "budget": {n: self._counts[n] for n in ("turns", "calls", "most_calls", "spent", "exceeded")},
            **{name: self._counts[name] for name in ("stops", "erased_entries", "failed_verifications")},
            "acts": {kind.replace(".", "_"): self._acts[kind] for kind in _ACTS},
        }


def _settings(facts: Facts) -> Json:
    binding = facts["binding"] if isinstance(facts.get("binding"), dict) else {}
    return {
        "mode": code(facts, "mode"),
        "stopped": flag(facts, "stopped"),
        "forbid_unscreened_flips": flag(facts, "forbid_unscreened_flips"),
        "operators": codes(facts, "operators"),
        **{name: count(facts, name) for name in _LIMITS},
        **{name: code(binding, name) for name in _BOUND},
    }
