"""Pages on a long log, beside the same on one a tenth as long. Each log has a service and a database of its own."""

import re
import time
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from math import ceil
from random import Random
from statistics import median

from aaramse.benchmark.fill import Filled, filled
from aaramse.benchmark.results import Plan, Result, Target, alternate
from aaramse.benchmark.service import FIRM
from aaramse.benchmark.visitor import Visitor, signed_in, with_token
from ledger.problems import Unavailable
from ledger.proofs.notes import VerifierKey
from ledger.proofs.receipts import Receipt

MOST_RATIO, MOST_P95_MS = 1.5, 300
_PAGES, _ROUTES = f"/firms/{FIRM}", f"/v1/firms/{FIRM}"


@dataclass(frozen=True)
class _Site:
    """Each method gets one page, checks that it is the real one, and gives the milliseconds that it took."""

    log: Filled
    officer: Visitor
    supervisor: Visitor
    program: Visitor
    key: VerifierKey
    random: Random

    def today(self) -> float:
        return self.officer.visit(f"{_PAGES}/today", "Turns, by day").ms

    def overview(self) -> float:
        visit = self.supervisor.visit(f"{_PAGES}/overview", "<h1>Overview</h1>")
        shown = re.search(r"([\d,]+)</strong>Recorded", visit.text)
        # Another row may have added turns to a log that was kept.
        if not shown or int(shown[1].replace(",", "")) < self.log.turns:
            raise Unavailable(f"The overview does not count the log's {self.log.turns:,} turns.")
        return visit.ms

    def queue(self) -> float:
        return self.officer.visit(f"{_PAGES}/cases", "<h1>Cases</h1>").ms

    def entry(self) -> float:
        index = self.random.randrange(self.log.entries)
        return self.supervisor.visit(f"{_PAGES}/log/{index}", '<span class="tag good">Holds</span>').ms

    def proof(self) -> float:
        index = self.random.randrange(self.log.entries)
        visit = self.program.visit(f"{_ROUTES}/log/entries/{index}/proof")
        listed = self.program.client.get(f"{_ROUTES}/log/entries", params={"start": index, "limit": 1})
        leaf = b64decode(listed.json()["results"][0]["leaf"])
        if not Receipt.parse(visit.text).proves(leaf, self.key):
            raise Unavailable(f"The proof of entry {index} does not hold.")
        return visit.ms


_WORK: dict[str, Callable[[_Site], float]] = {
    "Dashboard (the officer's Today)": _Site.today,
    "Dashboard (the supervisor's overview)": _Site.overview,
    "Queue": _Site.queue,
    "Entry page": _Site.entry,
    "Proof": _Site.proof,
}


def measure(plan: Plan) -> Iterator[Result]:
    logs = [filled(plan, turns) for turns in (plan.turns, plan.turns // 10)]
    with ExitStack() as stack:
        sides = [partial(_round, stack.enter_context(_site(log)), plan.seconds) for log in logs]
        # Not counted: a web process compiles each template on first use.
        alternate(1, *sides)
        large, small = alternate(plan.rounds, *sides)
    for work in _WORK:
        yield _result(f"{work} at {plan.turns:,} turns", [r[work] for r in large], [r[work] for r in small])


@contextmanager
def _site(log: Filled) -> Iterator[_Site]:
    with (
        log.bench.serving() as running,
        signed_in(running, log.officer, log.password) as officer,
        signed_in(running, log.supervisor, log.password) as supervisor,
        with_token(running, log.token) as program,
    ):
        key = VerifierKey.parse(program.visit(f"{_ROUTES}/log/key").text.strip())
        yield _Site(log, officer, supervisor, program, key, Random(log.turns))


def _round(site: _Site, seconds: float) -> dict[str, list[float]]:
    """One request at a time, each page in turn."""
    times: dict[str, list[float]] = {work: [] for work in _WORK}
    ends_at = time.monotonic() + seconds
    while True:
        for work, get in _WORK.items():
            times[work].append(get(site))
        if time.monotonic() >= ends_at:
            return times


def _result(work: str, large: list[list[float]], small: list[list[float]]) -> Result:
    measured, baseline = (sorted(ms for times in side for ms in times) for side in (large, small))
    return Result(
        work=work,
        unit="ms",
        measured=median(measured),
        baseline=median(baseline),
        targets=[
            Target(
                "median, against a tenth of the turns",
                median(measured) / median(baseline),
                "at most",
                MOST_RATIO,
            ),
            Target("p95", _p95(measured), "at most", MOST_P95_MS, "ms"),
        ],
        detail={
            "round_medians": list(map(median, large)),
            "baseline_round_medians": list(map(median, small)),
            "requests": len(measured),
            "baseline_requests": len(baseline),
            "baseline_p95": _p95(baseline),
        },
    )


def _p95(ordered: list[float]) -> float:
    return ordered[ceil(0.95 * len(ordered)) - 1]
