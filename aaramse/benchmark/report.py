"""`aaramse report` on the large log, beside the same on a tenth of it.

The command verifies the log, makes the JSON, the Markdown and the PDF, has them checked, and stores them.
"""

import json
from collections.abc import Iterator
from math import ceil
from statistics import mean, median
from typing import NamedTuple

from aaramse.benchmark.fill import Filled, filled
from aaramse.benchmark.results import Plan, Result, Target
from aaramse.benchmark.service import FIRM
from aaramse.benchmark.usage import Usage, usage_of
from ledger.problems import Unavailable


class _Issued(NamedTuple):
    usage: Usage
    turns: int
    # The escalations and repairs, each of which is printed.
    listed: int

    def figures(self) -> dict[str, float]:
        return {"turns": self.turns, "listed": self.listed, **self.usage.figures()}


def measure(plan: Plan) -> Iterator[Result]:
    small, large = filled(plan, plan.turns // 10), filled(plan, plan.turns)
    # A fifth as many, as each takes minutes.
    rounds = ceil(plan.rounds / 5)
    smalls, larges = [_issue(plan, small)], []
    for _ in range(rounds):
        larges.append(_issue(plan, large))
        smalls.append(_issue(plan, small))
    ratio = median(
        run.usage.seconds / mean(near.usage.seconds for near in smalls[number : number + 2])
        for number, run in enumerate(larges)
    )
    yield Result(
        work=f"A report on {large.turns:,} turns, beside one on {small.turns:,}",
        unit="s",
        measured=median(run.usage.seconds for run in larges),
        baseline=median(run.usage.seconds for run in smalls),
        targets=[
            Target("time", ratio, "at most", 11),
            Target("memory", max(run.usage.peak_mb for run in larges), "at most", 1000, "MB"),
        ],
        detail={
            "method": f"Large reports: {rounds}, a fifth of --rounds, each between two small ones. "
            "Memory includes Postgres.",
            "rounds": [run.figures() for run in larges],
            "baseline_rounds": [run.figures() for run in smalls],
        },
    )


def _issue(plan: Plan, log: Filled) -> _Issued:
    plan.say(f"Issuing a report on {log.turns:,} turns")
    file = log.bench.folder / "report.json"
    try:
        usage = usage_of(log.bench, "report", FIRM, "-o", file)
        report = json.loads(file.read_bytes())
    finally:
        file.unlink(missing_ok=True)
    if (turns := report["figures"]["volume"]["turns"]) < log.turns:
        raise Unavailable(f"The report counts {turns:,} turns, and the log was filled with {log.turns:,}.")
    return _Issued(usage, turns, len(report["escalations"]) + len(report["repairs"]))
