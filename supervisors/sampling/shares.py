"""A count with its denominator, which states a rate only when there is enough to go on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gateway.engine.bounds import interval
from reports.figures.rates import FEWEST


@dataclass(frozen=True)
class Share:
    count: int
    n: int

    @property
    def is_stated(self) -> bool:
        return self.n >= FEWEST

    @property
    def rate(self) -> float:
        return self.count / self.n

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The exact two-sided 95% interval."""
        return interval(self.count, self.n)

    def as_json(self) -> dict[str, Any]:
        figures = [round(figure, 4) for figure in (self.rate, *self.bounds)] if self.is_stated else [None] * 3
        return {"count": self.count, "n": self.n, **dict(zip(("rate", "low", "high"), figures, strict=True))}
