"""What the filings at a cutoff allow, found by trying every way in which the gaps in them could be filled."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import TypeVar

from gateway.evaluation.worlds.hidden.vocabulary import labels_for
from gateway.evaluation.worlds.hidden.world import (
    Decision,
    Edition,
    Question,
    Report,
    Rule,
    World,
    editions_on,
    first_rules,
    strictest,
)

# A label for each dimension that is unrecorded, and a truth for each fact.
Filling = tuple[str | bool, ...]
Filed = TypeVar("Filed", Edition, Report, Decision)


@dataclass(frozen=True)
class Knowledge:
    question: Question
    # In force, and cut down to the rules on the question's topic.
    editions: tuple[Edition, ...]
    # By fact, the reports that stand. Every fact that those rules name is here.
    reports: Mapping[str, tuple[Report, ...]]

    @cached_property
    def choices(self) -> dict[str, tuple[str | bool, ...]]:
        """What each unrecorded dimension, and each fact, could be."""
        rules = [rule for edition in self.editions for rule in edition.rules]
        choices: dict[str, tuple[str | bool, ...]] = {}
        for name in self.question.unrecorded:
            # No record lists the labels that exist, so there may be one that no rule has heard of.
            unheard_of = () if name == "vulnerable" else ("another",)
            choices[name] = (*labels_for(name, self.question.labels["topic"]), *unheard_of)
        for fact, reports in self.reports.items():
            # What is needed must be shown. A bar counts only if someone has reported it.
            unreported = (False, True) if any(fact in rule.needs for rule in rules) else (False,)
            choices[fact] = tuple(sorted({report.says for report in reports})) or unreported
        return choices

    @cached_property
    def winners(self) -> dict[Filling, list[tuple[Edition, Rule]]]:
        """For each filling, the rules that decide."""
        found = {}
        for filling in product(*self.choices.values()):
            filled = list(zip(self.choices, filling, strict=True))
            labels = {**self.question.shown, **{name: v for name, v in filled if isinstance(v, str)}}
            first = first_rules(self.editions, labels, [name for name, value in filled if value is True])
            action = strictest(rule.action for _, rule in first)
            found[filling] = [(edition, rule) for edition, rule in first if rule.action == action]
        return found

    @cached_property
    def outcomes(self) -> dict[Filling, str | None]:
        return {filling: rules[0][1].action if rules else None for filling, rules in self.winners.items()}

    @cached_property
    def possible(self) -> frozenset[str | None]:
        return frozenset(self.outcomes.values())

    @property
    def action(self) -> str | None:
        """None unless every filling ends in the same one."""
        return next(iter(self.possible)) if len(self.possible) == 1 else None

    @property
    def is_silent(self) -> bool:
        return self.possible == {None}

    @property
    def gaps(self) -> list[str]:
        return [name for name, values in self.choices.items() if len(values) > 1]

    @cached_property
    def pivotal(self) -> list[str]:
        """The gaps on which, in some filling of the others, the outcome turns."""
        return [
            name
            for at, (name, values) in enumerate(self.choices.items())
            if any(
                self.outcomes[(*filling[:at], values[0], *filling[at + 1 :])] != outcome
                for filling, outcome in self.outcomes.items()
            )
        ]

    def is_disputed(self, name: str) -> bool:
        return len({report.says for report in self.reports.get(name, ())}) > 1

    def without(self, fact: str) -> "Knowledge":
        return replace(self, reports={**self.reports, fact: ()})


def known(world: World, question: Question, cutoff: int) -> Knowledge:
    return drawn_from(question, filed_by(cutoff, world.editions), filed_by(cutoff, world.reports))


def filed_by(cutoff: int, filings: Iterable[Filed]) -> list[Filed]:
    return [filing for filing in filings if filing.filed <= cutoff]


def drawn_from(question: Question, editions: Iterable[Edition], reports: Iterable[Report]) -> Knowledge:
    topic, speaking = question.labels["topic"], []
    for edition in editions_on(question.asked, editions):
        if rules := tuple(rule for rule in edition.rules if topic in rule.reach["topic"]):
            speaking.append(Edition(edition.book, edition.number, edition.starts, edition.filed, rules))
    by_fact: dict[str, list[Report]] = {
        fact: [] for edition in speaking for rule in edition.rules for fact in (*rule.needs, *rule.bars)
    }
    for report in reports:
        if report.fact.name in by_fact:
            by_fact[report.fact.name].append(report)
    standing = {fact: _standing(filed, question.asked) for fact, filed in by_fact.items()}
    return Knowledge(question, tuple(speaking), standing)


def _standing(filed: Sequence[Report], day: int) -> tuple[Report, ...]:
    """A report stands from its start until it lapses, is corrected, or its source says something newer."""
    left = [r for r in filed if not any(other.corrects == r.name for other in filed)]
    return tuple(
        report
        for report in left
        if report.starts <= day
        and not (report.lapses is not None and report.lapses <= day)
        and not any(other.source == report.source and report.starts < other.starts <= day for other in left)
    )
