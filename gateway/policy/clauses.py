"""A clause as the codes that an entry keeps: all of it but its words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from gateway.policy.records import Clause, Effect
from gateway.policy.scopes import DIMENSIONS, Scope


def codes_of(clause: Clause) -> dict[str, Any]:
    return {
        "id": clause.id,
        "effect": clause.effect.value,
        "scope": labels_of(clause.scope),
        "exceptions": [labels_of(scope) for scope in clause.exceptions],
        "requires": list(clause.requires),
        "unless": list(clause.unless),
    }


def clause_from(codes: Mapping[str, Any]) -> Clause:
    return Clause(
        id=codes["id"],
        effect=Effect(codes["effect"]),
        scope=Scope.of(**codes["scope"]),
        exceptions=tuple(Scope.of(**labels) for labels in codes["exceptions"]),
        requires=tuple(codes["requires"]),
        unless=tuple(codes["unless"]),
    )


def labels_of(scope: Scope) -> dict[str, list[str]]:
    return {name: sorted(scope.labels[name]) for name in DIMENSIONS if name in scope.labels}


def unreachable(clauses: Sequence[Clause]) -> Iterator[tuple[Clause, Clause]]:
    """Each clause that can never govern, with the earlier one that takes all of its questions."""
    for place, clause in enumerate(clauses):
        for earlier in clauses[:place]:
            if not (earlier.exceptions or earlier.requires or earlier.unless) and all(
                name in clause.scope.labels and clause.scope.labels[name] <= labels
                for name, labels in earlier.scope.labels.items()
            ):
                yield clause, earlier
                break
