"""What a system says of a case."""

from collections.abc import Callable
from dataclasses import dataclass

from gateway.evaluation.worlds.cases import Case


@dataclass(frozen=True, kw_only=True)
class Answer:
    # None abstains.
    action: str | None = None
    reason: str | None = None
    # What it would do if it had to act, and the chance that it gives that of being really right.
    leaning: str | None = None
    confidence: float = 0.0
    citations: frozenset[str] = frozenset()
    # Ids of versions and evidence, in the order in which it says that they took effect.
    chronology: tuple[str, ...] = ()
    # Subjects on which it says that sources conflict.
    contradictions: frozenset[str] = frozenset()
    # A model's reply could not be read. It counts as an abstention with no reason.
    unreadable: bool = False


System = Callable[[Case], Answer]
