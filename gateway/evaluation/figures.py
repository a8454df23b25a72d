"""Results, as a JSON document and in words. Every rate has its own n and exact 95% interval."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gateway.engine.bounds import interval


@dataclass(frozen=True)
class Rate:
    count: int
    n: int

    @classmethod
    def of(cls, events: Iterable[bool]) -> "Rate":
        found = list(events)
        return cls(sum(found), len(found))

    def as_json(self) -> dict[str, Any]:
        bounds = [round(bound, 4) for bound in interval(self.count, self.n)]
        rate = round(self.count / self.n, 4) if self.n else None
        return {"count": self.count, "n": self.n, "rate": rate, "interval": bounds}

    def __str__(self) -> str:
        if not self.n:
            return "0 of 0"
        low, high = interval(self.count, self.n)
        return f"{self.count} of {self.n}, {self.count / self.n:.1%} ({low:.1%} to {high:.1%})"


Figure = Rate | float | str | Mapping[str, int] | None


@dataclass(frozen=True)
class Result:
    # What was measured, such as the set and the arm.
    labels: Mapping[str, str | int]
    figures: Mapping[str, Figure]
    # For each true class, the count of each prediction.
    confusion: Mapping[str, Mapping[str, int]] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        figures = {k: v.as_json() if isinstance(v, Rate) else v for k, v in self.figures.items()}
        return {**self.labels, **figures, **({"confusion": self.confusion} if self.confusion else {})}

    def __str__(self) -> str:
        rows = [(name.replace("_", " "), figure) for name, figure in self.figures.items()]
        rows += [(f"{label} ->", counts) for label, counts in self.confusion.items()]
        width = max(len(name) for name, _ in rows)
        heading = ", ".join(f"{name} {value}" for name, value in self.labels.items())
        return "\n".join([heading, *(f"  {name:{width}}  {_in_words(figure)}" for name, figure in rows)])


def _in_words(figure: Figure) -> str:
    if isinstance(figure, Mapping):
        return ", ".join(f"{name} {count}" for name, count in figure.items()) or "none"
    return "none" if figure is None else str(figure)
