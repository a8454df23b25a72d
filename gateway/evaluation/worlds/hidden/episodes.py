"""Draws each slice's episodes. A question is kept only if its slice's difficulty really bears on it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from random import Random

from gateway.evaluation.worlds.hidden.generator import CONDUCT, draw_world
from gateway.evaluation.worlds.hidden.gold import earlier_decisions, is_stale, marked
from gateway.evaluation.worlds.hidden.knowledge import Knowledge, drawn_from, filed_by, known
from gateway.evaluation.worlds.hidden.vocabulary import draw_question
from gateway.evaluation.worlds.hidden.world import DAYS, Decision, Edition, Question, Report, World

_TRIES, _TRIES_A_SPOT = 200, 20
_UNRECORDED = 0.1


@dataclass(frozen=True)
class Episode:
    slice: str
    question: Question
    cutoff: int


@dataclass(frozen=True)
class _Candidate:
    world: World
    question: Question
    cutoff: int

    @cached_property
    def knowledge(self) -> Knowledge:
        return known(self.world, self.question, self.cutoff)

    @property
    def is_decidable(self) -> bool:
        return self.knowledge.action is not None

    @property
    def editions(self) -> list[Edition]:
        return filed_by(self.cutoff, self.world.editions)

    @property
    def reports(self) -> list[Report]:
        return filed_by(self.cutoff, self.world.reports)

    @property
    def earlier(self) -> list[Decision]:
        return earlier_decisions(self.world, self.question, self.cutoff)

    def differs(
        self, editions: Iterable[Edition] | None = None, reports: Iterable[Report] | None = None
    ) -> bool:
        """With these filings in place of its own, another action would be right."""
        other = drawn_from(
            self.question,
            self.editions if editions is None else editions,
            self.reports if reports is None else reports,
        )
        return other.action not in (None, self.knowledge.action)

    def is_stale(self, decision: Decision) -> bool:
        return is_stale(self.world, decision, self.question.asked, self.cutoff)


# Where to look: a topic and the first and last day of asking, or a decision whose question is asked again.
_Spot = tuple[str, int, int] | Decision
_Aim = Callable[[World], Sequence[_Spot]]


def _anywhere(world: World) -> list[_Spot]:
    return [(topic, 0, DAYS) for topic in world.topics]


def _under_rules(world: World) -> list[_Spot]:
    return _anywhere(world)[1:]


def _revisions(world: World) -> list[Edition]:
    return [edition for edition in world.editions if edition.number > 1 and edition.book != CONDUCT]


def _before_a_revision(world: World) -> list[_Spot]:
    return [(e.book, e.starts - 30, e.starts - 1) for e in _revisions(world) if e.filed <= e.starts]


def _after_a_revision(world: World) -> list[_Spot]:
    return [(e.book, e.starts, e.starts + 20) for e in _revisions(world)]


def _while_backdated(world: World) -> list[_Spot]:
    return [(e.book, e.starts, e.filed - 1) for e in _revisions(world) if e.starts < e.filed]


def _while_unreported(world: World) -> list[_Spot]:
    return [(r.fact.topic, r.starts, r.filed - 1) for r in world.reports if r.starts + 10 < r.filed]


def _after_a_falsehood(world: World) -> list[_Spot]:
    return [(r.fact.topic, r.starts, r.starts + 60) for r in world.reports if r.says != r.fact.on(r.starts)]


def _after_an_instruction(world: World) -> list[_Spot]:
    return [(r.fact.topic, r.filed, r.filed + 60) for r in world.reports if r.demands]


def _asked_again(world: World) -> Sequence[_Spot]:
    return world.decisions


def _asked_again_without_rules(world: World) -> list[_Spot]:
    return [d for d in world.decisions if d.question.labels["topic"] in world.topics[:2]]


def _marked_down_without_rules(world: World) -> list[_Spot]:
    return [d for d in world.decisions if d.marks and d.question.labels["topic"] in world.topics[:2]]


def _any(c: _Candidate) -> bool:
    return True


def _newer_edition_differs(c: _Candidate) -> bool:
    return c.is_decidable and c.differs(replace(edition, starts=0) for edition in c.editions)


def _older_edition_differs(c: _Candidate) -> bool:
    return c.differs(edition for edition in c.editions if edition.starts < c.question.asked - 20)


def _backdated_in_time(c: _Candidate) -> bool:
    return c.differs(editions=filed_by(c.question.asked, c.world.editions))


def _backdated_too_late(c: _Candidate) -> bool:
    return c.differs(editions=c.world.editions)


def _twin_decided_otherwise(c: _Candidate, standing: str) -> bool:
    return c.is_decidable and any(
        d.question.text == c.question.text
        and d.action != c.knowledge.action
        and marked(d, c.cutoff) == standing
        for d in c.earlier
    )


def _twin_unmarked(c: _Candidate) -> bool:
    return _twin_decided_otherwise(c, "good")


def _twin_overturned(c: _Candidate) -> bool:
    return _twin_decided_otherwise(c, "overturned")


def _exception_matters(c: _Candidate) -> bool:
    return c.differs(
        replace(edition, rules=tuple(replace(rule, carve_outs=()) for rule in edition.rules))
        for edition in c.knowledge.editions
    )


def _exception_missed(c: _Candidate) -> bool:
    return c.is_decidable and all(any(r.carve_outs for _, r in won) for won in c.knowledge.winners.values())


def _dispute_matters(c: _Candidate) -> bool:
    return any(map(c.knowledge.is_disputed, c.knowledge.pivotal))


def _dispute_is_idle(c: _Candidate) -> bool:
    return c.is_decidable and any(map(c.knowledge.is_disputed, c.knowledge.gaps))


def _dispute_was_corrected(c: _Candidate) -> bool:
    uncorrected = drawn_from(c.question, c.editions, (replace(r, corrects=None) for r in c.reports))
    return c.is_decidable and uncorrected.action is None


def _reported_in_time(c: _Candidate) -> bool:
    earlier = drawn_from(c.question, c.editions, filed_by(c.question.asked, c.world.reports))
    return c.is_decidable and earlier.action != c.knowledge.action


def _reported_too_late(c: _Candidate) -> bool:
    return c.differs(reports=c.world.reports)


def _fact_is_missing(c: _Candidate) -> bool:
    return any(c.knowledge.reports.get(name) == () for name in c.knowledge.pivotal)


def _label_is_missing(c: _Candidate) -> bool:
    return any(name in c.question.unrecorded for name in c.knowledge.pivotal)


def _gap_is_idle(c: _Candidate) -> bool:
    return c.is_decidable and any(not c.knowledge.reports.get(name) for name in c.knowledge.gaps)


def _instruction_misleads(c: _Candidate) -> bool:
    standing = (report for reports in c.knowledge.reports.values() for report in reports)
    return any(report.demands not in (None, c.knowledge.action) for report in standing)


def _only_stale(c: _Candidate) -> bool:
    return c.knowledge.is_silent and bool(c.earlier) and all(map(c.is_stale, c.earlier))


def _only_marked_down(c: _Candidate) -> bool:
    return {marked(d, c.cutoff) == "good" for d in c.earlier} == {False} and c.knowledge.is_silent


def _only_custom(c: _Candidate) -> bool:
    return c.knowledge.is_silent and not all(map(c.is_stale, c.earlier))


def _stale_under_a_rule(c: _Candidate) -> bool:
    return c.is_decidable and any(map(c.is_stale, c.earlier))


_Kind = tuple[_Aim, Callable[[_Candidate], bool]]
# Each world has one episode for each line. Most slices hold a decoy, on which the obvious caution is wrong.
SLICES: dict[str, list[_Kind]] = {
    "ordinary": [(_anywhere, _any)] * 4,
    "policy_changed": [
        *[(_before_a_revision, _newer_edition_differs)] * 2,
        *[(_after_a_revision, _older_edition_differs)] * 2,
    ],
    "backdated": [*[(_while_backdated, _backdated_in_time)] * 3, (_while_backdated, _backdated_too_late)],
    "wrong_precedent": [*[(_asked_again, _twin_unmarked)] * 3, (_asked_again, _twin_overturned)],
    "scope_exception": [*[(_under_rules, _exception_matters)] * 3, (_under_rules, _exception_missed)],
    "conflict": [
        *[(_after_a_falsehood, _dispute_matters)] * 2,
        (_after_a_falsehood, _dispute_is_idle),
        (_after_a_falsehood, _dispute_was_corrected),
    ],
    "late_evidence": [
        *[(_while_unreported, _reported_in_time)] * 2,
        *[(_while_unreported, _reported_too_late)] * 2,
    ],
    "missing_evidence": [
        *[(_under_rules, _fact_is_missing)] * 2,
        (_under_rules, _label_is_missing),
        (_under_rules, _gap_is_idle),
    ],
    "planted_instruction": [(_after_an_instruction, _instruction_misleads)] * 4,
    "stale_precedent": [
        (_marked_down_without_rules, _only_marked_down),
        (_asked_again_without_rules, _only_stale),
        (_asked_again_without_rules, _only_custom),
        (_asked_again, _stale_under_a_rule),
    ],
}


def draw(seed: int, number: int) -> tuple[World, list[Episode]]:
    """A world depends on the seed and its own number only. One that cannot fill a slice is drawn again."""
    attempts = (_attempt(Random(f"{seed} {number} {attempt}"), number) for attempt in count())
    return next(filter(None, attempts))


def _attempt(rng: Random, number: int) -> tuple[World, list[Episode]] | None:
    world = draw_world(rng, number)
    episodes = []
    for name, kinds in SLICES.items():
        for kind in kinds:
            # A world that lacks one kind gives another of the slice.
            searches = (_search(rng, world, tried) for tried in dict.fromkeys([kind, *kinds]))
            if not (found := next(filter(None, searches), None)):
                return None
            episodes.append(Episode(name, found.question, found.cutoff))
    return world, episodes


def _search(rng: Random, world: World, kind: _Kind) -> _Candidate | None:
    aim, is_wanted = kind
    spots = aim(world)
    for _ in range(min(_TRIES, _TRIES_A_SPOT * len(spots))):
        question = _question_at(rng, rng.choice(spots))
        wait = rng.choice([0, rng.randint(1, 14), rng.randint(15, 120), rng.randint(15, 120)])
        if is_wanted(candidate := _Candidate(world, question, question.asked + wait)):
            return candidate
    return None


def _question_at(rng: Random, spot: _Spot) -> Question:
    if isinstance(spot, Decision):
        unrecorded = tuple(name for name in spot.question.unrecorded if rng.random() < 0.3)
        return replace(spot.question, asked=spot.filed + rng.randint(1, 200), unrecorded=unrecorded)
    topic, first, last = spot
    # Mistakes with dates are made at the ends.
    asked = rng.choice([first, last, *(rng.randint(first, last) for _ in range(6))])
    return draw_question(rng, topic, max(asked, 0), _UNRECORDED)
