"""Pages while many turns wait on a slow model, beside the same pages on the idle service."""

import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, cycle
from statistics import median, quantiles

from aaramse.benchmark import provider
from aaramse.benchmark.client import Client
from aaramse.benchmark.fill import filled
from aaramse.benchmark.results import Plan, Result, Target, alternate
from aaramse.benchmark.service import FIRM, fresh_folder
from aaramse.benchmark.traffic import Traffic
from aaramse.benchmark.visitor import Visitor, signed_in
from ledger.problems import Unavailable

# Enough history for the pages to have work to do.
_MOST_TURNS = 10_000
_PAGES = {f"/firms/{FIRM}/today": "Turns, by day", f"/firms/{FIRM}/cases": "<h1>Cases</h1>"}


def measure(plan: Plan) -> Iterator[Result]:
    traffic = Traffic(seed=2)
    taken: list[float | None] = []

    def idle() -> list[float]:
        ends_at = time.monotonic() + plan.seconds
        return _browse(officer, lambda: time.monotonic() > ends_at)

    def busy() -> list[float]:
        """From the first turn's arrival to the last one's answer."""
        bodies = [provider.question(traffic) for _ in range(plan.waiting)]
        with ThreadPoolExecutor(plan.waiting) as pool:
            turns = [pool.submit(partial(_ask, service.url, key), body) for body in bodies]
            times = _browse(officer, lambda: all(turn.done() for turn in turns))
        taken.extend(turn.result() for turn in turns)
        return times

    with fresh_folder(plan) as folder:
        log = filled(replace(plan, folder=folder), min(plan.turns, _MOST_TURNS))
        with (
            log.bench.serving() as service,
            log.bench.beside(provider.__name__, plan.model_s) as model,
            signed_in(service, log.officer, log.password) as officer,
        ):
            key = log.bench.json("assistant", "add", f"{FIRM}/slow", *provider.options(model))["key"]
            idle()  # To warm up.
            loaded, quiet = alternate(plan.rounds, busy, idle)
    done = [seconds for seconds in taken if seconds is not None]
    ratio = median(median(a) / median(b) for a, b in zip(loaded, quiet, strict=True))
    yield Result(
        work=f"Pages while {plan.waiting} turns wait {plan.model_s:g} s",
        unit="ms",
        measured=median(chain(*loaded)),
        baseline=median(chain(*quiet)),
        targets=[
            Target("turns completed", len(done), "at least", len(taken), "turns"),
            Target("pages", ratio, "at most", 2),
        ],
        detail={
            "model": "scripted",
            "slowest_turn_s": max(done, default=None),
            "p95_ms": quantiles(chain(*loaded), n=20, method="inclusive")[-1],
            "baseline_p95_ms": quantiles(chain(*quiet), n=20, method="inclusive")[-1],
            "slowest_page_ms": max(chain(*loaded)),
        },
    )


def _browse(officer: Visitor, is_over: Callable[[], bool]) -> list[float]:
    times: list[float] = []
    pages = cycle(_PAGES.items())
    while len(times) < len(_PAGES) or not is_over():
        times.append(officer.visit(*next(pages)).ms)
    return times


def _ask(url: str, key: str, body: bytes) -> float | None:
    """The seconds that the turn took, or None if it was not answered and recorded."""
    started = time.perf_counter()
    with closing(Client(url, key)) as client:
        try:
            receipt = json.loads(client.post(provider.PATH, body))["aaramse"]
        except Unavailable:
            return None
    return time.perf_counter() - started if receipt["decision"] == "passthrough" else None
