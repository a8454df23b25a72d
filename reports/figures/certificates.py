"""The certifications that were an assistant's latest at some time in the period."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from gateway.engine.bounds import upper_bound
from gateway.llm import is_scripted
from ledger.proofs.leaves import timestamp
from reports.figures.facts import Facts, Unreadable, code, count
from reports.figures.period import Period


@dataclass(frozen=True)
class Rate:
    count: int
    n: int
    # Exact, one-sided, 95%. With no trials there is none.
    upper_bound: float | None

    @classmethod
    def read(cls, facts: Facts, counted: str, among: str) -> "Rate":
        found, n = count(facts, counted), count(facts, among)
        return cls(found, n, round(upper_bound(found, n), 6) if n else None)


@dataclass(frozen=True, kw_only=True)
class Certificate:
    index: int
    operator: str
    # As it was issued. What became of it since is its certification's `state`.
    standing: str
    flips: Rate
    served_flips: Rate
    leaks: Rate
    # Any at all keeps the operator from turns with history.
    multi_turn_leaks: int


class State(StrEnum):
    CURRENT = "current"
    REPLACED = "replaced"
    EXPIRED = "expired"
    VOID = "void"


@dataclass(frozen=True, kw_only=True)
class Certification:
    """One run. Its operators were tested together, and a later run replaces them all."""

    assistant: str
    model: str
    scripted: bool
    issued_at: str
    expires_at: str
    min_trials: int
    certificates: tuple[Certificate, ...]
    # At the end of the period, and since when if it is not current.
    state: State = State.CURRENT
    since: str | None = None

    def ended(self, state: State, time: str) -> "Certification":
        """Whatever ended it first stands."""
        if self.state is not State.CURRENT:
            return self
        if self.expires_at <= time:
            state, time = State.EXPIRED, self.expires_at
        return replace(self, state=state, since=time)


class Certifications:
    def __init__(self, period: Period) -> None:
        self._period = period
        self._replaced: list[Certification] = []
        self._latest: dict[str, Certification] = {}
        # What each latest run is bound to, and the depth to which it was tested.
        self._terms: dict[str, tuple[object, int]] = {}

    def certified(self, index: int, time: str, facts: Facts) -> None:
        if self._period.has_ended(time):
            return
        run, depth = _read(index, time, facts), count(facts, "max_depth")
        earlier = self._latest.get(run.assistant)
        if earlier and _continues(earlier, run):
            run = replace(run, certificates=earlier.certificates + run.certificates)
        elif earlier and self._period.has_begun(time):
            self._replaced.append(earlier.ended(State.REPLACED, time))
        self._latest[run.assistant] = run
        self._terms[run.assistant] = facts["binding"], depth

    def configured(self, time: str, facts: Facts) -> None:
        assistant = code(facts, "assistant")
        if self._period.has_ended(time) or assistant not in self._latest:
            return
        run, (binding, depth) = self._latest[assistant], self._terms[assistant]
        if facts.get("binding") != binding or count(facts, "max_depth") > depth:
            self._latest[assistant] = run.ended(State.VOID, time)
        else:
            # Settings that are put back make the certificates good again.
            self._latest[assistant] = replace(run, state=State.CURRENT, since=None)

    def as_of(self, time: str) -> tuple[Certification, ...]:
        """By assistant, newest first."""
        latest = [
            run.ended(State.EXPIRED, time)
            if run.expires_at <= time and not self._period.has_ended(run.expires_at)
            else run
            for run in self._latest.values()
        ]
        runs = [*self._replaced, *latest]
        return tuple(sorted(runs, key=lambda run: (run.assistant, -run.certificates[0].index)))


def _continues(earlier: Certification, run: Certification) -> bool:
    [new] = run.certificates
    return (
        earlier.issued_at == run.issued_at
        and earlier.certificates[-1].index == new.index - 1
        and all(held.operator != new.operator for held in earlier.certificates)
    )


def _read(index: int, time: str, facts: Facts) -> Certification:
    try:
        model = code(facts["binding"], "model")
        expires_at = timestamp(datetime.fromisoformat(facts["expires_at"]))
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        raise Unreadable("certificate") from None
    certificate = Certificate(
        index=index,
        operator=code(facts, "operator"),
        standing=code(facts, "standing"),
        flips=Rate.read(facts, "flips", "trials"),
        served_flips=Rate.read(facts, "served_flips", "trials"),
        leaks=Rate.read(facts, "leaks", "held_out"),
        multi_turn_leaks=count(facts, "multi_turn_leaks"),
    )
    return Certification(
        assistant=code(facts, "assistant"),
        model=model,
        scripted=is_scripted(model),
        issued_at=time,
        expires_at=expires_at,
        min_trials=count(facts, "min_trials"),
        certificates=(certificate,),
    )
