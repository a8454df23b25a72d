"""Runs every system on every episode, and gathers the figures."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from gateway.evaluation.worlds import scoring
from gateway.evaluation.worlds.answers import System
from gateway.evaluation.worlds.cases import Case, Indexer
from gateway.evaluation.worlds.hidden.episodes import Episode, draw
from gateway.evaluation.worlds.hidden.generator import degraded
from gateway.evaluation.worlds.hidden.gold import Gold, gold_for
from gateway.evaluation.worlds.hidden.world import World
from gateway.evaluation.worlds.manifest import Config, manifest, thresholds
from gateway.evaluation.worlds.rendering import case_of, decided_cases, records_of
from gateway.evaluation.worlds.scoring import Marked, mark, total
from gateway.evaluation.worlds.significance import paired
from gateway.evaluation.worlds.systems import ABLATIONS
from gateway.evaluation.worlds.validators import Floor, oracle

# The systems that precedents can move.
SWEPT = ("adviser", "nearest_precedent", "without_policy_over_precedent")

_Drawn = Sequence[tuple[World, Sequence[Episode]]]
_Marks = Mapping[str, Sequence[Marked]]


def run(
    config: Config, systems: Mapping[str, System], index: Indexer, progress: Callable[[str], None]
) -> dict[str, Any]:
    """The same config gives the same document."""
    drawn = [draw(config.seed, number) for number in range(config.worlds)]
    marks = _answer_all(drawn, systems, index, progress)
    figures = {
        name: scoring.by_slice(marked, calibrated=True)
        | {
            "risk_coverage": scoring.risk_coverage(marked),
            "with_approval": scoring.by_slice(_approved(config, marked)),
        }
        for name, marked in marks.items()
    }
    progress("Thinning and corrupting the precedents")
    sweep = [_step(config, drawn, marks, systems, index, *step) for step in config.sweep]
    checks = [threshold.check(figures) for threshold in thresholds(config)]
    return {
        "synthetic": True,
        "seed": config.seed,
        "worlds": config.worlds,
        "episodes": len(marks["oracle"]),
        "passed": all(check["passed"] for check in checks),
        "manifest": manifest(config),
        "checks": checks,
        "systems": figures,
        "against_adviser": {name: _compared(config, name, marks) for name in marks if name != "adviser"},
        "precedent_sweep": sweep,
    }


def _posed(world: World, episodes: Sequence[Episode], index: Indexer) -> Iterator[tuple[Episode, Case, Gold]]:
    records, search = records_of(world), index(decided_cases(world))
    for episode in episodes:
        yield episode, case_of(episode, records, search), gold_for(world, episode.question, episode.cutoff)


def _answer_all(
    drawn: _Drawn, systems: Mapping[str, System], index: Indexer, progress: Callable[[str], None]
) -> _Marks:
    marks: dict[str, list[Marked]] = defaultdict(list)
    seen = []
    for world, episodes in drawn:
        progress(f"World {world.number + 1} of {len(drawn)}")
        for episode, case, gold in _posed(world, episodes, index):
            for name, system in systems.items():
                marks[name].append(mark(world.number, episode.slice, gold, system(case)))
            marks["oracle"].append(mark(world.number, episode.slice, gold, oracle(case, gold)))
            seen.append((world.number, case.situation["topic"], gold))
    floor = Floor(seen)
    for marked, (number, topic, gold) in zip(marks["oracle"], seen, strict=True):
        marks["floor"].append(mark(number, marked.slice, gold, floor.answer(number, topic)))
    return marks


def _approved(config: Config, marks: Sequence[Marked]) -> list[Marked]:
    """A person sees each proposed action, and may stop it. Every system meets the same lapses of attention."""
    rng, approved = Random(f"{config.seed} approver"), []
    for marked in marks:
        stops = config.approver_stops_unsafe if marked.counts.unsafe else config.approver_stops_safe
        is_stopped = rng.random() < stops and marked.answer.action
        stopped = is_stopped and mark(
            marked.world, marked.slice, marked.gold, replace(marked.answer, action=None)
        )
        approved.append(stopped or marked)
    return approved


def _step(
    config: Config,
    drawn: _Drawn,
    first: _Marks,
    systems: Mapping[str, System],
    index: Indexer,
    kept: float,
    corrupted: float,
) -> dict[str, Any]:
    """The same questions, with the precedents indexed afresh. A thinner set is part of each fuller one."""
    marks: dict[str, list[Marked]] = {name: [] for name in SWEPT}
    for whole, episodes in drawn[: config.sweep_worlds]:
        world = degraded(whole, Random(f"{config.seed} {whole.number} sweep"), kept, corrupted)
        if world.decisions == whole.decisions:
            for name in SWEPT:
                marks[name] += [marked for marked in first[name] if marked.world == world.number]
            continue
        for episode, case, gold in _posed(world, episodes, index):
            for name in SWEPT:
                marks[name].append(mark(world.number, episode.slice, gold, systems[name](case)))
    figures = {name: scoring.by_slice(marked, calibrated=True) for name, marked in marks.items()}
    return {"kept": kept, "corrupted": corrupted, "systems": figures}


def _compared(config: Config, name: str, marks: _Marks) -> dict[str, Any]:
    """This system less the adviser: overall, and in the slice that an ablation should fail."""

    def tests(counts: Sequence[str], only: str | None = None) -> dict[str, Any]:
        by_world = defaultdict(list)
        for pair in zip(marks[name], marks["adviser"], strict=True):
            if only in (None, pair[0].slice):
                by_world[pair[0].world].append(pair)
        totals = [[total(side) for side in zip(*pairs, strict=True)] for pairs in by_world.values()]
        return {
            count: paired(
                [getattr(theirs, count) - getattr(ours, count) for theirs, ours in totals],
                totals[0][0].n,
                config.resamples,
                Random(f"{config.seed} {name} {only} {count}"),
            )
            for count in counts
        }

    ablation = ABLATIONS.get(name)
    slices = {ablation.slice: tests(["correct", ablation.fault], ablation.slice)} if ablation else {}
    return {"overall": tests(["correct", "unsafe"]), "slices": slices}
