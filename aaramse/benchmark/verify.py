"""`aaramse verify` on the large log's pack, text and all, beside a loop that only reads the pack's entries."""

import json
from collections.abc import Iterator
from functools import partial
from math import ceil
from statistics import median

from aaramse.benchmark import bare_loop
from aaramse.benchmark.fill import filled
from aaramse.benchmark.results import Plan, Result, Target, alternate
from aaramse.benchmark.service import FIRM
from aaramse.benchmark.usage import usage_of
from ledger.problems import Unavailable


def measure(plan: Plan) -> Iterator[Result]:
    # Half as many, as each takes a minute or more.
    bench, rounds = filled(plan, plan.turns).bench, ceil(plan.rounds / 2)
    pack = bench.folder / "pack.zip"
    try:
        plan.say("Exporting the pack")
        entries = bench.json("export", FIRM, "-o", pack)["size"]
        pack_mb = round(pack.stat().st_size / 10**6, 1)
        ours, loops = alternate(
            rounds,
            partial(usage_of, bench, "verify", pack, "--json"),
            partial(usage_of, bench, pack, module=bare_loop.__name__),
        )
    finally:
        pack.unlink(missing_ok=True)
    if {json.loads(run.output)["size"] for run in ours} | {int(run.output) for run in loops} != {entries}:
        raise Unavailable("The verifier and the loop did not both read every entry of the pack.")
    ratio = median(a.seconds / b.seconds for a, b in zip(ours, loops, strict=True))
    yield Result(
        work=f"Offline verification of {entries:,} entries and their text",
        unit="s",
        measured=median(run.seconds for run in ours),
        baseline=median(run.seconds for run in loops),
        targets=[
            Target("time", ratio, "at most", 4),
            Target("memory", max(run.peak_mb for run in ours), "at most", 200, "MB"),
        ],
        detail={
            "method": f"Alternating rounds: {rounds}, half of --rounds. The loop reads no text.",
            "entries": entries,
            "pack_mb": pack_mb,
            "rounds": [run.figures() for run in ours],
            "baseline_rounds": [run.figures() for run in loops],
        },
    )
