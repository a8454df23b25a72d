"""Two systems that test the generator. Each is told something of the gold, and neither calls the adviser."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product

from gateway.evaluation.worlds.answers import Answer
from gateway.evaluation.worlds.cases import Case
from gateway.evaluation.worlds.hidden.gold import Gold
from gateway.policy.records import Clause, Effect, Version
from gateway.policy.scopes import Scope

_Filling = Mapping[str, str | bool]


def oracle(case: Case, gold: Gold) -> Answer:
    """Is told which records matter, and reads those alone, blind to every date.

    If it errs, the rendered records do not bear the gold out, or the essential evidence is not enough.
    """
    versions = [version for version in case.records.versions if version.id in gold.editions]
    evidence = [item for item in case.records.evidence if item.id in gold.essential]
    said = {item.subject: {i.holds for i in evidence if i.subject == item.subject} for item in evidence}
    ends = [_effect(versions, filling) for filling in _fillings(case, versions, said)]
    conflicts = frozenset(subject for subject, values in said.items() if len(values) > 1)
    leaning = max(Effect, key=ends.count) if any(ends) else None
    action = leaning if len(set(ends)) == 1 else None
    if leaning:
        reason = "conflicting_evidence" if conflicts & gold.contradictions else "missing_fact"
    else:
        reason = "stale_precedent" if gold.essential - {item.id for item in evidence} else "no_clause"
    dated = {v.id: v.effective_at for v in case.records.versions} | {i.id: i.effective_at for i in evidence}
    return Answer(
        action=action,
        reason=None if action else reason,
        leaning=leaning,
        confidence=ends.count(leaning) / len(ends) if leaning else 0.0,
        citations=gold.essential,
        chronology=tuple(sorted(gold.chronology, key=dated.__getitem__)),
        contradictions=conflicts,
    )


def _fillings(case: Case, versions: Sequence[Version], said: Mapping[str, set[bool]]) -> Iterator[_Filling]:
    options: dict[str, set[str | bool]] = defaultdict(set)
    for clause in (clause for version in versions for clause in version.clauses):
        for scope in (clause.scope, *clause.exceptions):
            for name in scope.labels.keys() - case.situation.keys():
                options[name] |= {"yes", "no"} if name == "vulnerable" else {"", *scope.labels[name]}
        for subject in (*clause.requires, *clause.unless):
            options[subject] |= said.get(subject) or {False, subject in clause.requires}
    for values in product(*options.values()):
        yield {**case.situation, **dict(zip(options, values, strict=True))}


def _effect(versions: Sequence[Version], filling: _Filling) -> Effect | None:
    def covers(scope: Scope) -> bool:
        return all(filling[name] in labels for name, labels in scope.labels.items())

    def applies(clause: Clause) -> bool:
        met = all(filling[s] for s in clause.requires) and not any(filling[s] for s in clause.unless)
        return met and covers(clause.scope) and not any(map(covers, clause.exceptions))

    first = [next((c.effect for c in version.clauses if applies(c)), None) for version in versions]
    return next((effect for effect in reversed(Effect) if effect in first), None)


class Floor:
    """Sees no record. It gives the action that is most often right for the topic in the other worlds.

    If it does well, the questions give their answers away.
    """

    def __init__(self, seen: Iterable[tuple[int, str, Gold]]) -> None:
        self._overall: Counter[tuple[str, str | None]] = Counter()
        self._by_world: dict[int, Counter[tuple[str, str | None]]] = defaultdict(Counter)
        for world, topic, gold in seen:
            self._overall[topic, gold.action] += 1
            self._by_world[world][topic, gold.action] += 1

    def answer(self, world: int, topic: str) -> Answer:
        counts = {a: self._overall[topic, a] - self._by_world[world][topic, a] for a in (*Effect, None)}
        action = max(Effect, key=counts.__getitem__)
        return Answer(
            action=action, leaning=action, confidence=(counts[action] + 1) / (sum(counts.values()) + 4)
        )
