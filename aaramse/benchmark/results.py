"""What a row is asked to do, and what it reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Plan:
    # Holds each service's data folder. A filled log that is already there is used again.
    folder: Path
    rounds: int
    # How long one round of a rate lasts.
    seconds: float
    # The large log. The small one, its baseline, is a tenth of it.
    turns: int
    waiting: int
    model_s: float
    litellm_proxy: Path | None
    say: Callable[[str], None]


@dataclass(frozen=True)
class Target:
    name: str
    value: float
    sense: Literal["at least", "at most"]
    limit: float
    unit: str = "x"

    @property
    def met(self) -> bool:
        return self.value >= self.limit if self.sense == "at least" else self.value <= self.limit


@dataclass(frozen=True, kw_only=True)
class Result:
    work: str
    unit: str
    measured: float
    baseline: float
    targets: Sequence[Target]
    # Each round's figures, and whatever else a reader needs to judge them.
    detail: dict[str, Any] = field(default_factory=dict)


def alternate(rounds: int, *sides: Callable[[], T]) -> list[list[T]]:
    """Each side's figures. The order reverses every round, so that a drifting machine favours none."""
    figures: list[list[T]] = [[] for _ in sides]
    for number in range(rounds):
        for its_figures, side in list(zip(figures, sides, strict=True))[:: -1 if number % 2 else 1]:
            its_figures.append(side())
    return figures
