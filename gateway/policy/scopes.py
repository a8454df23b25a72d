"""What a question is about, and whether a clause reaches it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

DIMENSIONS = ("topic", "product", "channel", "jurisdiction", "customer_group", "vulnerable")

# A label for each dimension that is known. One that is left out is unknown, which is not "any".
Situation = Mapping[str, str]


@dataclass(frozen=True)
class Scope:
    """The labels that it allows, by dimension. A dimension that is left out allows any."""

    labels: Mapping[str, frozenset[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, **labels: str | list[str]) -> "Scope":
        return cls({name: frozenset([v] if isinstance(v, str) else v) for name, v in labels.items()})

    def excludes(self, situation: Situation) -> bool:
        return any(name in situation and situation[name] not in self.labels[name] for name in self.labels)

    def unknowns(self, situation: Situation) -> tuple[str, ...]:
        """What it would take to be sure that the situation lies inside."""
        return tuple(name for name in DIMENSIONS if name in self.labels and name not in situation)
