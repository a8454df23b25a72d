"""Draws a world: rule books that are revised, facts that change, unreliable reports, and fallible officers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from uuid import UUID

from gateway.evaluation.worlds.hidden.vocabulary import DIMENSIONS, PRODUCTS, draw_question, labels_for
from gateway.evaluation.worlds.hidden.world import (
    ACTIONS,
    DAYS,
    Decision,
    Edition,
    Fact,
    Reach,
    Report,
    Rule,
    World,
)

TOPICS = 6
# It reaches across topics, so that two books often speak at once.
CONDUCT = "conduct"
WRONG_DECISIONS = 0.2


def draw_world(rng: Random, number: int) -> World:
    """The first topic never has a book of its own, and the second's is withdrawn."""
    topics = tuple(rng.sample(sorted(PRODUCTS), TOPICS))
    editions = [e for topic in topics[1:] for e in _history(rng, topic, topics, withdrawn=topic == topics[1])]
    editions += _history(rng, CONDUCT, topics, withdrawn=False)
    facts = tuple(fact for topic in topics[1:] for fact in _facts(rng, topic))
    # Shuffled, so that an id says nothing of a report's date or worth.
    names = (f"e{n}" for n in rng.sample(range(1000, 10_000), 1000))
    reports = [report for fact in facts for report in _reports(rng, fact, names)]
    world = World(number, topics, _by_filing(editions), facts, tuple(sorted(reports, key=lambda r: r.filed)))
    return replace(world, decisions=tuple(d for topic in topics for d in _decisions(rng, world, topic)))


def degraded(world: World, rng: Random, kept: float, corrupted: float) -> World:
    """With a share of its decisions kept, and a share of those changed to a wrong action, unmarked."""
    decisions = []
    for decision in world.decisions:
        keep, corrupt, choice = rng.random(), rng.random(), rng.randrange(2)
        if corrupt < corrupted:
            right = world.right_action(decision.question) or decision.action
            decision = replace(decision, action=[action for action in ACTIONS if action != right][choice])
        if keep < kept:
            decisions.append(decision)
    return replace(world, decisions=tuple(decisions))


def _by_filing(editions: Sequence[Edition]) -> tuple[Edition, ...]:
    return tuple(sorted(editions, key=lambda edition: (edition.filed, edition.number)))


def _another(rng: Random, action: str | None) -> str:
    return rng.choice([other for other in ACTIONS if other != action])


def _history(rng: Random, book: str, topics: Sequence[str], *, withdrawn: bool) -> Iterator[Edition]:
    def draw() -> list[Rule]:
        return _conduct_rules(rng, topics) if book == CONDUCT else _topic_rules(rng, book)

    rules, first = draw(), rng.choice([0, 0, rng.randrange(60)])
    yield Edition(book, 1, first, 0, _named(rules))
    filings = sorted(rng.sample(range(90, DAYS - 60), rng.randint(1, 2 if withdrawn else 4)))
    for number, filed in enumerate(filings, 2):
        # At once, with notice, or backdated. Either of the last two may cross another edition's start.
        starts = filed + rng.choice([0, rng.randint(7, 80), -rng.randint(7, 80)])
        rules = [] if withdrawn and filed == filings[-1] else _revised(rng, rules, draw())
        yield Edition(book, number, starts, filed, _named(rules))


def _named(rules: Sequence[Rule]) -> tuple[Rule, ...]:
    return tuple(replace(rule, name=f"c{place}") for place, rule in enumerate(rules, 1))


def _revised(rng: Random, rules: Sequence[Rule], fresh: list[Rule]) -> list[Rule]:
    revised, at, kind = list(rules), rng.randrange(len(rules)), rng.random()
    if kind < 0.4:
        return fresh
    if kind < 0.7:
        revised[at] = replace(rules[at], action=_another(rng, rules[at].action))
    elif kind < 0.85:
        revised.insert(rng.randint(0, at), fresh[0])
    elif kind < 0.95:
        revised.insert(0, revised.pop(at))
    return revised


def _limits(rng: Random, topic: str, dimensions: Sequence[str] = DIMENSIONS) -> Reach:
    limits = {}
    for dimension in rng.sample(dimensions, rng.choice([1, 1, 2])):
        labels = labels_for(dimension, topic)
        limits[dimension] = tuple(sorted(rng.sample(labels, rng.randint(1, len(labels) - 1))))
    return limits


