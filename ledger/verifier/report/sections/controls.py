"""Settings and their changes, call budgets, and acts on the log itself."""

from ..entries import Entry, Facts, Json
from .base import Log, Section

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
_SHOWN = ("model", "mode", "stopped", "max_oracle_calls", "max_depth")


class Controls(Section):
    kinds = ("turn", "assistant.configured", "log.verified", *_ACTS)

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self._settings: dict[str, Json] = {}
        self._changes: list[Json] = []
        self._budget = dict.fromkeys(("turns", "calls", "most_calls", "spent", "exceeded"), 0)
        self._acts = dict.fromkeys(_ACTS, 0)
        self._erased = self._failed = 0

    def read(self, entry: Entry) -> None:
        if entry.kind == "turn":
            self._spend(entry)
        elif entry.kind == "assistant.configured":
            self._configure(entry)
        elif entry.time not in self.log.period:
            return
        elif entry.kind == "log.verified":
            self._failed += not entry.facts.flag("ok")
        else:
            self._acts[entry.kind] += 1
            self._erased += len(entry.facts.items("entries")) if entry.kind == "text.erased" else 0

    def _spend(self, turn: Entry) -> None:
        facts, budget = turn.facts, self._budget
        calls, allowed = facts.number("calls"), facts.number("budget")
        if calls is None or allowed is None or facts.code("source") != "gateway" or not self.log.owns(turn):
            return
        budget["turns"] += 1
        budget["calls"] += calls
        budget["most_calls"] = max(budget["most_calls"], calls)
        budget["spent"] += facts.code("reason") == "budget_exhausted"
        budget["exceeded"] += calls > allowed and facts.code("reason") != "interrupted"

    def _configure(self, entry: Entry) -> None:
        if not self.log.period.precedes_to(entry.time):
            return
        assistant, new = entry.facts.code("assistant"), _settings(entry.facts)
        old = self._settings.get(assistant, new)
        self._settings[assistant] = new
        if entry.time in self.log.period:
            where = {"index": entry.index, "time": entry.time, "assistant": assistant}
            self._changes += [
                where | {"setting": name, "before": old[name], "after": value}
                for name, value in new.items()
                if value != old[name]
            ]

    def figures(self) -> Json:
        controls = {
            "assistants": [
                {"assistant": assistant} | {name: self._settings[assistant][name] for name in _SHOWN}
                for assistant in sorted(self._settings)
            ],
            "changes": self._changes,
            "stops": sum(change["setting"] == "stopped" and change["after"] for change in self._changes),
            "budget": self._budget,
            "erased_entries": self._erased,
            "failed_verifications": self._failed,
            "acts": {kind.replace(".", "_"): count for kind, count in self._acts.items()},
        }
        return {"controls": controls}


def _settings(facts: Facts) -> Json:
    return {
        "mode": facts.code("mode"),
        **{name: facts.flag(name) for name in ("stopped", "forbid_unscreened_flips")},
        "operators": facts.codes("operators"),
        **{name: facts.count(name) for name in _LIMITS},
        **{name: facts.inner("binding").code(name) for name in _BOUND},
    }
