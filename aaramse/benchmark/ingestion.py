"""Events over HTTP from 8 clients to one firm, beside Django REST framework writing plain rows."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import count, islice
from statistics import median

from aaramse.benchmark.client import Client
from aaramse.benchmark.results import Plan, Result, Target, alternate
from aaramse.benchmark.service import FIRM, fresh_service
from aaramse.benchmark.traffic import Traffic
from ledger.problems import Unavailable

CLIENTS = 8
# Bodies are made before the clock starts: enough for this many events a second.
_AMPLE = {1: 2000, 100: 12_000}


def batches(plan: Plan) -> Iterator[Result]:
    yield _measure(plan, "Batches of 100 events", 100, 0.5)


def singles(plan: Plan) -> Iterator[Result]:
    yield _measure(plan, "Single events", 1, 0.4)


def _measure(plan: Plan, work: str, size: int, least: float) -> Result:
    seeds = count()

    def rate(url: str, seconds: float = plan.seconds) -> float:
        return _send(url, key, _bodies(Traffic(next(seeds), refused=0.02), size, seconds), size, seconds)

    with fresh_service(plan) as service, service.bench.beside("aaramse.benchmark.plain") as plain:
        key = service.bench.add_assistant()
        for url in (service.url, plain):
            rate(url, min(plan.seconds, 2))  # To warm up.
        ours, theirs = alternate(plan.rounds, partial(rate, service.url), partial(rate, plain))
        pack = service.bench.folder / "pack.zip"
        service.bench.run("export", FIRM, "-o", pack)
        entries = service.bench.json("verify", pack)["size"]
    ratio = median(a / b for a, b in zip(ours, theirs, strict=True))
    return Result(
        work=work,
        unit="events/s",
        measured=median(ours),
        baseline=median(theirs),
        targets=[Target("rate", ratio, "at least", least)],
        detail={"rounds": ours, "baseline_rounds": theirs, "entries_verified": entries},
    )


def _bodies(traffic: Traffic, size: int, seconds: float) -> list[bytes]:
    chunks = (list(islice(traffic, size)) for _ in range(max(CLIENTS, int(_AMPLE[size] * seconds / size))))
    return [json.dumps({"events": chunk} if size > 1 else chunk[0]).encode() for chunk in chunks]


def _send(url: str, key: str, bodies: list[bytes], size: int, seconds: float) -> float:
    """Events a second, counting only those acknowledged as new."""
    remaining, started = iter(bodies), time.perf_counter()

    def client(_: int) -> int:
        recorded = 0
        with closing(Client(url, key)) as connection:
            for body in remaining:
                if connection.post("/v1/events", body).count(b'"recorded"') != size:
                    raise Unavailable("An event was not recorded.")
                recorded += size
                if time.perf_counter() - started > seconds:
                    break
        return recorded

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(client, range(CLIENTS))) / (time.perf_counter() - started)
