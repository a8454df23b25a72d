"""Holds the tallies that pages show to the log. They belong to higher layers, so the wiring supplies them."""

from collections.abc import Callable, Sequence
from typing import Protocol

from ledger.access.models import Firm
from ledger.proofs.leaves import Leaf


class Audit(Protocol):
    """One tally, through one full pass. It is made before the pass reads the head, and in the firm's scope."""

    # Completes "The tally of ...".
    name: str

    def read(self, leaves: Sequence[Leaf]) -> None:
        """Given each run of verified leaves, in order."""

    def holds(self) -> bool:
        """Asked in the firm's scope, once everything else has been found sound."""

    def mend(self) -> None:
        """A tally is only a cache, so one that does not hold is replaced. In the firm's scope."""


audits: list[Callable[[Firm], Audit]] = []