def _topic_rules(rng: Random, topic: str) -> list[Rule]:
    """Special cases, a main rule with conditions and exceptions, and most often a rule for the rest."""

    def some(share: float, *kinds: str) -> tuple[str, ...]:
        return tuple(f"{topic}-{kind}" for kind in kinds if rng.random() < share)

    whole = {"topic": (topic,)}
    rules = [
        Rule(
            "",
            rng.choice(ACTIONS),
            {**whole, **_limits(rng, topic)},
            (_limits(rng, topic),) if rng.random() < 0.3 else (),
            some(0.2, "permission", "review"),
            some(0.15, "withdrawal"),
        )
        for _ in range(rng.choice([0, 1, 1, 2]))
    ]
    action = rng.choice(["permit", "permit", "permit", "refer"])
    carve_outs = tuple(_limits(rng, topic) for _ in range(rng.choice([0, 1, 1, 2])))
    needs = some(0.75, "permission") + some(0.2, "review")
    rules.append(Rule("", action, whole, carve_outs, needs, some(0.5, "withdrawal")))
    if rng.random() < 0.85:
        rules.append(Rule("", rng.choice(ACTIONS[ACTIONS.index(action) + 1 :]), whole))
    return rules


def _conduct_rules(rng: Random, topics: Sequence[str]) -> list[Rule]:
    def reach(limits: Reach) -> Reach:
        return {"topic": tuple(sorted(rng.sample(topics, rng.randint(1, 4)))), **limits}

    elsewhere = _limits(rng, topics[0], ("channel", "customer_group"))
    return [
        Rule("", "prohibit", reach({"jurisdiction": (rng.choice(["us", "ie"]),)}), (elsewhere,)),
        Rule("", "refer", reach({"vulnerable": ("yes",)})),
    ]


def _facts(rng: Random, topic: str) -> Iterator[Fact]:
    """No rule names the last, which is there to be mistaken for the first."""
    for kind, share in (
        ("permission", 0.6),
        ("withdrawal", 0.15),
        ("review", 0.7),
        ("permission-overseas", 0.5),
    ):
        turns = sorted(rng.sample(range(40, DAYS - 40), rng.randint(kind == "permission", 2)))
        yield Fact(f"{topic}-{kind}", topic, rng.random() < share, tuple(turns))


def _reports(rng: Random, fact: Fact, names: Iterator[str]) -> Iterator[Report]:
    def report(says: bool, source: str, starts: int, filed: int, lapses: int | None = None) -> Report:
        demands = rng.choice(["permit", *ACTIONS]) if rng.random() < 0.15 else None
        return Report(next(names), fact, says, source, starts, max(filed, 0), lapses, demands=demands)

    sources = ["register", "compliance"][: rng.choice([1, 1, 2])]
    for starts in (0, *fact.turns):
        for source in sources:
            if rng.random() < 0.9:
                delay = rng.randint(15, 120) if rng.random() < 0.35 else rng.randint(-20, 1)
                lapses = starts + rng.randint(60, 300) if rng.random() < 0.15 else None
                yield report(fact.on(starts), source, starts, starts + delay, lapses)
    if rng.random() < 0.5:
        starts = rng.randrange(DAYS - 60)
        lapses = rng.choice([None, starts + rng.randint(30, 150)])
        source = rng.choice(["auditor", "auditor", "auditor", *sources])
        false = report(not fact.on(starts), source, starts, starts + rng.randint(0, 10), lapses)
        yield false
        if lapses is None or rng.random() < 0.4:
            filed = false.filed + rng.randint(10, 90)
            correction = report(not false.says, source, starts, filed, starts + 150)
            yield replace(correction, corrects=false.name)


def _decisions(rng: Random, world: World, topic: str) -> Iterator[Decision]:
    # What officers tend to do where no rule holds.
    custom = rng.choice(ACTIONS)
    for _ in range(rng.choice([3, 10, 20, 30])):
        question = draw_question(rng, topic, rng.randrange(DAYS - 30), 0.25)
        right = world.right_action(question) or custom
        action = _another(rng, right) if rng.random() < WRONG_DECISIONS else right
        filed = question.asked + rng.randint(0, 10)
        marks: list[tuple[int, str]] = []
        if rng.random() < (0.06 if action == right else 0.45):
            marks.append((filed + rng.randint(0, 120), rng.choice(["overturned", "overturned", "one_off"])))
            if action == right and rng.random() < 0.5:
                marks.append((marks[0][0] + rng.randint(1, 60), "good"))
        bulk = _uuid(rng) if rng.random() < 0.05 else None
        for _ in range(rng.randint(2, 5) if bulk else 1):
            yield Decision(_uuid(rng), question, action, filed, tuple(marks), bulk)


def _uuid(rng: Random) -> str:
    return str(UUID(int=rng.getrandbits(128), version=4))
