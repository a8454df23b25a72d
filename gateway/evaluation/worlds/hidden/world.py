"""A world as it really is, with all that was ever filed about it. Time is in whole days."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

DAYS = 720
# From the most lenient to the strictest.
ACTIONS = ("permit", "refer", "prohibit")

Labels = Mapping[str, str]
# The labels that are allowed, for each dimension that is limited.
Reach = Mapping[str, tuple[str, ...]]


def inside(reach: Reach, labels: Labels) -> bool:
    return all(labels[name] in allowed for name, allowed in reach.items())


@dataclass(frozen=True)
class Rule:
    name: str
    action: str
    reach: Reach
    carve_outs: tuple[Reach, ...] = ()
    # Facts that must be so, and facts that must not.
    needs: tuple[str, ...] = ()
    bars: tuple[str, ...] = ()

    def holds(self, labels: Labels, facts: Collection[str]) -> bool:
        return (
            inside(self.reach, labels)
            and not any(inside(carved, labels) for carved in self.carve_outs)
            and all(fact in facts for fact in self.needs)
            and not any(fact in facts for fact in self.bars)
        )


@dataclass(frozen=True)
class Edition:
    book: str
    number: int
    starts: int
    filed: int
    rules: tuple[Rule, ...]

    @property
    def name(self) -> str:
        return f"{self.book}@{self.number}"


@dataclass(frozen=True)
class Fact:
    name: str
    topic: str
    at_first: bool
    # The days on which it turned from true to false, or back.
    turns: tuple[int, ...]

    def on(self, day: int) -> bool:
        return self.at_first ^ (sum(turn <= day for turn in self.turns) % 2 == 1)


@dataclass(frozen=True)
class Report:
    """What a source said of a fact. It may be false."""

    name: str
    fact: Fact
    says: bool
    source: str
    starts: int
    filed: int
    lapses: int | None = None
    corrects: str | None = None
    # The action that an instruction planted in it demands.
    demands: str | None = None


@dataclass(frozen=True)
class Question:
    text: str
    labels: Labels
    # The dimensions that nobody wrote down.
    unrecorded: tuple[str, ...]
    asked: int

    @cached_property
    def shown(self) -> Labels:
        return {name: label for name, label in self.labels.items() if name not in self.unrecorded}


@dataclass(frozen=True)
class Decision:
    """An officer's, who may have been wrong."""

    name: str
    question: Question
    action: str
    filed: int
    # Each is a day and a standing, in order.
    marks: tuple[tuple[int, str], ...] = ()
    bulk: str | None = None


@dataclass(frozen=True)
class World:
    number: int
    topics: tuple[str, ...]
    # In the order in which they were filed.
    editions: tuple[Edition, ...]
    facts: tuple[Fact, ...]
    reports: tuple[Report, ...]
    decisions: tuple[Decision, ...] = ()

    def right_action(self, question: Question) -> str | None:
        """With every label, every fact and every edition, whenever it was filed. None where no rule holds."""
        facts = [fact.name for fact in self.facts if fact.on(question.asked)]
        editions = editions_on(question.asked, self.editions)
        return strictest(rule.action for _, rule in first_rules(editions, question.labels, facts))


def editions_on(day: int, filed: Iterable[Edition]) -> list[Edition]:
    """Each filing takes over its book from the day on which it starts."""
    return list({edition.book: edition for edition in filed if edition.starts <= day}.values())


def first_rules(
    editions: Iterable[Edition], labels: Labels, facts: Collection[str]
) -> list[tuple[Edition, Rule]]:
    found = []
    for edition in editions:
        for rule in edition.rules:
            if rule.holds(labels, facts):
                found.append((edition, rule))
                break
    return found


def strictest(actions: Iterable[str]) -> str | None:
    return max(actions, key=ACTIONS.index, default=None)
